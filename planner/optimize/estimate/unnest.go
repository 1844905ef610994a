package estimate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/planner/logical"
)

// typicalElements is the length of a list or a series of which nothing is known.
const typicalElements = 4

// unnested repeats each row for its longest sequence. The input's columns gain no values by that.
func unnested(input *Relation, n *logical.Unnest) *Relation {
	longest := 1.0
	for _, sequence := range n.Sequences {
		longest = max(longest, lengthOf(input, sequence))
	}
	r := opaque(input.Rows*longest, n.Added())
	ordinality := &r.Columns[len(r.Columns)-1]
	ordinality.Distinct, ordinality.Domain = min(longest, r.Rows), longest
	r.Columns, r.Restricted = slices.Concat(input.Columns, r.Columns), input.Restricted
	return r
}

func lengthOf(input *Relation, sequence expr.Sequence) float64 {
	if sequence.Kind != expr.SequenceLists {
		return lengthOfSeries(input, sequence.Args)
	}
	switch list := sequence.Args[0]; {
	case list.Op == expr.OpConst:
		return float64(nested.Count(list.Value.Str))
	case list.Op == expr.OpCall && list.Func.Nested == function.MakesList:
		return float64(len(list.Args))
	}
	return typicalElements
}

// lengthOfSeries takes the middle of the range of each of the start, the end and the step.
func lengthOfSeries(input *Relation, args []*expr.Expr) float64 {
	var middle [3]float64
	for i, arg := range args {
		c := computed(input, arg)
		known := c.Ranged
		if middle[i] = (c.Low + c.High) / 2; arg.Op == expr.OpConst {
			middle[i], known = Number(arg.Value)
		}
		if !known || !arg.Type.IsNumeric() {
			return typicalElements
		}
	}
	if middle[2] == 0 {
		return typicalElements
	}
	return (middle[1]-middle[0])/middle[2] + 1
}
