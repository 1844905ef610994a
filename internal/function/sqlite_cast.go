package function

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// sqliteConditionalTopic has only lines of the manual, as the binder turns these functions into CASE.
func sqliteConditionalTopic() topic {
	return topic{title: "Choices", kind: KindScalar,
		intro: "SQLite runs a query that chooses between text and a number.",
		definitions: []definition{
			{
				usage: "coalesce(x, y, ...); ifnull(x, y)", example: "ifnull(NULL, 0)",
				doc: "The first that is not NULL.",
			},
			{usage: "nullif(x, y)", doc: "NULL if the two are equal, and else x.", example: "nullif(1, 2)"},
			{
				usage: "iif(condition, x, ... [, otherwise])", example: "iif(1 < 2, 'yes', 'no')",
				doc: "The value after the first condition that holds. Also `if`.",
			},
			{usage: "min(x, y, ...); max(x, y, ...)", doc: "The least or the greatest.", example: "max(1, 2.5)"},
			{usage: "typeof(x)", doc: "The storage class, which may be `'null'`.", example: "typeof(1.0)"},
			{usage: "likely(x); unlikely(x); likelihood(x, p)", doc: "x itself.", example: "likely(1)"},
		}}
}

func sqliteCastTopic() topic {
	return topic{title: "Conversions", kind: KindScalar,
		intro: "A function converts its arguments as `CAST` does. " +
			"Plans show a conversion as `as_integer`, `as_real`, `as_text` or `as_blob`.",
		definitions: []definition{
			{
				usage: "CAST(x AS INTEGER)", example: "CAST('12abc' AS INTEGER)",
				doc: "Cuts a real toward zero, and reads the digits with which a text starts.",
			},
			{
				usage: "CAST(x AS REAL)", example: "CAST('1.5 kg' AS REAL)",
				doc: "Reads the number with which a text starts.",
			},
			{
				usage: "CAST(x AS TEXT)", example: "CAST(1e20 AS TEXT)",
				doc: "Writes a real with a point, and with up to 17 digits.",
			},
			{
				usage: "CAST(x AS NUMERIC)", example: "typeof(CAST('3.0' AS NUMERIC))",
				doc: "Reads text as an integer if it is a whole number, and else as a real.",
			},
			{usage: "CAST(x AS BLOB)", example: "hex(CAST(12 AS BLOB))", doc: "The bytes of the value as text."},

			// For the binder: whether arithmetic reads a text as an integer, and whether affinity makes it a number.
			{names: "is_integer", forms: []form{
				takes{text}.gives(boolean, pure1(func(s string) bool { return readNumber(s).isInteger })),
			}},
			{names: "is_number", forms: []form{
				takes{text}.gives(boolean, pure1(func(s string) bool { return readNumber(s).isWhole })),
			}},
		}}
}

// SQLiteCast converts between two of BIGINT, DOUBLE, TEXT and BLOB, as SQLite does. It cannot fail.
func SQLiteCast(from, to types.Type) *Bound {
	names := map[types.Type]string{bigint: "as_integer", double: "as_real", text: "as_text", blob: "as_blob"}
	b := &Bound{Name: names[to], Params: takes{from}, Result: to, Strict: true}
	switch {
	case from == types.Null:
		b.NewKernel = Cast(from, to, false).NewKernel
	case from.Layout() == to.Layout():
		b.Cheap, b.NewKernel = true, stateless(copyArgument)
	case from == bigint && isStringClass(to):
		b.NewKernel = each1(func(c *Call, n int64) string { return c.keep(types.AppendInt(c.buffer(), n)) })
	case from == double && isStringClass(to):
		b.NewKernel = each1(func(c *Call, f float64) string { return c.keep(AppendSQLiteReal(c.buffer(), f)) })
	case from == double && to == bigint:
		b.Cheap, b.NewKernel = true, pure1(realToInteger)
	case !isStringClass(from):
		b.Cheap, b.NewKernel = true, Cast(from, to, false).NewKernel
	case to == bigint:
		b.NewKernel = pure1(func(s string) int64 { n, _ := integerPrefix(s); return n })
	default:
		b.NewKernel = pure1(func(s string) float64 { return readNumber(s).real })
	}
	return b
}

// CollationKey gives the function by whose results one of SQLite's collations compares, or nil if there is none.
func CollationKey(name string) *Bound {
	b := &Bound{Name: name, Traits: Traits{Collation: name}, Params: takes{text}, Result: text, Strict: true}
	switch name {
	case "nocase":
		b.NewKernel = each1(func(c *Call, s string) string { return c.withCaseFlipped(s, 'A') })
	case "rtrim":
		b.NewKernel = pure1(func(s string) string { return strings.TrimRight(s, " ") })
	default:
		return nil
	}
	return b
}
