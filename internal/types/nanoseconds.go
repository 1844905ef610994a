package types

import "strings"

// NanosPerMicro relates the units of the two precisions of timestamps.
const NanosPerMicro = 1000

// NanoRange is what 64 bits of nanoseconds hold, for messages.
const NanoRange = "1677-09-22 to 2262-04-10"

// IsNano reports whether t is a timestamp in nanoseconds, with or without a zone.
func (t Type) IsNano() bool { return t.Kind == KindTimestampNS || t.Kind == KindTimestampTZNS }

// IsZoned reports whether t is an instant, of either precision.
func (t Type) IsZoned() bool { return t.Kind == KindTimestampTZ || t.Kind == KindTimestampTZNS }

// HasDate reports whether t is a date, or a timestamp of either precision.
func (t Type) HasDate() bool { return t.Kind == KindDate || t.IsTimestamp() || t.IsNano() }

// TimestampOf is one of the four types of timestamps.
func TimestampOf(zoned, nano bool) Type {
	return [2][2]Type{{Timestamp, TimestampNS}, {TimestampTZ, TimestampTZNS}}[BoolToInt(zoned)][BoolToInt(nano)]
}

// SplitNanos gives the microsecond in which a nanosecond lies, and its place in it, from 0 to 999.
func SplitNanos(nanos int64) (micros, rest int64) {
	rest = nanos % NanosPerMicro
	return nanos/NanosPerMicro + rest>>63, rest + rest>>63&NanosPerMicro
}

// JoinNanos undoes SplitNanos, if the result fits.
func JoinNanos(micros, rest int64) (nanos int64, fits bool) {
	wide := Mul64(micros, NanosPerMicro).Add(Widen(rest))
	return int64(wide.Lo), wide.FitsInt64()
}

// Nanos gives a date or a timestamp of any type as nanoseconds since 1970.
func Nanos(t Type, value int64) Int128 {
	switch {
	case t.IsNano():
		return Widen(value)
	case t.Kind == KindDate:
		return Mul64(value, MicrosPerDay*NanosPerMicro)
	}
	return Mul64(value, NanosPerMicro)
}

// AppendNanoTimestamp is AppendTimestamp for nanoseconds.
func AppendNanoTimestamp(dst []byte, nanos int64, zoned bool) []byte {
	micros, rest := SplitNanos(nanos)
	if rest == 0 {
		return AppendTimestamp(dst, micros, zoned)
	}
	_, time := SplitTimestamp(micros)
	fraction := time % MicrosPerSecond
	dst = append(AppendTimestamp(dst, micros-fraction, false), '.')
	for dst = AppendPadded(dst, uint64(fraction*NanosPerMicro+rest), 9); dst[len(dst)-1] == '0'; {
		dst = dst[:len(dst)-1]
	}
	if zoned {
		dst = append(dst, "+00"...)
	}
	return dst
}

// parseNanoTimestamp reads a timestamp as parseMoment does, which rounds it to microseconds, and then undoes that.
func parseNanoTimestamp(text string, t Type) (int64, error) {
	micros, err := parseMoment(text, TimestampOf(t.IsZoned(), false))
	if err != nil {
		return 0, err
	}
	_, clock, _ := strings.Cut(text, ":")
	_, fraction, _ := strings.Cut(clock, ".")
	digits, _ := CutDigits(fraction)
	var finer int64 // The digits from the seventh to the tenth.
	for i := 6; i < 10; i++ {
		if finer *= 10; i < len(digits) {
			finer += int64(digits[i] - '0')
		}
	}
	nanos, fits := JoinNanos(micros-finer/5000, (finer+5)/10)
	if !fits {
		return 0, ErrRange
	}
	return nanos, nil
}
