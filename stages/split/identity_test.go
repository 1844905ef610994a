package split

import (
	"testing"

	"github.com/daftui/daftui/planner/logical"
)

func TestAJoinIsIdentifiedByItsRelations(t *testing.T) {
	a, b, c, d := &logical.Scan{Origin: 1}, &logical.Scan{Origin: 2}, &logical.Scan{Origin: 3}, &logical.Scan{Origin: 4}
	join := func(left, right logical.Node) logical.Node { return &logical.Join{Left: left, Right: right} }
	s := New(nil, nil, Options{})
	for name, test := range map[string]struct {
		x, y logical.Node
		same bool
	}{
		"swapped sides":     {join(a, b), join(b, a), true},
		"another order":     {join(join(a, b), c), join(a, join(c, b)), true},
		"a finished input":  {join(join(a, b), c), join(&logical.Finished{Replaces: join(a, b)}, c), true},
		"a copied scan":     {a, new(*a), true},
		"another relation":  {join(a, b), join(a, c), false},
		"ids with one sum":  {join(a, d), join(b, c), false},
		"a filter above it": {join(a, b), &logical.Filter{Input: join(a, b)}, false},
	} {
		if got := s.Identify(test.x) == s.Identify(test.y); got != test.same {
			t.Errorf("%s: same is %t", name, got)
		}
	}
}
