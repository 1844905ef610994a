package optimize

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
)

// expandDistinct turns a DISTINCT aggregate into two plain groupings, which run in parallel and can spill.
//
//	Aggregate count(DISTINCT x) by k     →     Aggregate count(x) by k
//	                                             Aggregate distinct k, x
//
// After grouping by the keys and the argument, each value appears once in each group. If that
// grouping also counts its rows, the value with the highest count is the mode. A FILTER becomes
// part of the argument, which is NULL where the filter fails. Calls with different arguments each
// get a first grouping of their own: see groupApart.
var expandDistinct = Rule{
	Name:        "expand_distinct",
	Description: "Compute a DISTINCT aggregate, or a mode, by grouping twice: first by its argument too.",
	Required:    true,
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		n, ok := node.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(n.Calls, groupsFirst) {
			return node
		}
		calls := slices.Clone(n.Calls)
		for i := range calls {
			call := &calls[i]
			// DISTINCT makes no difference to a call such as min.
			if call.Distinct = call.Distinct && !decomposable(*call); !groupsFirst(*call) {
				continue
			}
			call.Args = mapSlice(call.Args, func(arg *expr.Expr) *expr.Expr { return onlyWhere(call.Filter, arg) })
			call.Filter = nil
		}
		plain, argumentSets := withCalls(n, calls), argumentSetsOf(calls)
		combinable := func(call expr.Aggregate) bool { return groupsFirst(call) || decomposable(call) }
		switch {
		case len(argumentSets) == 0:
			return plain
		case len(argumentSets) == 1 && all(calls, combinable):
			return o.groupTwice(plain, argumentSets[0])
		}
		return o.groupApart(plain)
	}),
}

func groupsFirst(call expr.Aggregate) bool { return call.Distinct || isMode(call) }

func isMode(call expr.Aggregate) bool { return call.Traits().Holistic == function.HolisticMode }

var countOfRows = expr.Aggregate{Func: "count", Output: expr.Column{Name: "count", Type: types.BigInt}}

// mode picks the value that has the highest count, and of several the least.
func (s *twoLevels) mode(output expr.Column, value, count *expr.Expr) {
	args := []*expr.Expr{value, count, value, expr.Const(types.TextValue("DESC, ASC"))}
	argTypes := mapSlice(args, func(arg *expr.Expr) types.Type { return arg.Type })
	ranked := function.Ranked(argTypes, []function.Direction{{Descending: true}, {}})
	best := s.ids.Column("most frequent", ranked.Result)
	s.calls = append(s.calls, expr.Aggregate{
		Func: "min", Args: []*expr.Expr{expr.Call(ranked, args...)}, Output: best,
		Filter: expr.Test(expr.OpNot, expr.Test(expr.OpIsNull, value)),
	})
	s.compute(output, expr.Call(function.Unranked(value.Type), expr.Ref(best)))
}

// onlyWhere is value where condition is true, and else NULL, which aggregates skip.
func onlyWhere(condition, value *expr.Expr) *expr.Expr {
	if condition == nil {
		return value
	}
	return &expr.Expr{Op: expr.OpCase, Type: value.Type, Args: []*expr.Expr{condition, value, null(value.Type)}}
}

func argumentSetsOf(calls []expr.Aggregate) (sets [][]*expr.Expr) {
	for _, call := range calls {
		if groupsFirst(call) && setOf(sets, call.Args) < 0 {
			sets = append(sets, call.Args)
		}
	}
	return sets
}

func setOf(sets [][]*expr.Expr, args []*expr.Expr) int {
	return slices.IndexFunc(sets, func(set []*expr.Expr) bool {
		return slices.EqualFunc(set, args, expr.Equal)
	})
}

// groupTwice serves DISTINCT calls that share their arguments, beside calls that can be combined.
func (o *Optimizer) groupTwice(n *logical.Aggregate, args []*expr.Expr) logical.Node {
	first := &logical.Aggregate{Input: n.Input, Keys: slices.Clone(n.Keys), Origin: n.Origin}
	args = o.addKeys(first, args)
	levels := twoLevels{ids: o.plan.IDs, from: n.Origin}
	for _, call := range n.Calls {
		switch {
		case isMode(call):
			levels.mode(call.Output, args[0], levels.part(countOfRows))
		case call.Distinct:
			levels.calls = append(levels.calls, expr.Aggregate{Func: call.Func, Args: args, Output: call.Output})
		default:
			levels.split(call)
		}
	}
	first.Calls = levels.parts
	return levels.over(first, n.Keys)
}

