package profile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// column is a column or a field while it is measured.
type column struct {
	*record.ColumnProfile
	kind
	// sql gives its value in a row of the table.
	sql string
	// values counts the rows in which it is not NULL.
	values int64
	// span is what the histogram counts, without its bins. It is nil if there is nothing to count.
	span *record.Histogram
	bins bins
}

// columnsOf also gives the alias by which their SQL knows the table.
//
// The alias renames all columns if SQL cannot spell the name of one. It does not otherwise, because a query that names
// its columns spares a text file or a view the work of finding the types of the others.
func columnsOf(p *record.Profile) (columns []*column, alias string) {
	renames := slices.ContainsFunc(p.Columns, func(c record.ColumnProfile) bool {
		return c.Name == "" || strings.ContainsRune(c.Name, 0) || !utf8.ValidString(c.Name)
	})
	var aliases []string
	for i := range p.Columns {
		c := &column{ColumnProfile: &p.Columns[i], kind: kindOf(p.Columns[i].Type)}
		if len(c.Path) == 1 {
			aliases = append(aliases, "c"+strconv.Itoa(len(aliases)))
		}
		if c.sql = `source."` + strings.ReplaceAll(c.Path[0], `"`, `""`) + `"`; renames {
			c.sql = aliases[len(aliases)-1]
		}
		for _, field := range c.Path[1:] {
			c.sql = fmt.Sprintf("struct_extract(%s, '%s')", c.sql, strings.ReplaceAll(field, "'", "''"))
		}
		switch {
		case c.Type == "VARIANT":
			c.sql += "::text"
		case c.onlyNulls:
			c.sql = "CASE WHEN " + c.sql + " IS DISTINCT FROM NULL THEN 1 END"
		}
		columns = append(columns, c)
	}
	if renames {
		return columns, "source(" + strings.Join(aliases, ", ") + ")"
	}
	return columns, "source"
}

func (c *column) hasValuesToCount() bool { return c.Measured && c.values > 0 && !c.onlyNulls }

// kind is what can be measured of a type.
type kind struct {
	// onlyNulls is for a struct, whose fields say the rest.
	onlyNulls bool
	hasRange  bool
	// scale says what its histogram counts.
	scale scale
	// places is how many digits a number has after the point, or anyPlaces.
	places int
}

type scale int

const (
	noScale scale = iota
	numbers
	lengths
	dates
	times
	timestamps
	instants
	durations
)

const anyPlaces = 300

func kindOf(sqlType string) kind {
	name, parameters, _ := strings.Cut(sqlType, "(")
	if strings.HasSuffix(sqlType, "[]") || name == "MAP" {
		return kind{scale: lengths}
	}
	k := kind{hasRange: true}
	switch name {
	case "STRUCT", "NULL":
		return kind{onlyNulls: true}
	case "VARIANT":
		return kind{scale: lengths}
	case "TEXT", "BLOB":
		k.scale = lengths
	case "SMALLINT", "INTEGER", "BIGINT":
		k.scale = numbers
	case "DECIMAL":
		_, places, _ := strings.Cut(strings.TrimSuffix(parameters, ")"), ",")
		k.scale, k.places = numbers, int(number(&places))
	case "REAL", "DOUBLE":
		k.scale, k.places = numbers, anyPlaces
	case "DATE":
		k.scale = dates
	case "TIME":
		k.scale = times
	case "TIMESTAMP", "TIMESTAMP_NS":
		k.scale = timestamps
	case "TIMESTAMPTZ", "TIMESTAMPTZ_NS":
		k.scale = instants
	case "INTERVAL":
		k.scale = durations
	}
	return k
}

// counted is the SQL for what the histogram of x counts.
func (k kind) counted(x string) string {
	if k.scale == lengths {
		return "length(" + x + ")"
	}
	return x
}

// position is the SQL for where such a value lies on the histogram's axis. Times are in seconds.
func (k kind) position(counted string) string {
	if k.scale >= dates {
		counted = "epoch(" + counted + ")"
	}
	return counted + "::float8"
}

// isFinite is the condition that the histogram counts a row.
func (k kind) isFinite(x string) string {
	if k.places == anyPlaces {
		return "isfinite(" + x + ")"
	}
	return x + " IS NOT NULL"
}

// number reads what the engine has spelt. NULL is zero.
func number(text *string) float64 {
	x, _ := strconv.ParseFloat(figure.Value(text), 64)
	return x
}

func count(text *string) int64 { return int64(number(text)) }
