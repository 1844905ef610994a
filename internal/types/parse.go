package types

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The two reasons why a text is not a value of a type. Returning one allocates nothing, which keeps TRY_CAST fast.
var (
	ErrSyntax = errors.New("not a value of the type")
	ErrRange  = errors.New("out of range")
)

// Parse reads text as a value of type t, as a cast does. The error names the text.
func Parse(t Type, text string) (Value, error) {
	v, err := TryParse(t, text)
	if err != nil {
		return v, CastError(TextValue(text), t, err)
	}
	return v, nil
}

// CastError says that a value cannot become a type, for the reason ErrSyntax or ErrRange.
func CastError(v Value, to Type, reason error) error {
	if errors.Is(reason, ErrRange) && to.IsNano() {
		return fmt.Errorf("overflow: %s is %w for %s, which holds %s", v.Brief(), reason, to, NanoRange)
	}
	if errors.Is(reason, ErrRange) {
		return fmt.Errorf("overflow: %s is %w for %s", v.Brief(), reason, to)
	}
	example := map[Kind]string{
		KindBoolean: "true", KindDate: "2024-06-01", KindTime: "08:30:00", KindInterval: "1 month 2 days",
		KindTimestamp: "2024-06-01 08:30:00", KindTimestampTZ: "2024-06-01 08:30:00+02", KindBlob: `\x0aff`,
		KindList: `[1, 2]`, KindStruct: `{"a": 1}`, KindMap: `{"a": 1}`,
		KindTimestampNS: "2024-06-01 08:30:00.123456789", KindTimestampTZNS: "2024-06-01 08:30:00.123456789+02",
		KindVariant: `{"a": 1}`, KindUUID: "0b1c2d3e-4f50-4162-8374-95a6b7c8d9ea",
	}[to.Kind]
	if example != "" {
		return fmt.Errorf("cannot read %s as %s, which is written like '%s'", v.Brief(), to, example)
	}
	return fmt.Errorf("cannot read %s as %s", v.Brief(), to)
}

// TryParse is Parse with a bare ErrSyntax or ErrRange as its error.
func TryParse(t Type, text string) (v Value, err error) {
	v.Type = t
	switch trimmed := strings.TrimSpace(text); t.Kind {
	case KindList, KindStruct, KindMap:
		return parseNested(t, text)
	case KindText:
		v.Str = text
	case KindVariant:
		v.Str, err = parseVariant(text)
	case KindBlob:
		v.Str, err = parseBlob(text)
	case KindBoolean:
		v.Bool, err = parseBool(trimmed)
	case KindSmallInt, KindInteger, KindBigInt:
		v.I64, err = parseInteger(trimmed, t)
	case KindDecimal:
		var unscaled Int128
		unscaled, err = ParseDecimal(trimmed, t)
		v = DecimalValue(t, unscaled)
	case KindReal, KindDouble:
		v.F64, err = parseFloat(trimmed, t)
	case KindDate, KindTimestamp, KindTimestampTZ:
		v.I64, err = parseMoment(trimmed, t)
	case KindTimestampNS, KindTimestampTZNS:
		v.I64, err = parseNanoTimestamp(trimmed, t)
	case KindUUID:
		v.I128, err = parseUUID(trimmed)
	case KindTime:
		v.I64, err = parseTime(trimmed)
	case KindInterval:
		v.I128, err = parseInterval(trimmed)
	default:
		err = ErrSyntax
	}
	return v, err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1":
		return true, nil
	case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0":
		return false, nil
	}
	return false, ErrSyntax
}

// CutSign takes off a leading + or -.
func CutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// IsDigit reports 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// CutDigits splits a text after its leading digits.
func CutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && IsDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func parseInteger(text string, t Type) (int64, error) {
	unsigned, _ := CutSign(text)
	if digits, rest := CutDigits(unsigned); digits == "" || rest != "" {
		return 0, ErrSyntax
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if low, high := t.IntegerRange(); err != nil || n < low || n > high {
		return 0, ErrRange
	}
	return n, nil
}

func parseFloat(text string, t Type) (float64, error) {
	if strings.ContainsAny(text, "xX_") {
		return 0, ErrSyntax
	}
	f, err := strconv.ParseFloat(text, 64-32*BoolToInt(t == Real))
	switch {
	case err == nil:
		return f, nil
	case math.IsInf(f, 0):
		return 0, ErrRange
	}
	return 0, ErrSyntax
}

// splitNumber takes -12.5e3 apart.
func splitNumber(text string) (negative bool, whole, fraction string, exponent int, err error) {
	text, negative = CutSign(text)
	if whole, text = CutDigits(text); strings.HasPrefix(text, ".") {
		fraction, text = CutDigits(text[1:])
	}
	if text != "" && text[0]|0x20 == 'e' {
		var power int64
		power, err = parseInteger(text[1:], Integer)
		text, exponent = "", int(power)
	}
	if text != "" || len(whole)+len(fraction) == 0 {
		err = ErrSyntax
	}
	return negative, whole, fraction, exponent, err
}

// ParseDecimal reads a number, with or without an exponent, as an unscaled
// value of the decimal type t. Halves round away from zero.
func ParseDecimal(text string, t Type) (Int128, error) {
	negative, whole, fraction, exponent, err := splitNumber(text)
	if err != nil {
		return Int128{}, err
	}
	var v Int128
	kept := len(whole) + exponent + int(t.Scale)
	for i := 0; i <= kept; i++ {
		digit := int64(0)
		switch {
		case i < len(whole):
			digit = int64(whole[i] - '0')
		case i < len(whole)+len(fraction):
			digit = int64(fraction[i-len(whole)] - '0')
		case v == Int128{}:
			return v, nil
		}
		switch {
		case i == kept:
			v = v.Add(Widen(digit / 5))
		case !below(v, powersOfTen[MaxPrecision-1]):
			return Int128{}, ErrRange
		default:
			v, _ = v.MulChecked(Widen(10))
			v = v.Add(Widen(digit))
		}
	}
	if !v.FitsPrecision(int(t.Precision)) {
		return Int128{}, ErrRange
	}
	if negative {
		v = v.Neg()
	}
	return v, nil
}

// ParseNumber reads a numeric literal as the least type that holds it exactly:
// INTEGER, BIGINT or a DECIMAL, and past 38 digits a DOUBLE.
func ParseNumber(text string) (Value, error) {
	for _, t := range [...]Type{Integer, BigInt} {
		if v, err := TryParse(t, text); err == nil {
			return v, nil
		}
	}
	_, whole, fraction, exponent, err := splitNumber(text)
	scale := max(len(fraction)-exponent, 0)
	if err == nil && scale <= MaxPrecision && whole+fraction != "" {
		if v, err := ParseDecimal(text, Decimal(MaxPrecision, scale)); err == nil {
			return DecimalValue(Decimal(max(v.Digits(), scale), scale), v), nil
		}
	}
	return Parse(Double, text)
}

// parseBlob reads \x0aff, or text in which \\ and \ooo stand for bytes.
func parseBlob(text string) (string, error) {
	if digits, found := strings.CutPrefix(text, `\x`); found {
		blob, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
		if err != nil {
			return "", ErrSyntax
		}
		return string(blob), nil
	}
	var blob []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if !found {
			return string(blob) + plain, nil
		}
		if strings.HasPrefix(rest, `\`) {
			blob, text = append(append(blob, plain...), '\\'), rest[1:]
			continue
		}
		code, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8)
		if err != nil || len(rest) < 3 {
			return "", ErrSyntax
		}
		blob, text = append(append(blob, plain...), byte(code)), rest[3:]
	}
}
