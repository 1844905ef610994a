package function

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
)

// directive is some literal text, and then perhaps a value to format.
type directive struct {
	literal string
	// arg is zero if there is no value.
	arg  int
	verb byte
	// options are the flags, width and precision, without the comma that sets grouped.
	options string
	grouped bool
}

func compilePrintf(pattern string) (directives []directive, _ error) {
	for rest, arg := pattern, 1; rest != ""; {
		var d directive
		var found bool
		if d.literal, rest, found = strings.Cut(rest, "%"); !found || strings.HasPrefix(rest, "%") {
			d.literal, rest = d.literal+rest[:min(len(rest), 1)], rest[min(len(rest), 1):]
			directives = append(directives, d)
			continue
		}
		if after := strings.TrimLeft(rest, "0123456789"); strings.HasPrefix(after, "$") {
			if position, err := strconv.Atoi(rest[:len(rest)-len(after)]); err == nil && position > 0 {
				arg, rest = position, after[1:]
			}
		}
		after := strings.TrimLeft(rest, "-+ #,0123456789.")
		if after == "" {
			return nil, fmt.Errorf("the pattern %s ends within a %%", types.TextValue(pattern).Brief())
		}
		options := rest[:len(rest)-len(after)]
		d.arg, d.verb, d.options, d.grouped = arg, after[0], strings.ReplaceAll(options, ",", ""),
			strings.Contains(options, ",")
		width, precision, _ := strings.Cut(strings.TrimLeft(d.options, "-+ #0"), ".")
		if len(width) > 4 || len(precision) > 4 || strings.Trim(width+precision, "0123456789") != "" ||
			!strings.Contains("sLIdixXofeEgGv", after[:1]) {
			return nil, fmt.Errorf("the pattern %s has the unknown format %%%s%c", types.TextValue(pattern).Brief(),
				options, d.verb)
		}
		directives, rest, arg = append(directives, d), after[1:], arg+1
	}
	return directives, nil
}

