package format

import "strconv"

// Calendar is what a file's writer noted about how it counts time, beyond what the schema says.
//
// Some values count days in the Julian calendar before 15 October 1582, as java.sql.Date does, where Parquet's own
// calendar is Gregorian throughout. Spark wrote dates and timestamps so before version 3.0, and INT96 timestamps
// before 3.1. Later versions do when they are asked to, and then mark the file.
type Calendar struct {
	// JulianDates is for dates, and for timestamps with a zone other than INT96.
	JulianDates, JulianInt96 bool
	// Zone is the time zone of the writer, if the file names it and uses the Julian calendar.
	Zone string
	// Int96IsInstant is set for Spark, which uses INT96 only for timestamps with a zone.
	Int96IsInstant bool
	// durations is what durationUnits gives.
	durations string
}

// DurationUnit gives the unit of a leaf that holds Arrow's durations, and else 0.
func (c Calendar) DurationUnit(leaf *Node) Unit {
	if leaf.Leaf >= len(c.durations) || leaf.Physical != Int64 || leaf.Meaning != Bare && leaf.Meaning != Integer {
		return 0
	}
	return Unit(c.durations[leaf.Leaf])
}

// calendar reads a footer's key-value metadata.
func (t *thrift) calendar(pairs field) (c Calendar) {
	t.structs(pairs, func(int) {
		switch key, value := t.keyValue(); string(key) {
		case "ARROW:schema":
			c.durations = durationUnits(value)
		case "org.apache.spark.sql.parquet.row.metadata":
			c.Int96IsInstant = true
		case "org.apache.spark.version":
			c.Int96IsInstant = true
			c.JulianDates = c.JulianDates || isBefore(string(value), 3.0)
			c.JulianInt96 = c.JulianInt96 || isBefore(string(value), 3.1)
		case "org.apache.spark.legacyDateTime":
			c.JulianDates = true
		case "org.apache.spark.legacyINT96":
			c.JulianInt96 = true
		case "org.apache.spark.timeZone":
			c.Zone = string(value)
		}
	})
	if !c.JulianDates && !c.JulianInt96 {
		c.Zone = ""
	}
	return c
}

// isBefore compares the start of a version such as 2.4.8 with a release.
func isBefore(version string, release float64) bool {
	number, err := strconv.ParseFloat(version[:min(len(version), len("2.4"))], 64)
	return err == nil && number < release
}

func (t *thrift) keyValue() (key, value []byte) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			key = t.binary(f)
		case 2:
			value = t.binary(f)
		default:
			t.skip(f)
		}
	}
	return key, value
}
