package function

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync/atomic"
)

// How SQLite writes a real. It scales the real to an integer of at most 19 digits, by a power of ten that is cut to
// 64 bits, and rounds halves up. The last digits can differ from those of strconv, so the steps are the same here.

// The powers of ten by which a double can be scaled.
const leastPower, greatestPower = -348, 347

// leadingBits has the first 64 bits of each power of ten that was needed so far.
var leadingBits [greatestPower - leastPower + 1]atomic.Uint64

func leadingBitsOfPower(p int) uint64 {
	known := &leadingBits[p-leastPower]
	if known.Load() == 0 {
		x := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(p, -p))), nil)
		if p < 0 {
			x.Quo(new(big.Int).Lsh(big.NewInt(1), uint(x.BitLen()+64)), x)
		}
		x.Lsh(x, 64)
		known.Store(x.Rsh(x, uint(x.BitLen()-64)).Uint64())
	}
	return known.Load()
}

// The most digits that are computed, and the number that a real has as text.
const computedDigits, textDigits = 18, 17

// scaleToDigits gives an integer of n or n+1 digits that is about f × 10^p. f is positive and finite.
func scaleToDigits(f float64, n int) (scaled uint64, p int) {
	fraction, exponent := math.Frexp(f)
	p = n - 1 - (exponent-1)*78913>>18 // The factor is log10(2), and the next is log2(10).
	high, _ := bits.Mul64(uint64(fraction*(1<<53))<<11, leadingBitsOfPower(p))
	shift := 63 - exponent - p*108853>>15
	if n == computedDigits {
		return high>>shift + high>>(shift-1)&1, p
	}
	return high >> shift, p
}

// decimalDigits is the magnitude of a real: 0.digits × 10^point.
type decimalDigits struct {
	buffer        [24]byte
	length, point int
}

func (d *decimalDigits) digits() []byte { return d.buffer[:d.length] }

// at gives a digit by its place, counted from the first. Zeros lie on both sides.
func (d *decimalDigits) at(place int) byte {
	if place < 0 || place >= d.length {
		return '0'
	}
	return d.buffer[place]
}

// first is the number that the first n digits spell.
func (d *decimalDigits) first(n int) (number uint64) {
	for _, digit := range d.buffer[:n] {
		number = number*10 + uint64(digit-'0')
	}
	return number
}

// digitsOf rounds a finite real to so many digits, or if wanted is not positive to -wanted places.
// It keeps no more digits than most.
func digitsOf(f float64, wanted, most int) (d decimalDigits) {
	if f = math.Abs(f); f == 0 {
		d.buffer[0], d.length, d.point = '0', 1, 1
		return d
	}
	computed := computedDigits
	if wanted > 0 {
		computed = min(wanted+1, computedDigits)
	}
	scaled, p := scaleToDigits(f, computed)
	d.length = len(strconv.AppendUint(d.buffer[:0], scaled, 10))
	d.point = d.length - p
	if wanted <= 0 {
		if wanted = d.point - wanted; wanted == 0 && d.buffer[0] >= '5' {
			d.buffer[0], d.length, d.point = '1', 1, d.point+1
			return d
		}
	}
	if wanted = min(wanted, most); wanted > 0 && wanted < d.length {
		if wanted == textDigits {
			wanted = d.shortened(f)
		}
		d.round(wanted)
	}
	d.length = len(bytes.TrimRight(d.digits(), "0"))
	return d
}

// shortened gives the number of digits to keep in place of 17. SQLite drops a run of nines or zeros near the end if
// the rest still reads as f, so that 0.1 is not written 0.10000000000000001.
func (d *decimalDigits) shortened(f float64) int {
	var kept int
	var number uint64
	switch {
	case string(d.buffer[14:16]) == "99":
		kept = len(bytes.TrimRight(d.buffer[:14], "9"))
		number = d.first(kept) + 1
	case d.point >= d.length || string(d.buffer[13:16]) == "000":
		kept = len(bytes.TrimRight(d.buffer[:13], "0"))
		number = d.first(kept)
	}
	if scaleByTen(number, d.point-kept) == f {
		return kept + 1
	}
	return textDigits
}

func (d *decimalDigits) round(n int) {
	if d.length = n; d.buffer[n] < '5' {
		return
	}
	if d.length = len(bytes.TrimRight(d.digits(), "9")); d.length > 0 {
		d.buffer[d.length-1]++
	} else {
		d.buffer[0], d.length, d.point = '1', 1, d.point+1
	}
}

// realFormat is one of printf's conversions of a real, without the sign and the width.
type realFormat struct {
	// verb is one of f, e, E, g and G.
	verb      byte
	precision int
	// These are the flags #, ! and the comma.
	alternate, precise, grouped bool
}

// realAsText is how CAST and || write a real.
var realAsText = realFormat{verb: 'g', precision: textDigits, precise: true}

func (r realFormat) digitsOf(f float64) decimalDigits {
	most := 16
	if r.precise {
		most = 20
	}
	switch r.verb {
	case 'f':
		return digitsOf(f, -r.precision, most)
	case 'g', 'G':
		return digitsOf(f, max(r.precision, 1), most)
	}
	return digitsOf(f, r.precision+1, most)
}

func (r realFormat) append(out []byte, d *decimalDigits) []byte {
	places, scientific, trims := r.precision, r.verb != 'f', r.precise
	if r.verb|0x20 == 'g' {
		places, trims = max(places, 1)-1, !r.alternate
		if scientific = d.point < -3 || d.point-1 > places; !scientific {
			places -= d.point - 1
		}
	}
	point := d.point
	if scientific {
		point = 1
	}
	for place := min(point-1, 0); place < point; place++ {
		out = append(out, d.at(place))
		if left := point - 1 - place; r.grouped && left > 0 && left%3 == 0 {
			out = append(out, ',')
		}
	}
	hasPoint := places > 0 || r.alternate || r.precise
	if trims {
		for places = max(min(places, d.length-point), 0); places > 0 && d.at(point+places-1) == '0'; {
			places--
		}
		hasPoint = places > 0 || r.precise
	}
	if hasPoint {
		out = append(out, '.')
	}
	for place := range places {
		out = append(out, d.at(point+place))
	}
	if trims && r.precise && places == 0 {
		out = append(out, '0')
	}
	if scientific {
		out = appendExponent(append(out, 'E'|r.verb&0x20), d.point-1)
	}
	return out
}

func appendExponent(out []byte, exponent int) []byte {
	sign := byte('+')
	if exponent < 0 {
		sign, exponent = '-', -exponent
	}
	if out = append(out, sign); exponent < 10 {
		out = append(out, '0')
	}
	return strconv.AppendInt(out, int64(exponent), 10)
}

// AppendSQLiteReal appends the text that SQLite gives a real.
func AppendSQLiteReal(out []byte, f float64) []byte {
	if f < 0 {
		out = append(out, '-')
	}
	if !isFinite(f) {
		return append(out, "Inf"...)
	}
	d := realAsText.digitsOf(f)
	return realAsText.append(out, &d)
}
