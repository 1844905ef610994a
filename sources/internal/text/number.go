package text

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/types"
)

// exactDigits is how many decimal digits any DOUBLE holds.
const exactDigits = 15

// minusSign is how spreadsheets write negative numbers in Swedish, Finnish and Norwegian.
const minusSign = "\u2212"

// habits is what a file shows of the way that it writes numbers.
type habits struct {
	// semicolons and commas are its delimiter. Programs choose semicolons where the comma is the decimal separator.
	semicolons, commas bool
	// decimalPoint and decimalComma say that some column can be read in no other way.
	decimalPoint, decimalComma bool
	// likelyComma also takes weaker signs: "1,50" between commas, which may be a list, and dates such as 31.01.2024.
	likelyComma bool
}

func (h *habits) merge(other habits) {
	h.semicolons, h.commas = h.semicolons || other.semicolons, h.commas || other.commas
	h.decimalPoint, h.decimalComma = h.decimalPoint || other.decimalPoint, h.decimalComma || other.decimalComma
	h.likelyComma = h.likelyComma || other.likelyComma
}

// plainNumber reads digits with at most one point among them, if they are few enough for a DOUBLE to be exact.
// Point is its offset, or the length.
func plainNumber(value string) (digits int64, point int, ok bool) {
	if point = len(value); point > exactDigits || point == 0 {
		return 0, 0, false
	}
	for i := range len(value) {
		switch c := value[i]; {
		case types.IsDigit(c):
			digits = digits*10 + int64(c-'0')
		case c != '.' || point < i || i == 0 || i == len(value)-1:
			return 0, 0, false
		default:
			point = i
		}
	}
	return digits, point, true
}

// addPlainNumber is the quick way of addNumber for the usual numbers, whose sign has been cut off.
func (e *evidence) addPlainNumber(value string, sign int64) bool {
	digits, point, ok := plainNumber(value)
	if !ok || value[0] == '0' && point > 1 {
		return false
	}
	e.signs, e.wholeDigits = e.signs|hasDigits, max(e.wholeDigits, point)
	if point == len(value) {
		e.addToRange(sign * digits)
		return true
	}
	scale := len(value) - point - 1
	if e.signs, e.scale = e.signs|hasPoint, max(e.scale, scale); scale != 3 || point > 3 || value[0] == '0' {
		e.signs |= notComma
	}
	if scale <= 2 && e.minors>>noMinor == 0 {
		e.noteMinor(value[point+1:])
	}
	if !e.has(lastZero) && scale > 1 && value[len(value)-1] == '0' && value[len(value)-2] != '0' {
		e.signs |= lastZero
	}
	return true
}

// spelling is the parts of a number without a sign.
type spelling struct {
	// whole has its group separators, and exponent its letter.
	whole, fraction, exponent string
	groups                    int
}

// spellNumber takes a number apart. Groups of thousands have three digits, but for the first.
func spellNumber(value string, decimal, group byte) (s spelling, ok bool) {
	lead, rest := types.CutDigits(value)
	for rest != "" && rest[0] == group {
		var three string
		if three, rest = types.CutDigits(rest[1:]); len(three) != 3 || lead == "" || len(lead) > 3 || lead[0] == '0' {
			return s, false
		}
		s.groups++
	}
	if s.whole = value[:len(value)-len(rest)]; rest != "" && rest[0] == decimal {
		if s.fraction, rest = types.CutDigits(rest[1:]); s.fraction == "" {
			return s, false
		}
	}
	if s.exponent = rest; rest != "" {
		unsigned, _ := types.CutSign(rest[1:])
		if power, after := types.CutDigits(unsigned); rest[0]|0x20 != 'e' || power == "" || after != "" {
			return s, false
		}
	}
	return s, s.whole != "" || s.fraction != ""
}

