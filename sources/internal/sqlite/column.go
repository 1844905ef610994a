package sqlite

import (
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// column is a column of a table, a view or a statement's result.
type column struct {
	name, declared string
	// sql is the name as SQLite needs it.
	sql string
	typ types.Type
	// asText says that the user asked for text, whatever the column holds.
	asText bool
	// regular says that every value is known to be NULL or of the type's usual storage class.
	regular bool

	// The rest is known only for a real table.
	isRowid, notNull, hasDefault bool
	indexed, unique, primary     bool
	collation                    string

	// remarks has, as keys, what the user has been told about the values.
	remarks sync.Map
	// statistics is nil until the column is sampled. The table's statisticsMu guards it.
	statistics *catalog.Statistics
}

// declaredType gives the type that a declaration stands for, or false if only the values can tell.
func declaredType(declared string) (types.Type, bool) {
	name, parameters, _ := strings.Cut(strings.ToUpper(declared), "(")
	words := strings.Fields(name)
	if len(words) == 0 {
		return types.Type{}, false
	}
	has := func(part string) bool { return strings.Contains(name, part) }
	switch words[0] {
	case "BOOL", "BOOLEAN":
		return types.Boolean, true
	case "DATE":
		return types.Date, true
	case "TIMESTAMPTZ":
		return types.TimestampTZ, true
	case "DATETIME", "TIMESTAMP", "DATETIME2", "SMALLDATETIME":
		if strings.Contains(strings.Join(strings.Fields(strings.ToUpper(declared)), " "), "WITH TIME ZONE") {
			return types.TimestampTZ, true
		}
		return types.Timestamp, true
	case "DECIMAL", "NUMERIC", "DEC", "NUMBER":
		return decimalType(parameters), true
	}
	// From here on the order is that of SQLite's rules for affinity.
	switch {
	case has("POINT"), has("INTERVAL"):
		return types.Type{}, false
	case has("INT"):
		return types.BigInt, true
	case hasTextAffinity(declared):
		return types.Text, true
	case has("BLOB"):
		return types.Blob, true
	case has("REAL"), has("FLOA"), has("DOUB"):
		return types.Double, true
	}
	return types.Type{}, false
}

func hasTextAffinity(declared string) bool {
	name := strings.ToUpper(declared)
	return !strings.Contains(name, "INT") &&
		(strings.Contains(name, "CHAR") || strings.Contains(name, "CLOB") || strings.Contains(name, "TEXT"))
}

// decimalType reads the "10, 2)" of a declaration. If it is missing or past our precision, the type is DOUBLE.
func decimalType(parameters string) types.Type {
	parameters, _, _ = strings.Cut(parameters, ")")
	first, second, hasScale := strings.Cut(parameters, ",")
	precision, err := strconv.Atoi(strings.TrimSpace(first))
	scale := 0
	if hasScale && err == nil {
		scale, err = strconv.Atoi(strings.TrimSpace(second))
	}
	if err != nil || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		return types.Double
	}
	return types.Decimal(precision, scale)
}

// inferredType gives the narrowest type that loses nothing of what a column holds.
func inferredType(holds int64) (t types.Type, regular bool) {
	const numbers = capi.HoldsInteger | capi.HoldsReal | capi.HoldsLongInteger
	const texts = capi.HoldsText | capi.HoldsEmptyText
	only := func(kinds int64) bool { return holds&^kinds == 0 }
	switch {
	case holds == 0:
		return types.Null, true
	case only(texts):
		return types.Text, true
	case only(capi.HoldsInteger | capi.HoldsLongInteger | capi.HoldsEmptyText):
		return types.BigInt, only(numbers)
	case only(capi.HoldsInteger | capi.HoldsReal | capi.HoldsEmptyText):
		return types.Double, only(numbers)
	case only(capi.HoldsBlob | capi.HoldsEmptyText):
		return types.Blob, only(capi.HoldsBlob)
	}
	return types.Text, false
}

func (c *column) isMoment() bool { return c.typ == types.Date || c.typ.IsTimestamp() }
