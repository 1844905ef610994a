package bind

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

func isSetOperation(n *parse.Node) bool { return n.Child("larg") != nil }

func isUnion(n *parse.Node) bool { return n.Text("op") == "SETOP_UNION" }

// hasClauses reports whether a set operation has more than its two sides.
func hasClauses(n *parse.Node) bool {
	return n.Child("withClause") != nil || n.List("sortClause") != nil || n.Child("limitCount") != nil || n.Child("limitOffset") != nil
}

// unionBranches flattens the unions below one that keeps or drops duplicates.
func unionBranches(branches []*parse.Node, n *parse.Node, all bool) []*parse.Node {
	for _, side := range []*parse.Node{n.Child("larg"), n.Child("rarg")} {
		if isUnion(side) && !hasClauses(side) && (side.Flag("all") || !all) {
			branches = unionBranches(branches, side, all)
		} else {
			branches = append(branches, side)
		}
	}
	return branches
}

func (b *binder) setOperation(n *parse.Node, s *scope) relation {
	name, all := strings.TrimPrefix(n.Text("op"), "SETOP_"), n.Flag("all")
	branches := []*parse.Node{n.Child("larg"), n.Child("rarg")}
	if isUnion(n) {
		branches = unionBranches(nil, n, all)
	}
	inputs := mapped(branches, func(branch *parse.Node) relation { return b.query(branch, s) })
	common := b.commonTypes(name, branches, inputs)
	if b.err != nil {
		return noRelation()
	}
	inputs = mapped(inputs, func(r relation) relation { return b.convert(r, common) })
	var result relation
	switch name {
	case "UNION":
		result = b.unionAll(inputs)
	case "INTERSECT":
		result = b.matchRows(logical.Semi, inputs[0], inputs[1], all)
	default:
		result = b.matchRows(logical.Anti, inputs[0], inputs[1], all)
	}
	if !all {
		result.node = distinct(result.node, result.columns)
	}
	return result
}

// commonTypes gives the types of a set operation's columns.
func (b *binder) commonTypes(name string, branches []*parse.Node, inputs []relation) []types.Type {
	common := make([]types.Type, len(inputs[0].columns))
	literals := make([]bool, len(common))
	for i, input := range inputs {
		if len(input.columns) != len(common) {
			b.fail(sqlerr.At(branches[i].Location(), "each side of %s must have the same number of columns: this one has %d, and the first has %d",
				name, len(input.columns), len(common)))
			return nil
		}
		for c, column := range input.columns {
			if input.untyped != nil && input.untyped[c] {
				literals[c] = true
				continue
			}
			t, ok := types.Common(common[c], column.Type)
			if !ok {
				b.fail(sqlerr.At(branches[i].Location(), "%s types %s and %s cannot be matched in column %d, %q", name, common[c], column.Type, c+1, inputs[0].columns[c].Name).
					WithHint("convert one side with CAST(... AS %s)", common[c]))
				return nil
			}
			common[c] = t
		}
	}
	for c := range common {
		if common[c] == types.Null && literals[c] {
			common[c] = types.Text
		}
	}
	return common
}

func (b *binder) unionAll(inputs []relation) relation {
	union := &logical.Union{Output: b.fresh(inputs[0].columns)}
	for _, input := range inputs {
		union.Inputs, union.Sources = append(union.Inputs, input.node), append(union.Sources, expr.IDs(input.columns))
	}
	return relation{node: union, columns: union.Output}
}

// matchRows keeps the left rows that are (Semi) or are not (Anti) on the right.
// With all, the copies of a row are numbered, so that each matches only once.
func (b *binder) matchRows(kind logical.JoinKind, left, right relation, all bool) relation {
	number := func(r relation) relation {
		node, number := b.numbered(r.node, "row_number", r.columns, nil)
		return relation{node: node, columns: append(slices.Clip(r.columns), number)}
	}
	columns := left.columns
	if all {
		left, right = number(left), number(right)
	}
	join := &logical.Join{Kind: kind, Left: left.node, Right: right.node, Condition: sameValues(left.columns, right.columns)}
	return relation{node: b.keep(join, columns), columns: columns}
}
