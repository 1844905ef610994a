package tpch

const (
	modulus    = 1<<31 - 1
	multiplier = 16807
)

// stream is the random sequence of one column. It sets aside a fixed number of
// draws for each unit of work, so any unit can be made without those before it.
type stream struct {
	x, nextUnit, stride uint64
}

// newStream returns a stream whose first call of begin starts the given unit, counted from 1.
func newStream(seed uint64, drawsPerUnit, unit int64) stream {
	stride := power(multiplier, drawsPerUnit)
	return stream{nextUnit: seed * power(stride, unit-1) % modulus, stride: stride}
}

func power(base uint64, exponent int64) uint64 {
	result := uint64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			result = result * base % modulus
		}
		base = base * base % modulus
	}
	return result
}

// begin moves each stream to the start of its next unit.
func begin(streams ...*stream) {
	for _, s := range streams {
		s.x = s.nextUnit
		s.nextUnit = s.nextUnit * s.stride % modulus
	}
}

func (s *stream) fraction() float64 {
	s.x = s.x * multiplier % modulus
	return float64(int64(s.x)) / modulus
}

// draw gives a number from low to high inclusive, rounding exactly as dbgen does.
func (s *stream) draw(low, high int64) int64 {
	return low + int64(s.fraction()*float64(high-low+1))
}

// pick gives a position in list.
func (s *stream) pick(list []string) int64 {
	return s.draw(0, int64(len(list)-1))
}
