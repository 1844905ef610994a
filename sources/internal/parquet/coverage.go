package parquet

// How much of a column's values does one chunk hold?
//
// A chunk in which each value repeats often seems to have seen them all. But a column may be clustered, as the lines
// of one order or the events of one visit are, and then every chunk has other values. The bounds tell the two apart.
// A chunk that holds a share of all values also holds the greatest of them with about that chance. So the share of
// chunks that agree on a bound is the share of the values that a chunk covers.

import "github.com/daftui/daftui/internal/types"

// coverage counts the values of the chunks that have each least and each greatest value.
type coverage struct {
	byBound [2]map[types.Value]float64
	// commonest is the largest count for each end. The extreme bound would not do, as it may be one stray value.
	commonest [2]float64
	values    float64
}

func (c *coverage) add(low, high types.Value, values float64) {
	for end, bound := range [2]types.Value{low, high} {
		if c.byBound[end] == nil {
			c.byBound[end] = map[types.Value]float64{}
		}
		c.byBound[end][bound] += values
		c.commonest[end] = max(c.commonest[end], c.byBound[end][bound])
	}
	c.values += values
}

// share takes the end on which fewer chunks agree, because the other may be one frequent value.
func (c *coverage) share() float64 {
	if c.values == 0 {
		return 1
	}
	return min(c.commonest[0], c.commonest[1]) / c.values
}
