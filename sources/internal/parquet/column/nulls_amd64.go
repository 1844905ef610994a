package column

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// For each byte of validity bits, narrowLanes says which of eight 32-bit values each row takes, or -1 for a NULL.
// wideLanes is the same for four bits and the halves of four 64-bit values.
var narrowLanes, wideLanes = func() (narrow [256][8]int8, wide [16][8]int8) {
	for mask := range narrow {
		next := int8(0)
		for row := range 8 {
			if narrow[mask][row] = -1; mask>>row&1 != 0 {
				narrow[mask][row], next = next, next+1
			}
		}
	}
	for mask := range wide {
		for row, value := range narrow[mask][:4] {
			wide[mask][2*row], wide[mask][2*row+1] = 2*value, 2*value+1
		}
	}
	return narrow, wide
}()

//go:noescape
func spread32AVX2(values unsafe.Pointer, valid *uint64, first, end, from int, null uint32, lanes *[8]int8) (left int)

//go:noescape
func spread64AVX2(values unsafe.Pointer, valid *uint64, first, end, from int, lanes *[8]int8) (left int)

//go:noescape
func widenAVX2(to *int64, from *int32, n int)

// spreadNumbers is spreadDownTo, eight rows at a time. A null of 64 bits must be zero.
func spreadNumbers[T uint32 | int64 | float64](s *spreading, values []T, first int, null T) {
	if low, high := (first+7)&^7, s.end&^7; low < high && cpu.X86.HasAVX2 {
		if spreadDownTo(s, values, high, null); s.from == s.end {
			return
		}
		start, valid := unsafe.Pointer(&values[:high][0]), &s.valid[:(high+63)>>6][0]
		if unsafe.Sizeof(null) == 4 {
			s.from = spread32AVX2(start, valid, low, high, s.from, uint32(null), &narrowLanes[0])
		} else {
			s.from = spread64AVX2(start, valid, low, high, s.from, &wideLanes[0])
		}
		s.end = low
	}
	spreadDownTo(s, values, first, null)
}

func widenInt32(to []int64, from []int32) {
	if done := len(from) &^ 7; done > 0 && cpu.X86.HasAVX2 {
		widenAVX2(&to[:done][0], &from[0], done)
		to, from = to[done:], from[done:]
	}
	widen(to, from)
}