// addKeys makes a new grouping group by some values too, and gives the columns that hold them.
func (o *Optimizer) addKeys(groups *logical.Aggregate, values []*expr.Expr) []*expr.Expr {
	return mapSlice(values, func(value *expr.Expr) *expr.Expr {
		if value.Op != expr.OpColumn {
			column := o.plan.IDs.Column(value.String(), value.Type)
			groups.Input = extend(groups.Input, []expr.Column{column}, []*expr.Expr{value.From(groups.Origin)})
			value = expr.Ref(column)
		}
		if expr.Position(groups.Keys, value.Column) < 0 {
			groups.Keys = append(groups.Keys, logical.ReferredColumn(value))
		}
		return value
	})
}

// groupApart serves any calls, from one copy of the input that several groupings read.
func (o *Optimizer) groupApart(n *logical.Aggregate) logical.Node {
	with := &logical.With{ID: o.plan.IDs.Shared(), Name: "rows to group", Definition: n.Input, Origin: n.Origin}
	with.Body = o.groupShared(with, n, n.Keys)
	return o.inline(with)
}

// mostBranches bounds the inputs of one union, which pads each to the columns of all.
const mostBranches = 16

// groupShared computes an aggregate from the shared rows, with its keys in the given columns. The rows are grouped once
// for each set of DISTINCT arguments, and once for the other calls. In the union of these, each has columns of its own,
// which are NULL in the others' rows.
func (o *Optimizer) groupShared(with *logical.With, n *logical.Aggregate, keys []expr.Column) logical.Node {
	argumentSets := argumentSetsOf(n.Calls)
	if len(argumentSets) > mostBranches {
		return o.groupInParts(with, n, keys)
	}
	read, union := logical.NeededBelow(n, nil).Keep(n.Input.Columns()), o.newPaddedUnion(n)
	// branch adds a grouping, and gives the union's columns for values and then for calls.
	branch := func(from origin.ID, values []*expr.Expr, calls []expr.Aggregate) []expr.Column {
		ref := &logical.SharedRef{ID: with.ID, Name: with.Name, Sources: expr.IDs(read), Output: o.renewed(read)}
		ref.Origin = o.plan.IDs.Origins.Copy(from)
		own := (&logical.Project{Output: read, Exprs: expr.Refs(ref.Output)}).Definitions()
		restate := func(e *expr.Expr) *expr.Expr { return e.Substitute(own) }
		ownKeys := mapSlice(expr.Refs(n.Keys), restate)
		groups := &logical.Aggregate{Input: ref, Keys: mapSlice(ownKeys, logical.ReferredColumn), Origin: from}
		values = o.addKeys(groups, mapSlice(values, restate))
		for _, call := range calls {
			call.Args, call.Filter = mapSlice(call.Args, restate), restate(call.Filter)
			call.Output = o.plan.IDs.Column(call.Output.Name, call.Output.Type)
			groups.Calls, values = append(groups.Calls, call), append(values, expr.Ref(call.Output))
		}
		return union.add(groups, ownKeys, values)
	}
	arguments := mapSlice(argumentSets, func(set []*expr.Expr) []expr.Column {
		served := slices.DeleteFunc(slices.Clone(n.Calls), func(call expr.Aggregate) bool {
			return !groupsFirst(call) || !slices.EqualFunc(call.Args, set, expr.Equal)
		})
		if slices.ContainsFunc(served, isMode) {
			return branch(o.originOfCalls(n, served), set, []expr.Aggregate{countOfRows})
		}
		return branch(o.originOfCalls(n, served), set, nil)
	})
	levels := union.above(keys)
	var plain []expr.Aggregate
	for _, call := range n.Calls {
		if !groupsFirst(call) {
			plain = append(plain, call)
			continue
		}
		if given := expr.Refs(arguments[setOf(argumentSets, call.Args)]); isMode(call) {
			levels.mode(call.Output, given[0], given[1])
		} else {
			args := given[:len(call.Args)]
			levels.calls = append(levels.calls, expr.Aggregate{Func: call.Func, Args: args, Output: call.Output})
		}
	}
	if len(plain) > 0 {
		levels.pick(plain, branch(o.originOfCalls(n, plain), nil, plain))
	}
	return levels.over(union.finish(), union.keys)
}