// addNumber reads a value both with a decimal point and with a decimal comma, and notes which of them fail.
func (e *evidence) addNumber(value string) class {
	unsigned, _ := types.CutSign(value)
	if strings.EqualFold(unsigned, "nan") || strings.EqualFold(unsigned, "inf") ||
		strings.EqualFold(unsigned, "infinity") {
		e.signs |= hasFloat
		return number
	}
	s, withPoint := spellNumber(unsigned, '.', ',')
	other, withComma := spellNumber(unsigned, ',', '.')
	if !withPoint {
		s = other
	} else if !withComma {
		other = s
	}
	switch {
	case !withPoint && !withComma:
		return word
	case len(s.whole) > 1 && s.whole[0] == '0':
		return code
	case len(s.exponent) > len("e+9"):
		f, err := strconv.ParseFloat("1"+s.exponent, 64)
		if err != nil || f == 0 {
			return word
		}
	}
	whole := len(s.whole) - s.groups
	digits := whole + len(s.fraction)
	if s.whole == "0" {
		digits = len(strings.TrimLeft(s.fraction, "0"))
	}
	e.wholeDigits, e.scale = max(e.wholeDigits, whole), max(e.scale, len(s.fraction), len(other.fraction))
	// A program prints a DOUBLE with up to 17 digits. With few decimals, more than 15 are an amount or an id.
	const printedDigits, moneyScale, int64Digits = 17, 4, 18
	isWhole := s.fraction == "" && s.exponent == ""
	e.signs |= hasDigits |
		when(!withPoint, notPoint) | when(!withComma, notComma) |
		when(strings.Contains(value, "."), hasPoint) | when(strings.Contains(value, ","), hasComma) |
		when(s.exponent != "", hasFloat) | when(value[0] == '-', hasMinus) | when(value[0] == '+' && isWhole, hasPlus) |
		when(s.fraction == "" && len(s.exponent) > 1 && s.exponent[0] == 'E' && types.IsDigit(s.exponent[1]), hasBareE) |
		when(s.groups > 0 && (s.fraction != "" || whole%3 != 0), sureGroups) |
		when(isWhole && digits > exactDigits, longWhole) |
		when(digits > printedDigits || digits > exactDigits && len(s.fraction) <= moneyScale, pastFloat64)
	if isWhole && digits > exactDigits && !e.has(exactWhole) {
		f, _ := strconv.ParseFloat(s.whole, 64) // What fails to parse also fails to come back.
		e.signs |= when(strconv.FormatFloat(f, 'f', -1, 64) != s.whole, exactWhole)
	}
	if whole > int64Digits && isWhole {
		_, err := strconv.ParseInt(value, 10, 64)
		e.signs |= when(err != nil, pastInt64)
	}
	return number
}

func when(condition bool, s signs) signs {
	if condition {
		return s
	}
	return 0
}

// withoutGroups drops the separators of thousands that are never decimal ones, and makes a minus sign a hyphen.
func (o *Options) withoutGroups(value string) string {
	if rest, found := strings.CutPrefix(value, minusSign); found {
		value = "-" + rest
	}
	if o.Thousands != 0 && o.Thousands != '.' && o.Thousands != ',' {
		value = strings.ReplaceAll(value, string(rune(o.Thousands)), "")
	}
	unsigned, _ := types.CutSign(value)
	lead, rest := types.CutDigits(unsigned)
	if lead == "" || len(lead) > 3 || rest == "" {
		return value
	}
	mark, size := utf8.DecodeRuneInString(rest)
	if mark != '\u00a0' && mark != '\u202f' && mark != '\'' && mark != '’' && mark != ' ' {
		return value
	}
	group := rest[:size]
	for strings.HasPrefix(rest, group) {
		var three string
		if three, rest = types.CutDigits(rest[size:]); len(three) != 3 {
			return value
		}
	}
	// Plain spaces also divide phone numbers, but those have no decimals.
	if rest == "" && mark == ' ' || rest != "" && rest[0] != '.' && rest[0] != ',' {
		return value
	}
	return strings.ReplaceAll(value, group, "")
}

// verdict says how sure the reading of a column is.
type verdict uint8

const (
	sure verdict = iota
	// doubtful values stay text.
	doubtful
	// ambiguous ones have two readings, so the column cannot be read without an option.
	ambiguous
)

