package function

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
)

var braceField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{|\}\}|%|\{(\d*)(?::([<>]?)([-+ 0-9,.]*)([a-zA-Z]?))?\}|\{\d*:[^{}]*\}`)
})

// bracesToPercents turns a pattern with fields in braces into one of printf, and leaves any other as it is.
func bracesToPercents(pattern string) (_ string, err error) {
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
		return pattern, nil
	}
	return converted, err
}

func printf(c *Call, pattern string) string {
	if c.isNull(0) {
		c.null()
	}
	out, arg := c.buffer(), 1
	for c.err == nil {
		plain, rest, found := strings.Cut(pattern, "%")
		if out = append(out, plain...); !found {
			break
		}
		if digits, after, found := strings.Cut(rest, "$"); found && digits != "" && digits[0] >= '1' {
			if position, err := strconv.Atoi(digits); err == nil {
				arg, rest = position, after
			}
		}
		pattern = strings.TrimLeft(rest, "-+ #,0123456789.")
		switch options := rest[:len(rest)-len(pattern)]; {
		case strings.HasPrefix(rest, "%"):
			out, pattern = append(out, '%'), pattern[1:]
		case pattern == "" || arg >= len(c.Args):
			c.fail(fmt.Errorf("the pattern %s needs more than %d values, or ends within a %%", c.value(0).Brief(), len(c.Args)-1))
		default:
			out, pattern, arg = c.appendFormatted(out, options, pattern[0], c.value(arg)), pattern[1:], arg+1
		}
	}
	return c.keep(out)
}

func (c *Call) appendFormatted(out []byte, options string, verb byte, v types.Value) []byte {
	options, grouped := strings.ReplaceAll(options, ",", ""), strings.Contains(options, ",")
	width, precision, _ := strings.Cut(strings.TrimLeft(options, "-+ #0"), ".")
	if verb == 'v' {
		options, verb = naturalFormat(options, v.Type)
	}
	var operand any
	switch {
	case len(width) > 4 || len(precision) > 4 || strings.Trim(width+precision, "0123456789") != "" || !strings.ContainsRune("sLIdixXofeEgG", rune(verb)):
		c.fail(fmt.Errorf("the pattern %s has the unknown format %%%s%c", c.value(0).Brief(), options, verb))
	case verb == 'L' && !v.Null:
		operand, verb = types.TextValue(v.String()).SQL(), 's'
	case verb == 'L':
		operand, verb = "NULL", 's'
	case v.Null:
		operand, verb = "", 's'
	case verb == 'I':
		operand, verb = `"`+strings.ReplaceAll(v.String(), `"`, `""`)+`"`, 's'
	case verb == 's':
		operand = v.String()
	case !v.Type.IsNumeric():
		c.fail(fmt.Errorf("%%%c takes a number, not %s", verb, v.Brief()))
	case strings.ContainsRune("feEgG", rune(verb)):
		if !strings.Contains(options, ".") {
			options, precision = options+".6", "6"
		}
		if v.Type.IsExact() {
			v.F64 = types.DecimalToFloat(v.Unscaled(), int(v.Type.Scale))
		}
		if places, _ := strconv.Atoi(precision); verb == 'f' {
			v.F64 = nearest.float(v.F64, min(places, mostPlaces))
		}
		operand = v.F64
	case v.Type.IsFloat():
		operand = int64(max(min(v.F64, 0x1p62), -0x1p62))
	default:
		operand = bigOf(towardZero.drop(v.Unscaled(), int(v.Type.Scale)))
	}
	if verb == 'i' {
		verb = 'd'
	}
	formatted := fmt.Sprintf("%"+options+string(verb), operand)
	if grouped && verb != 's' {
		formatted = groupDigits(formatted)
	}
	return append(out, formatted...)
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

// numberPattern is a pattern of to_char for a number, such as FM$9,990.00.
type numberPattern struct {
	prefix, whole, fraction, suffix string
	point, unpadded                 bool
}

func compileNumberPattern(source string) (p numberPattern, err error) {
	var body string
	body, p.unpadded = strings.CutPrefix(strings.NewReplacer("G", ",", "D", ".").Replace(strings.ToUpper(source)), "FM")
	digits := strings.TrimLeft(body, "$€£ ")
	p.prefix, body = body[:len(body)-len(digits)], digits
	digits = strings.TrimRight(body, "%$€£ ")
	p.suffix = body[len(digits):]
	if p.whole, p.fraction, p.point = strings.Cut(digits, "."); digits == "" || strings.Trim(p.whole, "90,") != "" || strings.Trim(p.fraction, "90") != "" {
		err = fmt.Errorf("unsupported number pattern %s; use 9, 0, commas, a point, and FM in front", types.TextValue(source).Brief())
	}
	return p, err
}

func toCharForm(r *request) *Bound {
	if len(r.args) != 2 || !r.args[0].IsNumeric() {
		return nil
	}
	return checking(takes{r.args[0], text}.gives(text, prepared(1, compileNumberPattern, formatNumber)), 1, compileNumberPattern)(r)
}

// roundedText is a number with so many places, or empty if it is not finite.
func roundedText(v types.Value, places int) string {
	if v.Type.IsFloat() {
		if !isFinite(v.F64) {
			return ""
		}
		return strconv.FormatFloat(nearest.float(v.F64, places), 'f', places, 64)
	}
	kept := min(places, int(v.Type.Scale))
	digits := string(types.AppendDecimal(nil, nearest.drop(v.Unscaled(), int(v.Type.Scale)-kept), kept))
	if kept == 0 {
		digits += "."
	}
	return digits + strings.Repeat("0", places-kept)
}

func formatNumber(c *Call, p numberPattern) string {
	number, negative := strings.CutPrefix(roundedText(c.value(0), len(p.fraction)), "-")
	whole, fraction, _ := strings.Cut(number, ".")
	if whole == "0" && p.fraction != "" {
		whole = ""
	}
	places := len(p.whole) - strings.Count(p.whole, ",")
	if number == "" || len(whole) > places {
		whole, fraction = strings.Repeat("#", places), strings.Repeat("#", len(p.fraction))
	}
	// Fill the pattern from the right. A 0 in it forces a digit there and at every later place.
	body, first, forced := []byte(p.whole), len(p.whole), strings.IndexByte(p.whole, '0')
	for i := len(body) - 1; i >= 0 && (whole != "" || forced >= 0 && i >= forced); i-- {
		if first = i; body[i] != ',' && whole == "" {
			body[i] = '0'
		} else if body[i] != ',' {
			body[i], whole = whole[len(whole)-1], whole[:len(whole)-1]
		}
	}
	out := append(c.buffer(), p.prefix...)
	if p.unpadded {
		least := strings.LastIndexByte(p.fraction, '0') + 1
		if fraction = fraction[:least] + strings.TrimRight(fraction[least:], "0"); first == len(body) && fraction == "" {
			body = append(body, '0')
		}
	} else {
		out = append(out, strings.Repeat(" ", first+types.BoolToInt(!negative))...)
	}
	if negative {
		out = append(out, '-')
	}
	if out = append(out, body[first:]...); p.point {
		out = append(append(out, '.'), fraction...)
	}
	return c.keep(append(out, p.suffix...))
}
