package bind

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/decorrelate"
)

// regrouper restates expressions over a SELECT's input as expressions over its groups. Each part that equals
// a key becomes the key's column. An input column that is left after that has no one value in a group.
type regrouper struct {
	scope  *scope
	groups *groups
	// columns has the column of each key.
	columns []expr.Column
	// values has what replaces the stand-ins of GROUPING, and the columns that the keys determine.
	values  map[expr.ColumnID]*expr.Expr
	visited map[*decorrelate.Subquery]bool
	// bare has the calls that pick the other columns from one row, where the dialect admits that.
	bare []*aggregateCall
}

func (r *regrouper) restate(e *expr.Expr) *expr.Expr {
	// A constant that is also a key stays a constant inside other expressions,
	// unless grouping sets can make the key NULL.
	i, collated := r.groups.keys.Index(e), r.groups.collated.Index(e)
	switch {
	case i >= 0 && (e.Op != expr.OpConst || e == r.groups.keys.Exprs[i] && len(r.groups.sets) > 1):
		return expr.Ref(r.columns[i]).From(e.Origin)
	case collated >= 0:
		// A grouping set may leave the key out.
		spelling := r.groups.spellings[collated]
		return build.OnlyIf(build.Not(build.IsNull(expr.Ref(r.columns[spelling.key]))), expr.Ref(spelling.output))
	case e.Op == expr.OpColumn:
		return r.column(e).From(e.Origin)
	case isAliasLet(e):
		return r.aliases(e)
	}
	return build.MapArgs(e, r.restate)
}

// aliases restates a chain of aliases. Where a link is a key, the links that only it needs are dropped.
func (r *regrouper) aliases(e *expr.Expr) *expr.Expr {
	definitions, body := e.Definitions()
	needed := map[int32]bool{body.Slot: true}
	var kept []expr.Definition
	for _, d := range slices.Backward(definitions) {
		if !needed[d.Local.Slot] {
			continue
		}
		if i := r.groups.keys.Index(r.scope.aliases.written[d.Local.Slot-1]); i >= 0 {
			d.Value = expr.Ref(r.columns[i])
		} else {
			d.Value = r.restate(d.Value)
		}
		d.Value.Walk(func(part *expr.Expr) { needed[part.Slot] = true })
		kept = append(kept, d)
	}
	slices.Reverse(kept)
	return expr.Let(kept, body).From(e.Origin)
}

// column restates a column that is not a key.
func (r *regrouper) column(e *expr.Expr) *expr.Expr {
	s := r.scope
	switch q := s.subqueries.Of(e); {
	case r.values[e.Column] != nil:
		return r.values[e.Column]
	case q != nil:
		r.subquery(q)
	case !s.columns.Has(e.Column) && !s.isUnnested(e.Column):
	case r.groups.determined[e.Column]:
		call := &aggregateCall{Aggregate: anyValue(e, s.ids.Column(e.Name, e.Type))}
		s.aggregates.all, r.values[e.Column] = append(s.aggregates.all, call), expr.Ref(call.Output)
		return r.values[e.Column]
	case s.dialect.BareColumns:
		call := &aggregateCall{Aggregate: anyValue(e, s.ids.Column(e.Name, types.Blob))}
		r.bare, r.values[e.Column] = append(r.bare, call), expr.Call(function.Unranked(e.Type), expr.Ref(call.Output))
		return r.values[e.Column]
	default:
		const message = "column %q must appear in GROUP BY or be used in an aggregate function"
		s.Fail(sqlerr.At(s.typer.Offset(e), message, e.Name).
			WithHint("add it to GROUP BY, or pick a row's value with any_value(%s) or arg_max(%[1]s, key)", e.Name))
	}
	return e
}

// subquery restates the outer columns of a subquery that is joined after grouping.
func (r *regrouper) subquery(q *decorrelate.Subquery) {
	if r.visited[q] {
		return
	}
	r.visited[q] = true
	inside := build.OnExprs(func(e *expr.Expr) *expr.Expr {
		return e.Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpColumn {
				return r.restate(e)
			}
			return e
		})
	})
	q.Plan, q.Test = inside.Tree(q.Plan), build.OnExprs(r.restate).Expr(q.Test)
}

// groupingValue computes GROUPING from the number of the row's set. It has a bit for each argument.
func (r *regrouper) groupingValue(call *groupingCall, set expr.Column) *expr.Expr {
	masks := make([]int, len(r.groups.sets))
	for _, arg := range call.args {
		key := r.groups.keys.Index(r.scope.typer.Key(call.at, arg))
		if key < 0 {
			const message = "%s is an argument of GROUPING, but is not in GROUP BY"
			return r.scope.Fail(sqlerr.At(call.at, message, build.Label(arg.String())))
		}
		for i, members := range r.groups.sets {
			masks[i] = masks[i]<<1 | types.BoolToInt(!slices.Contains(members, key))
		}
	}
	var branches []*expr.Expr
	for i, mask := range masks {
		if mask != masks[0] {
			branches = append(branches, expr.Test(expr.OpEq, expr.Ref(set), build.Integer(i)), build.Integer(mask))
		}
	}
	if len(branches) == 0 {
		return build.Integer(masks[0])
	}
	return build.Case(append(branches, build.Integer(masks[0]))...)
}
