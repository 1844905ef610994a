package optimize

import (
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// inlineShared puts a CTE's definition in place of its readers, so that their filters can reach its scans.
//
//	With c                        Filter x > 1
//	  Scan t               →        Scan t
//	  Filter x > 1
//	    Read c
//
// Every reader sees the same rows either way, unless the definition is volatile and would run more
// than once. So it is inlined if it has one reader that runs once, or if it only scans a file and is
// not volatile. A CTE that is declared AS MATERIALIZED always stays.
var inlineShared = Rule{
	Name:        "inline_shared",
	Description: "Put a CTE where it is used, if it is used once or only reads a file.",
	apply: bottomUp(func(o *Optimizer, node logical.Node) logical.Node {
		if with, ok := node.(*logical.With); ok {
			return o.inline(with)
		}
		return node
	}),
}

func (o *Optimizer) inline(with *logical.With) logical.Node {
	uses := references(with.Body, with.ID)
	if uses == 0 {
		return with.Body
	}
	if with.Materialized {
		return with
	}
	cheap := onlyScans(with.Definition) && !volatile(with.Definition)
	if !cheap && (uses > 1 || readInLoop(with.Body, with.ID) && volatile(with.Definition)) {
		return with
	}
	return logical.Transform(with.Body, func(below logical.Node) logical.Node {
		ref, ok := below.(*logical.SharedRef)
		if !ok || ref.ID != with.ID {
			return below
		}
		if uses == 1 {
			return rename(with.Definition, ref.Sources, ref.Output, ref.Origin)
		}
		copies := map[expr.ColumnID]*expr.Expr{}
		definition := o.copyScan(with.Definition, ref, copies)
		sources := mapSlice(ref.Sources, func(id expr.ColumnID) expr.ColumnID { return copies[id].Column })
		return rename(definition, sources, ref.Output, ref.Origin)
	})
}

// onlyScans reports whether reading a subplan again, with each reader's own
// filters and columns, is likely to cost less than keeping its rows.
func onlyScans(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Scan:
		return !catalog.TraitsOf(n.Table).StoresRows()
	case *logical.Project:
		return onlyScans(n.Input)
	case *logical.Filter:
		return onlyScans(n.Input)
	}
	return false
}

func readInLoop(body logical.Node, id int) (found bool) {
	logical.Visit(body, func(node logical.Node) {
		if loop, ok := node.(*logical.Recursive); ok && references(loop.Step, id) > 0 {
			found = true
		}
	})
	return found
}

// copyScan copies a subplan for which onlyScans holds, for one reader. copies maps each column to its copy.
func (o *Optimizer) copyScan(
	node logical.Node, reader *logical.SharedRef, copies map[expr.ColumnID]*expr.Expr,
) logical.Node {
	renew := func(column expr.Column) expr.Column {
		if copies[column.ID] == nil {
			copies[column.ID] = expr.Ref(o.plan.IDs.Column(column.Name, column.Type))
			o.Estimator.Alias(copies[column.ID].Column, column.ID)
		}
		return logical.ReferredColumn(copies[column.ID])
	}
	switch n := node.(type) {
	case *logical.Scan:
		scan := *n
		from := o.plan.IDs.Origins.Get(n.Origin)
		from.Reader = reader.Origin
		scan.Origin = o.plan.IDs.Origins.Add(from)
		scan.Read, node = mapSlice(n.Read, renew), &scan
	case *logical.Project:
		input := o.copyScan(n.Input, reader, copies)
		node = &logical.Project{Input: input, Output: mapSlice(n.Output, renew), Exprs: n.Exprs, Origin: n.Origin}
	case *logical.Filter:
		input := o.copyScan(n.Input, reader, copies)
		node = &logical.Filter{Input: input, Predicate: n.Predicate, Origin: n.Origin}
	}
	return mapExprs(node, func(e *expr.Expr) *expr.Expr { return e.Substitute(copies) })
}