var braceField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{|\}\}|%|\{(\d*)(?::([<>]?)([-+ 0-9,.]*)([a-zA-Z]?))?\}|\{\d*:[^{}]*\}`)
})

// compileFormat reads a pattern with fields in braces, and leaves any other to printf.
func compileFormat(pattern string) (_ []directive, err error) {
	fields := 0
	converted := braceField().ReplaceAllStringFunc(pattern, func(field string) string {
		if short := map[string]string{"{{": "{", "}}": "}", "%": "%%"}[field]; short != "" {
			return short
		}
		fields++
		parts := braceField().FindStringSubmatch(field)
		position, align, options, verb := parts[1], parts[2], parts[3], parts[4]
		if strings.Trim(field, "{:}") != "" && position+align+options+verb == "" {
			err = fmt.Errorf("the pattern %s has the unknown format %s", types.TextValue(pattern).Brief(), field)
		}
		if n, err := strconv.Atoi(position); err == nil {
			position = strconv.Itoa(n+1) + "$"
		}
		if align == "<" {
			options = "-" + options
		}
		if verb == "" && align == "" && options != "" {
			verb = "v"
		}
		return "%" + position + options + cmp.Or(verb, "s")
	})
	if fields == 0 {
		return compilePrintf(pattern)
	}
	if err != nil {
		return nil, err
	}
	return compilePrintf(converted)
}

func printf(c *Call, directives []directive) string {
	if c.isNull(0) {
		c.null()
	}
	out := c.buffer()
	for _, d := range directives {
		if out = append(out, d.literal...); d.arg >= len(c.Args) {
			c.fail(fmt.Errorf("the pattern %s needs more than %d values", c.value(0).Brief(), len(c.Args)-1))
		} else if d.arg > 0 {
			out = d.format(c, out)
		}
		if c.tooLong(int64(len(out))) || !c.running() {
			break
		}
	}
	return c.keep(out)
}

func (d directive) format(c *Call, out []byte) []byte {
	t := c.Args[d.arg].Type
	if d.verb == 'v' {
		d.options, d.verb = naturalFormat(d.options, t)
	}
	if plain := d.verb == 's' ||
		d.verb == 'd' && t.IsInteger(); plain && d.options == "" && !d.grouped && !c.isNull(d.arg) {
		return c.appendText(out, d.arg)
	}
	operand, err := d.operand(c.value(d.arg))
	c.fail(err)
	start := len(out)
	var layout [32]byte
	out = fmt.Appendf(out, string(append(append(append(layout[:0], '%'), d.options...), d.verb)), operand)
	if d.grouped && d.verb != 's' {
		return append(out[:start], groupDigits(string(out[start:]))...)
	}
	return out
}

// operand converts a value for package fmt, and translates the directive's verb and options to match.
func (d *directive) operand(v types.Value) (any, error) {
	switch verb := d.verb; {
	case v.Null, verb == 's', verb == 'L', verb == 'I':
		d.verb = 's'
		return asText(v, verb), nil
	case !v.Type.IsNumeric():
		return nil, fmt.Errorf("%%%c takes a number, not %s", verb, v.Brief())
	case strings.IndexByte("feEgG", verb) >= 0:
		_, precision, found := strings.Cut(d.options, ".")
		if !found {
			d.options, precision = d.options+".6", "6"
		}
		places, _ := strconv.Atoi(precision)
		if v.Type.IsExact() {
			return exactOperand(v, verb, places), nil
		}
		if verb == 'f' {
			return nearest.float(v.F64, min(places, mostPlaces)), nil
		}
		return v.F64, nil
	case verb == 'i':
		d.verb = 'd'
	}
	switch {
	case v.Type.IsInteger():
		return v.I64, nil
	case v.Type.IsFloat() && !isFinite(v.F64):
		return nil, fmt.Errorf("%%%c takes a finite number, not %s", d.verb, v)
	case v.Type.IsFloat():
		whole, _ := big.NewFloat(v.F64).Int(nil)
		return whole, nil
	}
	return bigOf(towardZero.drop(v.Unscaled(), int(v.Type.Scale))), nil
}

// exactOperand gives an integer or a decimal as a float that has bits enough for every digit that is printed.
func exactOperand(v types.Value, verb byte, places int) any {
	const digitsOfDouble, bitsPerDigit = 15, 4
	unscaled, scale := v.Unscaled(), int(v.Type.Scale)
	if verb == 'f' && places < scale {
		unscaled, scale = nearest.drop(unscaled, scale-places), places
	}
	printed := places + 1
	if verb == 'f' {
		printed = unscaled.Digits() - scale + places
	}
	if printed <= digitsOfDouble {
		return types.DecimalToFloat(unscaled, scale)
	}
	x := new(big.Float).SetPrec(uint(bitsPerDigit * (types.MaxPrecision + printed))).SetInt(bigOf(unscaled))
	return x.Quo(x, new(big.Float).SetInt(bigOf(types.Pow10(scale))))
}

func asText(v types.Value, verb byte) string {
	switch {
	case verb == 'L' && !v.Null:
		return types.TextValue(v.String()).SQL()
	case v.Null && verb != 'L':
		return ""
	case verb == 'I':
		return `"` + strings.ReplaceAll(v.String(), `"`, `""`) + `"`
	}
	return v.String()
}

// naturalFormat is the verb for a field in braces that names none.
func naturalFormat(options string, t types.Type) (string, byte) {
	switch {
	case !t.IsNumeric():
		return "-" + options, 's'
	case strings.Contains(options, "."):
		return options, 'g'
	case t.IsFloat():
		return options + ".15", 'g'
	case t.Scale > 0:
		return options + "." + strconv.Itoa(int(t.Scale)), 'f'
	}
	return options, 'd'
}

// groupDigits puts commas into the first run of digits, in place of spaces before it where there are any.
func groupDigits(number string) string {
	start := max(strings.IndexAny(number, "0123456789"), 0)
	end := len(number) - len(strings.TrimLeft(number[start:], "0123456789"))
	head := number[:start]
	for number, end = number[start:], end-start-3; end > 0; end -= 3 {
		head, number = strings.TrimPrefix(head, " "), number[:end]+","+number[end:]
	}
	return head + number
}
