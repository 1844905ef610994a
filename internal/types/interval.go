package types

import "math/bits"

// MicrosPerDay is the length of a day in a timestamp.
const MicrosPerDay = 86_400_000_000

// PackInterval lays an interval out as an Int128.
func PackInterval(months, days int32, micros int64) Int128 {
	return Int128{Lo: uint64(micros), Hi: int64(months)<<32 | int64(uint32(days))}
}

// UnpackInterval undoes PackInterval.
func UnpackInterval(v Int128) (months, days int32, micros int64) {
	return int32(v.Hi >> 32), int32(v.Hi), int64(v.Lo)
}

// IntervalSpan is an interval's length in microseconds, with 30 days to the
// month. Intervals compare, hash and sort by it.
func IntervalSpan(v Int128) Int128 {
	months, days, micros := UnpackInterval(v)
	total := int64(months)*30 + int64(days)
	hi, lo := bits.Mul64(uint64(total), MicrosPerDay)
	return Int128{Lo: lo, Hi: int64(hi) - total>>63&MicrosPerDay}.Add(Widen(micros))
}
