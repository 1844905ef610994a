package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/parse"
)

// listRows gives the columns value and ordinality for the lists that need no
// type of their own: one that is written out, and the pieces of a text.
func (b *binder) listRows(call *parse.Node, s *scope) relation {
	name, at, args := functionName(call), call.Location(), call.List("args")
	if name == "unnest" && len(args) == 1 {
		if elements := args[0].List("elements"); len(elements) > 0 {
			return b.elementRows(b.merge(at, name, b.expressionList(elements, s)))
		}
		if slices.Contains([]string{"string_to_array", "string_split", "str_split", "split"}, functionName(args[0])) {
			return b.pieceRows(at, name, b.expressionList(args[0].List("args"), s))
		}
	}
	if name == "string_to_table" {
		return b.pieceRows(at, name, b.expressionList(args, s))
	}
	b.unsupported(at, "unnest of this value", "it takes ARRAY[...] or string_to_array(text, separator)")
	return noRelation()
}

func (b *binder) elementRows(elements []*expr.Expr) relation {
	input, rows := oneRow(), make([][]*expr.Expr, len(elements))
	for i, e := range elements {
		rows[i] = []*expr.Expr{b.attach(&input, e), bigint(int64(i + 1))}
	}
	columns := []expr.Column{b.ids.Column("unnest", elements[0].Type), b.ids.Column("ordinality", types.BigInt)}
	return relation{node: &logical.Expand{Input: input, Output: columns, Rows: rows}, columns: slices.Clone(columns)}
}

func (b *binder) pieceRows(at int, name string, args []*expr.Expr) relation {
	if len(args) != 2 || !isConstant(args[1]) || b.fold(at, args[1]).Str == "" || b.hasSubquery(args[0]) {
		b.unsupported(at, "this way of splitting a text", "give a column or an expression without subqueries, and a constant separator")
		return noRelation()
	}
	whole, separator := b.convertTo(at, args[0], types.Text), args[1]
	size := func(e *expr.Expr) *expr.Expr { return b.call(at, "octet_length", e) }
	removed := b.call(at, "-", size(whole), size(b.call(at, "replace", whole, separator, text(""))))
	// As in PostgreSQL, the empty text has no pieces.
	count := b.call(at, "+", b.call(at, "/", removed, size(separator)), b.call(at, "sign", size(whole)))
	if b.err != nil {
		return noRelation()
	}
	numbers := b.recursiveSeries(at, name, []*expr.Expr{bigint(1), b.cast(count, types.BigInt), bigint(1)})
	p := b.project(numbers.node)
	piece := p.column(b.call(at, "split_part", whole, separator, expr.Ref(numbers.columns[0])), name)
	p.pass(numbers.columns[1])
	return relation{node: p.finish(), columns: []expr.Column{piece, numbers.columns[1]}}
}
