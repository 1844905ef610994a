package format

import "strconv"

// Calendar says which values of a file count days in the Julian calendar before 15 October 1582, as
// java.sql.Date does. Parquet's own calendar is Gregorian throughout.
//
// Spark wrote dates and timestamps so before version 3.0, and INT96 timestamps before 3.1.
// Later versions do when they are asked to, and then mark the file.
type Calendar struct {
	// JulianDates is for dates, and for timestamps with a zone other than INT96.
	JulianDates, JulianInt96 bool
	// Zone is the time zone of the writer, if the file names it and uses the Julian calendar.
	Zone string
}

// calendar reads a footer's key-value metadata.
func (t *thrift) calendar(pairs field) (c Calendar) {
	t.structs(pairs, func(int) {
		switch key, value := t.keyValue(); string(key) {
		case "org.apache.spark.version":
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
		return Calendar{}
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
