package function

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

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
	if p.whole, p.fraction, p.point = strings.Cut(digits, "."); digits == "" || strings.Trim(p.whole, "90,") != "" ||
		strings.Trim(p.fraction, "90") != "" {
		err = fmt.Errorf("unsupported number pattern %s; use 9, 0, commas, a point, and FM in front",
			types.TextValue(source).Brief())
	}
	return p, err
}

func toCharForm(r *request) *Bound {
	if len(r.args) != 2 || !r.args[0].IsNumeric() {
		return nil
	}
	return checking(takes{r.args[0], text}.gives(text, prepared(1, compileNumberPattern, formatNumber)), 1,
		compileNumberPattern)(r)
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
		if fraction = fraction[:least] + strings.TrimRight(fraction[least:], "0"); first == len(body) &&
			fraction == "" {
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
