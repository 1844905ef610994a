package plan

import (
	"slices"
	"strings"
)

// Adaptive execution never reorders joins or swaps their children. It changes
// a join's strategy, replaces what is empty, and adds or drops the operators
// that isIncidental lists. So the two plans pair up on all the others.

func (n *Node) isIncidental() bool {
	return len(n.Children) == 1 && n.is(shuffleExchange, broadcastExchange, shuffleRead, "Sort", "Project",
		"TakeOrderedAndProject", "CollectLimit", "GlobalLimit", "LocalLimit")
}

// core gives the first operator at or below n that is not incidental, and those above it.
func (n *Node) core() (core *Node, above []*Node) {
	for ; n.isIncidental(); n = n.Children[0] {
		above = append(above, n)
	}
	return n, above
}

// aligner remembers, for two core operators, the one at or below the initial
// one that the final one was planned as, or nil if there is not exactly one.
type aligner map[[2]*Node]*Node

func (a aligner) counterpart(final, initial *Node) *Node {
	final, _ = final.core()
	initial, _ = initial.core()
	if final.isEmpty() || final.is(reusedExchange) {
		return initial
	}
	key := [2]*Node{final, initial}
	if found, known := a[key]; known {
		return found
	}
	var candidates []*Node
	alike := final.Name == initial.Name || len(final.Children) == 0 || final.isJoin() && initial.isJoin() ||
		strings.HasSuffix(final.Name, "Aggregate") && strings.HasSuffix(initial.Name, "Aggregate")
	paired := func(f, i *Node) bool { return a.counterpart(f, i) != nil }
	if alike && slices.EqualFunc(final.Children, initial.Children, paired) {
		candidates = append(candidates, initial)
	}
	for _, side := range initial.keptSides() {
		if found := a.counterpart(final, side); found != nil {
			candidates = append(candidates, found)
		}
	}
	if a[key] = nil; len(candidates) == 1 {
		a[key] = candidates[0]
	}
	return a[key]
}

// keptSides gives the children that can take a join's place once the other side's size is known.
func (n *Node) keptSides() []*Node {
	has := func(kind string) bool { return n.isJoin() && strings.Contains(n.Text, kind) }
	switch {
	case has("LeftAnti") || has("LeftSemi") || has("LeftOuter"):
		return n.Children[:1]
	case has("RightOuter"):
		return n.Children[1:]
	case has("FullOuter"):
		return n.Children
	}
	return nil
}

// Align pairs the operators of a final plan with those of the plan as first
// made. It pairs none, and returns false, if their shapes differ too much to be sure.
func Align(final, initial *Node) bool {
	a := aligner{}
	if a.counterpart(final, initial) == nil {
		return false
	}
	a.pair(final, initial)
	return true
}

func (a aligner) pair(final, initial *Node) {
	target := a.counterpart(final, initial)
	final, finalAbove := final.core()
	initial, initialAbove := initial.core()
	for initial != target {
		final.droppedJoin = initial
		sides := initial.keptSides()
		var above []*Node
		initial, above = sides[slices.IndexFunc(sides, func(side *Node) bool { return side.contains(target) })].core()
		initialAbove = append(initialAbove, above...)
	}
	final.planned = initial
	if at := slices.IndexFunc(initialAbove, (*Node).IsExchange); final.is(reusedExchange) && at >= 0 {
		final.planned, initialAbove = initialAbove[at], initialAbove[:at]
	}
	for _, n := range slices.Backward(finalAbove) {
		for at, candidate := range slices.Backward(initialAbove) {
			if candidate.Name == n.Name {
				n.planned, initialAbove = candidate, initialAbove[:at]
				break
			}
		}
	}
	for i, child := range final.Children {
		a.pair(child, initial.Children[i])
	}
	for _, n := range append(finalAbove, final) {
		for _, sub := range n.Subqueries {
			if n.planned == nil {
				break
			}
			if at := slices.IndexFunc(n.planned.Subqueries, func(p *Node) bool { return p.Key == sub.Key }); at >= 0 {
				Align(sub, n.planned.Subqueries[at])
			}
		}
	}
}

// Complete gives an aligned plan from Spark Connect what its metrics leave out:
// each operator's text, the subqueries, and which exchange a reused one is.
func Complete(final *Node) {
	exchanges := map[string]*Node{}
	var nodes []*Node
	final.Walk(func(n *Node) { nodes = append(nodes, n) })
	for _, n := range nodes {
		if origin := n.plannedExchange(); n.IsExchange() && origin != nil {
			exchanges[n.Name+origin.signature()] = n
		}
	}
	// What Spark did not measure is shown as planned, but for exchanges that the rest of the plan ran.
	var adopt func(planned *Node, kind string) *Node
	adopt = func(planned *Node, kind string) *Node {
		if planned.IsExchange() {
			if measured := exchanges[kind+planned.signature()]; measured != nil {
				return measured
			}
		}
		n := &Node{Name: planned.Name, Text: planned.Text, Key: planned.Key}
		for _, child := range planned.Children {
			n.Children = append(n.Children, adopt(child, child.Name))
		}
		for _, sub := range planned.Subqueries {
			n.Subqueries = append(n.Subqueries, adopt(sub, sub.Name))
		}
		if n.IsExchange() {
			exchanges[n.Name+planned.signature()] = n
		}
		return n
	}
	for _, n := range nodes {
		for i, child := range n.Children {
			if child.is(reusedExchange) && child.planned != nil && child.planned.IsExchange() {
				kind := child.planned.Name
				if child.Key == broadcastExchange {
					kind = broadcastExchange
				}
				if n.Children[i] = nearlyTheSame(child.planned, kind, nodes); n.Children[i] == nil {
					n.Children[i] = adopt(child.planned, kind)
				}
			}
		}
		if n.planned == nil || n.is(reusedExchange) || n.isEmpty() && n.Name != n.planned.Name {
			continue
		}
		n.Text = n.planned.Text
		for _, sub := range n.planned.Subqueries {
			n.Subqueries = append(n.Subqueries, adopt(sub, sub.Name))
		}
	}
}

// plannedExchange gives the exchange that n was planned as. For a broadcast
// that was added later, that is the shuffle which it reads.
func (n *Node) plannedExchange() *Node {
	for ; n.isIncidental(); n = n.Children[0] {
		if n.planned != nil && n.IsExchange() {
			return n.planned
		}
	}
	return nil
}

// signature is the same for two plans that differ only in their ids.
func (n *Node) signature() string {
	known := namesIn(n)
	var text strings.Builder
	n.Walk(func(below *Node) { text.WriteString(known.tidy(below.Text) + "\n") })
	return text.String()
}

// nearlyTheSame gives the one exchange among nodes that was planned with the
// same words in any order, since to Spark "a OR b" is the same as "b OR a".
func nearlyTheSame(planned *Node, kind string, nodes []*Node) *Node {
	words := func(n *Node) []string {
		separates := func(c rune) bool { return strings.ContainsRune(" ,()[]\n", c) }
		return slices.Sorted(strings.FieldsFuncSeq(n.signature(), separates))
	}
	want := words(planned)
	var found []*Node
	for _, n := range nodes {
		if origin := n.plannedExchange(); n.is(kind) && origin != nil && slices.Equal(words(origin), want) {
			found = append(found, n)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
