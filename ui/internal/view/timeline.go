package view

import (
	"math"
	"sort"

	"github.com/daftui/daftui/stages/record"
)

// memoryCurve is the most memory in use in each of n equal stretches of time; NaN where it is not known.
func memoryCurve(run *record.Run, from, to float64, n int) []float64 {
	points := run.Timeline.Points
	values := make([]float64, n)
	for x := range values {
		start, end := from+(to-from)*float64(x)/float64(n), from+(to-from)*float64(x+1)/float64(n)
		values[x] = math.NaN()
		// A point holds the peak since the point before, so the first one past the end counts too.
		for i := sort.Search(len(points), func(i int) bool { return points[i].Seconds > start }); i < len(points); i++ {
			if bytes := points[i].MemoryBytes; bytes != nil && !(values[x] >= float64(*bytes)) {
				values[x] = float64(*bytes)
			}
			if points[i].Seconds >= end {
				break
			}
		}
	}
	return values
}
