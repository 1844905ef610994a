package estimate

import (
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// typicalRounds is how much larger than its anchor a recursive query is taken to be.
const typicalRounds = 10

func (e *Estimator) derive(node logical.Node) *Relation {
	switch n := node.(type) {
	case *logical.Scan:
		r := filtered(e.unfiltered(n), n.Filters)
		return &Relation{Rows: r.Rows, Columns: r.Columns[:n.Output], Restricted: r.Restricted}
	case *logical.Values:
		r := opaque(float64(len(n.Rows)), n.Output)
		r.Restricted = true
		return r
	case *logical.Filter:
		return filtered(e.Of(n.Input), n.Predicate.Conjuncts())
	case *logical.Project:
		return projected(e.Of(n.Input), n.Exprs, n.Output)
	case *logical.Join:
		return e.joined(n)
	case *logical.Aggregate:
		return grouped(e.Of(n.Input), n)
	case *logical.Expand:
		parts := make([]*Relation, len(n.Rows))
		for i, row := range n.Rows {
			parts[i] = projected(e.Of(n.Input), row, n.Output)
		}
		return concatenated(parts, n.Output)
	case *logical.Unnest:
		return unnested(e.Of(n.Input), n)
	case *logical.Window:
		input := e.Of(n.Input)
		added := opaque(input.Rows, n.Columns()[len(n.Input.Columns()):])
		return &Relation{
			Rows: input.Rows, Columns: slices.Concat(input.Columns, added.Columns), Restricted: input.Restricted,
		}
	case *logical.Sort:
		return e.Of(n.Input)
	case *logical.Limit:
		return limited(e.Of(n.Input), n)
	case *logical.Union:
		parts := make([]*Relation, len(n.Inputs))
		for i, input := range n.Inputs {
			parts[i] = e.Of(input).Renamed(n.Sources[i], n.Output)
		}
		return concatenated(parts, n.Output)
	case *logical.With:
		return e.Of(n.Body)
	case *logical.SharedRef:
		if loop, recursive := e.shared[n.ID].(*logical.Recursive); recursive && loop.ID == n.ID {
			return opaque(e.Of(loop.Anchor).Rows, n.Output)
		}
		return e.Of(e.shared[n.ID]).Renamed(n.Sources, n.Output)
	case *logical.Recursive:
		r := opaque(typicalRounds*e.Of(n.Anchor).Rows, n.Output)
		r.Restricted = true
		return r
	}
	return opaque(1, node.Columns())
}

// opaque is a relation of which only the size is known.
func opaque(rows float64, columns []expr.Column) *Relation {
	r := &Relation{Rows: clampRows(rows), Columns: make([]Column, len(columns))}
	for i, column := range columns {
		r.Columns[i] = Column{ID: column.ID, Distinct: r.Rows, Domain: r.Rows, Width: widthOf(column.Type)}
	}
	return r
}

func limited(input *Relation, n *logical.Limit) *Relation {
	rows := input.Rows - float64(n.Offset)
	if n.Count != logical.NoLimit {
		rows = min(rows, float64(n.Count))
	}
	r := input.Resized(rows)
	r.Restricted = true
	return r
}

func concatenated(parts []*Relation, output []expr.Column) *Relation {
	r := &Relation{Columns: make([]Column, len(output))}
	for _, part := range parts {
		r.Rows += part.Rows
		r.Restricted = r.Restricted || part.Restricted
	}
	r.Rows = clampRows(r.Rows)
	for i, column := range output {
		c := Column{ID: column.ID, Known: true, Dense: true, Ranged: true, Low: math.Inf(1), High: math.Inf(-1)}
		for _, part := range parts {
			from := &part.Columns[i]
			c.Dense, c.Ranged = c.Dense && from.Dense, c.Ranged && from.Ranged
			c.Low, c.High = min(c.Low, from.Low), max(c.High, from.High)
			c.Distinct += from.Distinct
			c.Domain = max(c.Domain, from.Domain)
			c.Width = max(c.Width, from.Width)
			c.Known = c.Known && from.Known
			c.NullFraction += from.NullFraction * part.Rows / r.Rows
		}
		c.Domain = max(c.Domain, float64(len(parts)))
		c.Distinct = min(c.Distinct, c.Domain)
		r.Columns[i] = c
	}
	return r
}

func projected(input *Relation, exprs []*expr.Expr, output []expr.Column) *Relation {
	r := &Relation{Rows: input.Rows, Columns: make([]Column, len(output)), Restricted: input.Restricted}
	for i, e := range exprs {
		r.Columns[i] = computed(input, e)
		r.Columns[i].ID = output[i].ID
	}
	return r
}

// computed estimates the values of an expression.
func computed(input *Relation, e *expr.Expr) Column {
	c := Column{Distinct: 1, Domain: 1, Width: widthOf(e.Type)}
	few := func(values float64) Column {
		c.Domain, c.Distinct, c.Known = values, min(values, input.Rows), true
		return c
	}
	switch {
	case e.Op == expr.OpColumn:
		return input.Column(e.Column)
	case e.Op == expr.OpConst:
		c.NullFraction = float64(types.BoolToInt(e.Value.Null))
		return c
	case e.Type.Kind == types.KindBoolean:
		return few(2)
	case e.Op == expr.OpCast && e.Type.IsNumeric() && e.Args[0].Type.IsNumeric():
		from := computed(input, e.Args[0])
		from.Width, from.Hot, from.HotShare = c.Width, nil, 0
		from.Dense = from.Dense && e.Type.IsInteger()
		return from
	case e.Op == expr.OpCall && e.Func.Recodes:
		from := computed(input, e.Args[0])
		from.Width, from.Text, from.Ranged, from.Dense = c.Width, nil, false, e.Type.IsInteger()
		return from
	case e.Op == expr.OpCase:
		c.Distinct, c.Domain, c.Known = 0, 0, true
		for i, arg := range e.Args {
			if i%2 == 1 || i == len(e.Args)-1 {
				branch := computed(input, arg)
				c.Distinct, c.Domain = c.Distinct+branch.Distinct, c.Domain+branch.Domain
				c.Known = c.Known && (branch.Known || arg.Op == expr.OpConst)
			}
		}
		c.Distinct = min(c.Distinct, input.Rows)
		return c
	case e.Op == expr.OpCall && e.Func.Growth == function.GrowthRemainder &&
		e.Args[1].Op == expr.OpConst && e.Type.IsInteger():
		return few(max(1, min(math.Abs(float64(e.Args[1].Value.I64)), computed(input, e.Args[0]).Domain)))
	case e.Op == expr.OpCall && e.Func.DistinctValues > 0:
		return few(float64(e.Func.DistinctValues))
	case e.Op == expr.OpCall && e.Func.DaysPerValue > 0:
		last := e.Args[len(e.Args)-1]
		if date := computed(input, last); date.Ranged && last.Type.Kind == types.KindDate {
			return few(math.Ceil((date.High - date.Low + 1) / float64(e.Func.DaysPerValue)))
		}
	}
	for _, id := range e.Columns() {
		from := input.Column(id)
		c.Distinct, c.Domain = c.Distinct*from.Distinct, c.Domain*from.Domain
		c.NullFraction = max(c.NullFraction, from.NullFraction)
	}
	c.Distinct = min(c.Distinct, input.Rows)
	c.Domain = max(c.Distinct, min(c.Domain, input.Rows))
	c.Low, c.High, c.Ranged = arithmeticRange(input, e)
	return c
}

// Groups is the number of distinct combinations of keys in a relation.
func Groups(input *Relation, keys []expr.Column) float64 {
	var counts []float64
	bySource := map[Source][]float64{}
	for _, key := range keys {
		if c := input.Column(key.ID); c.Source.Rows > 0 {
			bySource[c.Source] = append(bySource[c.Source], c.Distinct)
		} else {
			counts = append(counts, c.Distinct)
		}
	}
	for source, own := range bySource {
		counts = append(counts, combinations(own, source.Rows))
	}
	return clampRows(combinations(counts, input.Rows))
}

// combinations is how many combinations occur in so many rows, of columns with so many values each.
func combinations(counts []float64, rows float64) float64 {
	slices.Sort(counts)
	slices.Reverse(counts)
	// Columns with many values tend to depend on each other, as a name does on an id.
	const independentBelow = 100
	groups := 1.0
	for i, count := range counts {
		if i > 0 && count > independentBelow {
			count = max(independentBelow, math.Sqrt(count))
		}
		groups = min(groups*count, rows)
	}
	return groups
}

func grouped(input *Relation, n *logical.Aggregate) *Relation {
	r := opaque(Groups(input, n.Keys), n.Columns())
	r.Restricted = input.Restricted
	for i, key := range n.Keys {
		c := input.Column(key.ID)
		c.Distinct, c.Hot, c.HotShare, c.Sorted = min(c.Distinct, r.Rows), nil, 0, false
		r.Columns[i] = c
	}
	for i, call := range n.Calls {
		if call.Traits().Counts() && len(n.Keys) > 0 {
			c := &r.Columns[len(n.Keys)+i]
			c.Distinct = min(r.Rows, 4*input.Rows/r.Rows)
			c.Domain = c.Distinct
		}
	}
	return r
}
