package function

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

// conversion is some literal text of a format of SQLite's printf, and the % that follows it.
// A precision of -1 means that there is none, and a verb of 0 that the format ends here.
type conversion struct {
	literal string
	realFormat
	width int
	// sign is written before a number that is not negative.
	sign                       string
	leftJustified, zeroPadded  bool
	takesWidth, takesPrecision bool
}

// widestField bounds a width or a precision. SQLite runs a query that asks for more.
const widestField = 1 << 20

// sqlitePrintf reads the format while the query is bound, and so knows the type in which it needs each argument.
func sqlitePrintf(r *request) *Bound {
	format, isConstant := r.literal(0)
	conversions, params := compileSQLitePrintf(beforeNUL(format))
	if !isConstant || params == nil {
		return nil
	}
	params = slices.Concat(params, r.classes()[min(len(params), len(r.args)):])[:len(r.args)]
	return &Bound{Params: params, Result: text, NewKernel: each(func(c *Call) string {
		out, arg := c.buffer(), 1
		for _, v := range conversions {
			if out = append(out, v.literal...); v.takesWidth {
				width := int(int32(operand[int64](c, &arg)))
				v.width, v.leftJustified = max(width, -width), v.leftJustified || width < 0
			}
			if v.takesPrecision {
				precision := int(int32(operand[int64](c, &arg)))
				v.precision = max(precision, -precision)
			}
			if max(v.width, v.precision) > widestField || !c.mayMakeText(len(out)) {
				c.handOver("printf is given a very wide field")
				break
			}
			out = v.convert(c, out, &arg)
		}
		return c.keep(out)
	})}
}

// operand takes the next argument. One that is NULL or missing counts as zero or as empty text.
func operand[T scalar](c *Call, arg *int) (value T) {
	*arg++
	return atOr(c, *arg-1, value)
}

// compileSQLitePrintf gives no parameters for a format that only SQLite understands.
func compileSQLitePrintf(format string) (conversions []conversion, params takes) {
	for params = (takes{text}); format != ""; {
		literal, rest, found := strings.Cut(format, "%")
		if !found || rest == "" {
			return append(conversions, conversion{literal: format}), params
		}
		v := conversion{literal: literal, realFormat: realFormat{precision: -1}}
		rest = v.cutFlags(rest)
		v.width, v.takesWidth, rest = cutFieldSize(rest)
		if rest, found = strings.CutPrefix(rest, "."); found {
			v.precision, v.takesPrecision, rest = cutFieldSize(rest)
		}
		if rest = strings.TrimPrefix(strings.TrimPrefix(rest, "l"), "l"); rest == "" {
			return nil, nil
		}
		v.verb, format = rest[0], rest[1:]
		for range types.BoolToInt(v.takesWidth) + types.BoolToInt(v.takesPrecision) {
			params = append(params, bigint)
		}
		switch v.verb {
		case 'd', 'i', 'u', 'x', 'X', 'o':
			params = append(params, bigint)
		case 'f', 'e', 'E', 'g', 'G':
			params = append(params, double)
		case 's', 'z', 'c', 'q', 'Q', 'w':
			if params = append(params, text); v.alternate {
				return nil, nil
			}
		case '%':
		default:
			return nil, nil
		}
		conversions = append(conversions, v)
	}
	return conversions, params
}

func (v *conversion) cutFlags(s string) string {
	for ; s != ""; s = s[1:] {
		switch s[0] {
		case '-':
			v.leftJustified = true
		case '+', ' ':
			v.sign = s[:1]
		case '#':
			v.alternate = true
		case '!':
			v.precise = true
		case '0':
			v.zeroPadded = true
		case ',':
			v.grouped = true
		default:
			return s
		}
	}
	return s
}

func cutFieldSize(s string) (size int, isArgument bool, rest string) {
	if rest, isArgument = strings.CutPrefix(s, "*"); isArgument {
		return 0, true, rest
	}
	for ; rest != "" && types.IsDigit(rest[0]); rest = rest[1:] {
		size = min(size*10+int(rest[0]-'0'), widestField+1)
	}
	return size, false, rest
}

