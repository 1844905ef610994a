//go:build !amd64

package column

func spreadNumbers[T uint32 | int64 | float64](s *spreading, values []T, first int, null T) {
	spreadDownTo(s, values, first, null)
}

func widenInt32(to []int64, from []int32) { widen(to, from) }
