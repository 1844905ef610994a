package column

import (
	"math"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// appendJSONValue writes numbers and booleans bare, and all else as the text that a result would show.
func appendJSONValue(out []byte, v *vector.Vector, row int) []byte {
	switch t := v.Type; {
	case t == types.Null:
		return append(out, "null"...)
	case t == types.Text:
		return appendJSONText(out, v.Str[row])
	case t.IsFloat() && (math.IsNaN(v.F64[row]) || math.IsInf(v.F64[row], 0)):
	case t.IsNumeric() || t == types.Boolean:
		return v.Value(row).Append(out)
	}
	return appendJSONText(out, v.Value(row).String())
}

func appendJSONText(out []byte, text string) []byte {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r < ' ':
			out = append(out, '\\', 'u', '0', '0', digits[r>>4], digits[r&15])
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