// groupInParts computes each part of the calls by itself. Every part has all the groups, so a union and one more
// grouping put their results side by side.
func (o *Optimizer) groupInParts(with *logical.With, n *logical.Aggregate, keys []expr.Column) logical.Node {
	union := o.newPaddedUnion(n)
	levels := union.above(keys)
	for calls := range slices.Chunk(n.Calls, max((len(n.Calls)+mostBranches-1)/mostBranches, mostBranches)) {
		part, ownKeys := slices.Clone(calls), o.renewed(n.Keys)
		for i := range part {
			part[i].Output = o.plan.IDs.Column(part[i].Output.Name, part[i].Output.Type)
		}
		results := mapSlice(part, func(call expr.Aggregate) *expr.Expr { return expr.Ref(call.Output) })
		groups := withCalls(n, part)
		groups.Origin = o.originOfCalls(n, part)
		levels.pick(calls, union.add(o.groupShared(with, groups, ownKeys), expr.Refs(ownKeys), results))
	}
	return levels.over(union.finish(), union.keys)
}

// originOfCalls is where the query spells some of an aggregate's calls, so that their cost goes to their own lines.
func (o *Optimizer) originOfCalls(n *logical.Aggregate, calls []expr.Aggregate) origin.ID {
	ids := mapSlice(calls, func(call expr.Aggregate) origin.ID { return call.Origin })
	if slices.Contains(ids, 0) {
		return n.Origin
	}
	return o.plan.IDs.Origins.Merge(ids...)
}

// pick gives each call the result that one row of its group holds.
func (s *twoLevels) pick(calls []expr.Aggregate, results []expr.Column) {
	for i, result := range results {
		args := []*expr.Expr{expr.Ref(result)}
		s.calls = append(s.calls, expr.Aggregate{Func: "any_value", Args: args, Output: calls[i].Output})
	}
}

// paddedUnion is a union whose inputs share the keys, and have their other columns to themselves.
type paddedUnion struct {
	*Optimizer
	union *logical.Union
	keys  []expr.Column
	given []map[expr.ColumnID]*expr.Expr
}

func (o *Optimizer) newPaddedUnion(n *logical.Aggregate) *paddedUnion {
	keys := o.renewed(n.Keys)
	return &paddedUnion{Optimizer: o, union: &logical.Union{Output: slices.Clone(keys), Origin: n.Origin}, keys: keys}
}

// add gives the union's columns for the values.
func (u *paddedUnion) add(input logical.Node, keys, values []*expr.Expr) []expr.Column {
	added := u.renewed(mapSlice(values, logical.ReferredColumn))
	u.union.Inputs, u.union.Output = append(u.union.Inputs, input), append(u.union.Output, added...)
	filled := &logical.Project{Output: slices.Concat(u.keys, added), Exprs: slices.Concat(keys, values)}
	u.given = append(u.given, filled.Definitions())
	return added
}

// above starts the grouping of the union, which gives its keys in the given columns.
func (u *paddedUnion) above(keys []expr.Column) *twoLevels {
	return &twoLevels{ids: u.plan.IDs, from: u.union.Origin, columns: slices.Clone(keys), exprs: expr.Refs(u.keys)}
}

func (u *paddedUnion) finish() logical.Node {
	union := u.union
	for i, input := range union.Inputs {
		padded := &logical.Project{Input: input, Output: u.renewed(union.Output), Origin: logical.OriginOf(input)}
		for _, column := range union.Output {
			padded.Exprs = append(padded.Exprs, cmp.Or(u.given[i][column.ID], null(column.Type)))
		}
		union.Inputs[i], union.Sources = padded, append(union.Sources, expr.IDs(padded.Output))
	}
	return union
}

// renewed gives new columns of the same names and types.
func (o *Optimizer) renewed(columns []expr.Column) []expr.Column {
	return mapSlice(columns, func(c expr.Column) expr.Column { return o.plan.IDs.Column(c.Name, c.Type) })
}
