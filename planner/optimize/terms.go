package optimize

import (
	"hash/maphash"
	"slices"

	"github.com/daftui/daftui/internal/expr"
)

// termSet is a list of conditions without repeats. Generated SQL can have thousands, so it finds one by its hash.
type termSet struct {
	list   []*expr.Expr
	byHash map[uint64][]*expr.Expr
}

func newTermSet(terms ...*expr.Expr) *termSet {
	s := &termSet{byHash: make(map[uint64][]*expr.Expr, len(terms))}
	for _, term := range terms {
		s.add(term)
	}
	return s
}

// add appends a term, unless the set has an equal one.
func (s *termSet) add(term *expr.Expr) {
	if hash := hashOf(term); !s.hasHashed(term, hash) {
		s.list, s.byHash[hash] = append(s.list, term), append(s.byHash[hash], term)
	}
}

func (s *termSet) has(term *expr.Expr) bool { return s.hasHashed(term, hashOf(term)) }

func (s *termSet) hasHashed(term *expr.Expr, hash uint64) bool {
	return slices.ContainsFunc(s.byHash[hash], func(other *expr.Expr) bool { return expr.Equal(other, term) })
}

// implies reports whether the set has a term, perhaps with the sides of an equality swapped.
func (s *termSet) implies(term *expr.Expr) bool {
	return s.has(term) || term.Op == expr.OpEq && s.has(expr.Test(expr.OpEq, term.Args[1], term.Args[0]))
}

var hashSeed = maphash.MakeSeed()

// hashOf is the same for expressions that are equal.
func hashOf(e *expr.Expr) uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	e.Walk(func(node *expr.Expr) {
		maphash.WriteComparable(&hash, [2]int32{int32(node.Op), int32(node.Column)})
		if node.Op == expr.OpConst {
			maphash.WriteComparable(&hash, node.Value)
		} else if len(node.List) > 0 {
			maphash.WriteComparable(&hash, node.List[0])
		}
	})
	return hash.Sum64()
}