func (v *conversion) convert(c *Call, out []byte, arg *int) []byte {
	start := len(out)
	switch v.verb {
	case 0:
	case '%':
		out = append(out, '%')
	case 'd', 'i', 'u', 'x', 'X', 'o':
		out = v.appendInteger(out, operand[int64](c, arg))
	case 'f', 'e', 'E', 'g', 'G':
		out = v.appendReal(out, operand[float64](c, arg))
	default:
		isNull := *arg >= len(c.Args) || c.isNull(*arg)
		out = v.appendString(out, c.characters(operand[string](c, arg)), isNull)
		if v.precise || v.verb == 'c' {
			v.width += len(out) - start - utf8.RuneCount(out[start:])
		}
	}
	if v.leftJustified {
		return insertRun(out, len(out), ' ', v.width-(len(out)-start))
	}
	return insertRun(out, start, ' ', v.width-(len(out)-start))
}

// insertRun inserts count copies of a byte, if count is positive.
func insertRun(out []byte, at int, b byte, count int) []byte {
	if count <= 0 {
		return out
	}
	out = slices.Grow(out, count)[:len(out)+count]
	copy(out[at+count:], out[at:])
	for i := range count {
		out[at+i] = b
	}
	return out
}

func (v *conversion) appendInteger(out []byte, n int64) []byte {
	size, base, sign, prefix := uint64(n), 10, "", ""
	switch v.verb {
	case 'x':
		base, prefix = 16, "0x"
	case 'X':
		base, prefix = 16, "0X"
	case 'o':
		base, prefix = 8, "0"
	case 'd', 'i':
		if sign = v.sign; n < 0 {
			size, sign = -size, "-"
		}
	}
	if out = append(out, sign...); v.alternate && n != 0 {
		out = append(out, prefix...)
	}
	start, digits := len(out), v.precision
	if out = strconv.AppendUint(out, size, base); v.verb == 'X' {
		flipCase(out[start:], 'a')
	}
	if v.zeroPadded {
		digits = max(digits, v.width-len(sign))
	}
	out = insertRun(out, start, '0', digits-(len(out)-start))
	if v.grouped && base == 10 {
		plain := len(out) - start
		commas := (plain - 1) / 3
		out = insertRun(out, start, ',', commas)
		for i, to := 0, start; i < plain; i, to = i+1, to+1 {
			if i > 0 && (plain-i)%3 == 0 {
				out[to], to = ',', to+1
			}
			out[to] = out[start+commas+i]
		}
	}
	return out
}

func (v *conversion) appendReal(out []byte, f float64) []byte {
	if v.precision < 0 {
		v.precision = 6
	}
	// With the flag 0, infinity is written as a number that is too large.
	d := decimalDigits{buffer: [24]byte{'9'}, length: 1, point: 1000}
	if !math.IsInf(f, 0) {
		d = v.digitsOf(f)
	}
	sign := v.sign
	hidesMinus := v.alternate && sign == "" && v.verb == 'f' && d.point <= -v.precision // It rounds to zero.
	if f < 0 && !hidesMinus {
		sign = "-"
	}
	if out = append(out, sign...); math.IsInf(f, 0) && !v.zeroPadded {
		return append(out, "Inf"...)
	}
	start := len(out)
	if out = v.append(out, &d); v.zeroPadded && !v.leftJustified {
		return insertRun(out, start, '0', v.width-len(sign)-(len(out)-start))
	}
	return out
}

func (v *conversion) appendString(out []byte, s string, isNull bool) []byte {
	switch {
	case v.verb == 'c' && s == "":
		return insertRun(out, len(out), 0, max(v.precision, 1))
	case v.verb == 'c':
		return appendCopies(out, s[:offset(s, 1)], max(v.precision, 1))
	case isNull && v.verb == 'Q':
		s = "NULL"
	case isNull && (v.verb == 'q' || v.verb == 'w'):
		s = "(NULL)"
	}
	if v.precision >= 0 && v.precise {
		s = s[:offset(s, int64(v.precision))]
	} else if v.precision >= 0 {
		s = s[:min(v.precision, len(s))]
	}
	switch {
	case v.verb == 'Q' && !isNull:
		return append(appendDoubling(append(out, '\''), s, '\''), '\'')
	case v.verb == 'q':
		return appendDoubling(out, s, '\'')
	case v.verb == 'w':
		return appendDoubling(out, s, '"')
	}
	return append(out, s...)
}

func appendCopies(out []byte, s string, count int) []byte {
	for range count {
		out = append(out, s...)
	}
	return out
}
