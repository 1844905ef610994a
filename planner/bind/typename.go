package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

// typeNames has each type's names, as the parser passes them on. Decimals are apart.
var typeNames = [...]struct {
	names string
	t     types.Type
}{
	{"bool boolean", types.Boolean},
	{"int2 smallint tinyint utinyint", types.SmallInt},
	{"int4 integer int mediumint usmallint", types.Integer},
	{"int8 bigint int64 long signed uinteger", types.BigInt},
	{"float4 real", types.Real},
	{"float8 double", types.Double},
	{"text varchar bpchar char string nvarchar clob uuid json jsonb", types.Text},
	{"bytea blob varbinary", types.Blob},
	{"date", types.Date},
	{"time", types.Time},
	{"timestamp datetime", types.Timestamp},
	{"timestamptz", types.TimestampTZ},
	{"interval", types.Interval},
	{"hugeint", types.Type{Kind: types.KindDecimal, Precision: types.MaxPrecision}},
	{"ubigint", types.Type{Kind: types.KindDecimal, Precision: 20}},
}

func typeName(n *parse.Node) string { return strings.ToLower(lastName(n, "names")) }

func modifiers(n *parse.Node) []int {
	return mapped(n.List("typmods"), func(m *parse.Node) int { return m.Child("ival").Int("ival") })
}

func (b *binder) typeCast(n *parse.Node, s *scope) *expr.Expr {
	value, name := b.expression(n.Child("arg"), s), n.Child("typeName")
	to, sizes := b.namedType(name, value), modifiers(name)
	if b.err != nil || !b.canCast(n.Location(), value.Type, to) {
		return null(types.Null)
	}
	if to == types.Interval && len(sizes) > 0 && b.isLiteral(value) {
		value.Value.Str = withIntervalUnit(value.Value.Str, sizes[0])
	}
	switch {
	case to == types.Text && b.isLiteral(value):
		value = text(value.Value.Str)
	case n.Kind() == "TryCast" && value.Type != to:
		value = &expr.Expr{Op: expr.OpTryCast, Type: to, Args: []*expr.Expr{value}}
	default:
		value = b.cast(value, to)
	}
	if (to.IsTimestamp() || to == types.Time) && len(sizes) == 1 && sizes[0] >= 0 && sizes[0] < 6 {
		return b.roundSeconds(n.Location(), value, sizes[0])
	}
	if to == types.Text && len(sizes) == 1 {
		return b.call(n.Location(), "left", value, integer(max(sizes[0], 0)))
	}
	return value
}

// roundSeconds is the precision in TIMESTAMP(0).
func (b *binder) roundSeconds(at int, moment *expr.Expr, places int) *expr.Expr {
	span := func(micros int64) *expr.Expr {
		return expr.Const(types.Value{Type: types.Interval, I128: types.PackInterval(0, 0, micros)})
	}
	unit, later := types.Pow10Int64(6-places), moment
	if moment.Type == types.Time {
		later = b.call(at, "+", expr.Const(types.Value{Type: types.Date}), moment)
	}
	return b.cast(b.call(at, "date_bin", span(unit), b.call(at, "+", later, span(unit/2))), moment.Type)
}

// namedType needs the value that is cast only for a bare NUMERIC.
func (b *binder) namedType(n *parse.Node, value *expr.Expr) types.Type {
	name := typeName(n)
	if n.List("arrayBounds") != nil {
		b.unsupported(n.Location(), "an array type", "use IN (...), VALUES or string_agg")
	}
	if name == "numeric" || name == "decimal" || name == "number" {
		return b.decimalType(n, value)
	}
	known := []string{"numeric", "decimal"}
	for _, entry := range typeNames {
		names := strings.Fields(entry.names)
		if slices.Contains(names, name) {
			return entry.t
		}
		known = append(known, names...)
	}
	fault := sqlerr.At(n.Location(), "type %q is not supported", name)
	if nearest := parse.Nearest(name, known); nearest != "" {
		b.fail(fault.WithHint("did you mean %s?", strings.ToUpper(nearest)))
		return types.Null
	}
	b.fail(fault.WithHint("use BOOLEAN, INTEGER, BIGINT, DECIMAL(p,s), DOUBLE, TEXT, BLOB, DATE, TIME, TIMESTAMP, TIMESTAMPTZ or INTERVAL"))
	return types.Null
}

// decimalType gives a bare NUMERIC the value's own digits if they are known, and makes it a double if not.
func (b *binder) decimalType(n *parse.Node, value *expr.Expr) types.Type {
	sizes := modifiers(n)
	if len(sizes) == 0 {
		t := value.Type
		if b.isLiteral(value) {
			if number, err := types.ParseNumber(value.Value.Str); err == nil {
				t = number.Type
			}
		}
		if t.IsExact() {
			return t.AsDecimal()
		}
		return types.Double
	}
	precision, scale := sizes[0], append(sizes, 0)[1]
	if len(sizes) > 2 || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		b.fail(sqlerr.At(n.Location(), "DECIMAL(%d,%d) is not supported", precision, scale).
			WithHint("the precision is from 1 to %d, and the scale from 0 to the precision", types.MaxPrecision))
		return types.Null
	}
	return types.Decimal(precision, scale)
}

// withIntervalUnit gives a bare number, as in INTERVAL '3' MONTH, the least of the units in PostgreSQL's mask.
func withIntervalUnit(literal string, mask int) string {
	if strings.Trim(literal, " +-.0123456789") != "" || strings.LastIndexByte(strings.TrimSpace(literal), '-') > 0 {
		return literal
	}
	units := [...]struct {
		bit  int
		name string
	}{{12, "second"}, {11, "minute"}, {10, "hour"}, {3, "day"}, {1, "month"}, {2, "year"}}
	for _, unit := range units {
		if mask>>unit.bit&1 != 0 {
			return literal + " " + unit.name
		}
	}
	return literal
}
