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

func fits(final, initial *Node) bool {
	final, _ = final.core()
	initial, _ = initial.core()
	if final.isEmpty() || final.is(reusedExchange) {
		return true
	}
	alike := final.Name == initial.Name || len(final.Children) == 0 || final.isJoin() && initial.isJoin() ||
		strings.HasSuffix(final.Name, "Aggregate") && strings.HasSuffix(initial.Name, "Aggregate")
	return alike && slices.EqualFunc(final.Children, initial.Children, fits)
}

// Align pairs the operators of a final plan with those of the plan as first
// made. It pairs none, and returns false, if their shapes differ too much to be sure.
func Align(final, initial *Node) bool {
	if !fits(final, initial) {
		return false
	}
	pair(final, initial)
	return true
}

func pair(final, initial *Node) {
	final, finalAbove := final.core()
	initial, initialAbove := initial.core()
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
		pair(child, initial.Children[i])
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
				n.Children[i] = adopt(child.planned, kind)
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
