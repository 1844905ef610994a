package sqlite

import (
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

const binaryCollation, noCaseCollation = "binary", "nocase"

// isBuiltIn reports whether SQLite can compare in a collation. Any other is known only to an application.
func isBuiltIn(collation string) bool {
	return collation == binaryCollation || collation == noCaseCollation || collation == "rtrim"
}

// declaration is what the schema says about a column of a table, a view or a statement's result.
type declaration struct {
	name, declared string
	// sql is the name as SQLite needs it.
	sql       string
	affinity  catalog.Affinity
	collation string
	// asText says that the user asked for text, whatever the column holds.
	asText bool

	// inTable says that the column is that of a real table. The rest is known only then.
	inTable                      bool
	isRowid, notNull, hasDefault bool
	indexed, unique, primary     bool
	// hidden marks the rowid of a table that declares no column for it.
	hidden bool
}

// column is a column as one query reads it.
type column struct {
	declaration
	typ types.Type
	// regular says that every value is known to be NULL or of the type's usual storage class.
	regular bool
	// wholeIsInteger is that of catalog.Field.
	wholeIsInteger bool
	// storesNumbers says that the usual value of a date or a timestamp is a number. unit gives that of all its numbers.
	storesNumbers bool
	unit          func() (*timeUnit, error)

	// isKey marks a stand-in that conditions compare in its collation, and not by bytes.
	isKey bool
	// isExpression marks a stand-in for an expression of an index, whose text is its name.
	isExpression bool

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
	switch affinity := declaredAffinity(name); {
	case has("POINT"), has("INTERVAL"):
	case affinity == catalog.AffinityInteger:
		return types.BigInt, true
	case affinity == catalog.AffinityText:
		return types.Text, true
	case affinity == catalog.AffinityBlob:
		return types.Blob, true
	case affinity == catalog.AffinityReal:
		return types.Double, true
	}
	return types.Type{}, false
}

// declaredAffinity follows the rules of https://www.sqlite.org/datatype3.html, in their order.
func declaredAffinity(declared string) catalog.Affinity {
	name := strings.ToUpper(declared)
	has := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case has("INT"):
		return catalog.AffinityInteger
	case has("CHAR"), has("CLOB"), has("TEXT"):
		return catalog.AffinityText
	case has("BLOB"), name == "":
		return catalog.AffinityBlob
	case has("REAL"), has("FLOA"), has("DOUB"):
		return catalog.AffinityReal
	}
	return catalog.AffinityNumeric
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

func (c *column) markRowid() {
	c.isRowid, c.indexed, c.unique, c.notNull, c.regular = true, true, true, true, true
	c.typ, c.affinity = types.BigInt, catalog.AffinityInteger
}

// copy gives a column that is declared and typed alike.
func (c *column) copy() *column {
	return &column{
		declaration: c.declaration, typ: c.typ, regular: c.regular, storesNumbers: c.storesNumbers,
		isExpression: c.isExpression,
	}
}

func (c *column) isTextMoment() bool { return c.isMoment() && !c.storesNumbers }

func (c *column) isTextTimestamp() bool { return c.typ.IsTimestamp() && !c.storesNumbers }

func (c *column) isMoment() bool { return c.typ == types.Date || c.typ.IsTimestamp() }