// hasDecimalComma decides between 1,234.5 and 1.234,5.
func (e *evidence) hasDecimalComma(o *Options, h habits) (comma bool, _ verdict) {
	onlyPoint, onlyComma := h.decimalPoint && !h.decimalComma, h.decimalComma && !h.decimalPoint
	switch {
	case o.Format == JSON:
		return false, sure
	case o.DecimalSeparator != 0:
		comma = o.DecimalSeparator == ','
		return comma, unless(comma && e.has(notComma) || !comma && e.has(notPoint), doubtful)
	case e.has(notPoint) && e.has(notComma):
		return false, doubtful
	case e.has(notComma): // 100,200,300 may be a list.
		return false, unless(e.has(hasComma) && !e.has(sureGroups|hasPoint), doubtful)
	case e.has(notPoint) && e.has(hasComma): // Between commas, so may "1,2".
		return true, unless(h.commas && !e.has(sureGroups), doubtful)
	case e.has(notPoint): // 1.200.300 may be a version, and 192.168.100.200 an address.
		return true, unless(!onlyComma && !h.semicolons || !e.has(sureGroups), doubtful)
	// Here every separator is the only one of its number, and has three digits after it.
	case e.has(hasPoint):
		return false, unless(e.has(hasComma) || (h.likelyComma || h.semicolons) && !onlyPoint, ambiguous)
	case e.has(hasComma):
		return !onlyPoint, unless(!onlyPoint && (h.decimalPoint || h.commas || !onlyComma && !h.semicolons), ambiguous)
	}
	return false, sure
}

func unless(condition bool, v verdict) verdict {
	if condition {
		return v
	}
	return sure
}

// numberType is the type that loses no digit. It is TEXT for what is probably a code, such as +4930123 or 12E3.
func (e *evidence) numberType(o *Options, comma bool) types.Type {
	hasFraction := comma && e.has(hasComma) || !comma && e.has(hasPoint)
	switch digits := e.wholeDigits + e.scale*types.BoolToInt(hasFraction); {
	case o.Format == CSV && (!e.has(hasDigits) || !hasFraction && !e.has(hasMinus) && e.has(hasPlus|hasBareE)):
		return types.Text
	case o.Format == CSV && e.has(hasFloat) && e.has(longWhole): // A spreadsheet has made 1.23E+17 of some ids.
		return types.Text
	case e.has(hasFloat) && e.has(exactWhole):
		return types.Text
	case e.has(hasFloat), hasFraction && !e.has(pastFloat64):
		return types.Double
	case !hasFraction && !e.has(pastInt64):
		return types.BigInt
	case digits <= types.MaxPrecision:
		return types.Decimal(types.MaxPrecision, digits-e.wholeDigits)
	case hasFraction:
		return types.Double
	}
	return types.Text
}

// standardNumber writes a number with a decimal point and no groups. It leaves alone what is no number.
func (d *decoder) standardNumber(value string) string {
	value = d.options.withoutGroups(value)
	decimal, group := byte('.'), byte(',')
	if d.comma {
		decimal, group = group, decimal
	}
	unsigned, _ := types.CutSign(value)
	if _, ok := spellNumber(unsigned, decimal, group); !ok {
		return value
	}
	return strings.Replace(strings.ReplaceAll(value, string(rune(group)), ""), ",", ".", 1)
}

// quickNumber reads the usual numbers as digits and a scale.
func (d *decoder) quickNumber(value string) (digits int64, scale int, negative, ok bool) {
	if negative = value[0] == '-'; negative {
		value = value[1:]
	}
	if d.comma {
		var standard [exactDigits]byte
		if at := strings.IndexByte(value, ','); at >= 0 && len(value) <= len(standard) {
			n := copy(standard[:], value)
			standard[at] = '.'
			digits, point, ok := plainNumber(string(standard[:n]))
			return digits, n - point - 1, negative, ok
		}
	}
	digits, point, ok := plainNumber(value)
	return digits, max(len(value)-point-1, 0), negative, ok && (!d.comma || point == len(value))
}

// quickDouble rounds correctly, since it divides one exact DOUBLE by another.
func (d *decoder) quickDouble(value string) (float64, bool) {
	digits, scale, negative, ok := d.quickNumber(value)
	if !ok {
		return 0, false
	}
	f := float64(digits) / math.Pow10(scale)
	if negative {
		f = -f
	}
	return f, true
}

func (d *decoder) quickInteger(value string) (int64, bool) {
	digits, scale, negative, ok := d.quickNumber(value)
	if negative {
		digits = -digits
	}
	return digits, ok && scale == 0
}
