package prune

import (
	"testing"

	"github.com/daftui/daftui/internal/types"
)

func TestDrifts(t *testing.T) {
	for name, c := range map[string]struct {
		parts  int64
		bounds func(part int64) (low, high int64)
		want   bool
	}{
		"sorted":            {10, func(p int64) (int64, int64) { return 10 * p, 10*p + 9 }, true},
		"beside a hot key":  {10, func(p int64) (int64, int64) { return -1, 10*p + 9 }, true},
		"beside a stand-in": {10, func(p int64) (int64, int64) { return 10 * p, 9999 }, true},
		"too few to tell":   {3, func(p int64) (int64, int64) { return -1, 10*p + 9 }, false},
		"drawn evenly":      {10, func(p int64) (int64, int64) { return p % 3, 100 - p%2 }, false},
	} {
		var u Union
		for part := range c.parts {
			low, high := c.bounds(part)
			u.Add(Range{MayBeValue: true, Bounded: true, Low: types.IntValue(low), High: types.IntValue(high)})
		}
		if u.Drifts() != c.want {
			t.Errorf("%s: Drifts is %v", name, !c.want)
		}
	}
}
