package optimize

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// readParts is projection pushdown inside nested values: a field, an element, a map's value or a length becomes a
// column of the scan, which then reads only the leaves that hold it.
//
//	Project device.os, len(items)          Project os, n
//	  Join                            →      Join
//	    Scan events [device, items]            Scan events [device.os AS os, len(items) AS n]
//	    Scan users                             Scan users
//
// A path depends on one value and never fails, so it can be followed as soon as that value is read. It gives NULL
// for NULL, so an outer join that pads the part gives what the path would give for the padded whole. Once the part
// is a column, it has statistics, and takes filters and runtime filters, as any other. The whole is left to
// prune_columns.
var readParts = Rule{
	Name:        "read_parts",
	Description: "Read only those fields and elements of nested columns that the query uses.",
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		if !scansNestedColumns(root) {
			return root
		}
		parts := &parts{ids: o.plan.IDs, definitions: map[int]logical.Node{}}
		rewritten := parts.rewrite(root)
		if rewritten != root {
			o.Estimator = estimate.New(rewritten)
		}
		return rewritten
	},
}

func scansNestedColumns(root logical.Node) (found bool) {
	logical.Visit(root, func(node logical.Node) {
		if scan, ok := node.(*logical.Scan); ok {
			found = found || slices.ContainsFunc(scan.Read, func(c expr.Column) bool { return hasParts(c.Type) })
		}
	})
	return found
}

func hasParts(t types.Type) bool { return t.IsNested() || t == types.Variant }

// parts is one run of the rule.
type parts struct {
	ids *logical.IDs
	// definitions has that of each With above the current node. Readers add columns to it.
	definitions map[int]logical.Node
}

func (p *parts) rewrite(node logical.Node) logical.Node {
	if with, ok := node.(*logical.With); ok {
		p.definitions[with.ID] = p.rewrite(with.Definition)
		body := p.rewrite(with.Body)
		return withChildren(with, p.definitions[with.ID], body)
	}
	node = logical.MapChildren(node, p.rewrite)
	inputs := slices.Clone(node.Children())
	if _, isScan := node.(*logical.Scan); isScan {
		inputs = []logical.Node{node}
	}
	read := func(e *expr.Expr, last ...catalog.Step) *expr.Expr {
		whole, path := pathOf(e)
		if path = path.Then(last); whole.Op != expr.OpColumn || len(path) == 0 {
			return nil
		}
		part, found := p.supplyFromAny(inputs, whole.Column, path)
		if !found {
			return nil
		}
		return expr.Ref(part).From(e.Origin)
	}
	rewritten := mapExprs(countPresence(node, read), func(e *expr.Expr) *expr.Expr { return replaceParts(e, read) })
	if rewritten == node {
		return p.withPresence(node)
	}
	if scan, isScan := rewritten.(*logical.Scan); isScan {
		wider := *inputs[0].(*logical.Scan)
		wider.Filters = scan.Filters
		return &wider
	}
	return p.withPresence(withChildren(rewritten, inputs...))
}

// partReader gives a column that holds an expression's value, or what some more steps lead to. It is nil if no scan
// can supply that.
type partReader func(e *expr.Expr, last ...catalog.Step) *expr.Expr

var present = catalog.Step{Kind: catalog.StepPresent}

// replaceParts replaces the longest paths in an expression.
func replaceParts(e *expr.Expr, read partReader) *expr.Expr {
	if part := read(e); part != nil {
		return part
	}
	args := slices.Clone(e.Args)
	for i, arg := range e.Args {
		if args[i] = narrowArgument(e, arg, read); args[i] == nil {
			args[i] = replaceParts(arg, read)
		}
	}
	if slices.Equal(args, e.Args) {
		return e
	}
	changed := *e
	changed.Args = args
	return &changed
}

// narrowArgument gives a smaller value for which e has the same result as for its argument, or nil. IS NULL needs
// nothing of a nested value, and a JSON path only the member of a variant with which it begins.
func narrowArgument(e, arg *expr.Expr, read partReader) *expr.Expr {
	switch {
	case e.Op == expr.OpIsNull && arg.Type.IsNested():
		return read(arg, present)
	case e.Op != expr.OpCall || !e.Func.FollowsJSONPath || len(e.Args) != 2 || !isConst(e.Args[1]):
	case arg.Op == expr.OpCast && arg.Args[0].Type == types.Variant:
		key, found := function.FirstJSONKey(e.Args[1].Value)
		if !found {
			break
		}
		member := catalog.Step{Kind: catalog.StepMember, Argument: types.TextValue(key)}
		if part := read(arg.Args[0], member); part != nil {
			return expr.Cast(part, arg.Type)
		}
	}
	return nil
}

// countPresence makes count(x) of a nested value read only whether it is NULL.
func countPresence(node logical.Node, read partReader) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if !ok {
		return node
	}
	for i, call := range n.Calls {
		if !call.Traits().Counts() || call.Distinct || len(call.Args) != 1 || !call.Args[0].Type.IsNested() {
			continue
		}
		if part := read(call.Args[0], present); part != nil {
			n = withCalls(n, slices.Clone(n.Calls))
			n.Calls[i].Args = []*expr.Expr{part}
		}
	}
	return n
}

// pathOf takes an expression apart into a value and the longest path from it, which may be empty.
func pathOf(e *expr.Expr) (whole *expr.Expr, path catalog.Path) {
	steps := stepsOf(e)
	if steps == nil {
		return e, nil
	}
	whole, path = pathOf(e.Args[0])
	return whole, path.Then(steps)
}

// stepsOf is the path that a call follows from its first argument, or nil.
func stepsOf(e *expr.Expr) catalog.Path {
	if e.Op != expr.OpCall || len(e.Args) == 0 || !e.Args[0].Type.IsNested() {
		return nil
	}
	each, last := catalog.Step{Kind: catalog.StepEach}, e.Args[len(e.Args)-1]
	isConstant := last.Op == expr.OpConst && !last.Value.Null
	switch reads, layout := e.Func.Nested, last.Type.Layout(); {
	case reads == function.ReadsLength && len(e.Args) == 1:
		return catalog.Path{{Kind: catalog.StepLength}}
	case reads == function.ReadsKeys:
		return catalog.Path{each, catalog.FieldStep("key")}
	case reads == function.ReadsValues:
		return catalog.Path{each, catalog.FieldStep("value")}
	case e.Func.Name == function.Transform && e.Lambda != nil:
		element, path := pathOf(e.Lambda.Body)
		if element.Op == expr.OpColumn && element.Column == e.Lambda.Columns[0].ID {
			return append(catalog.Path{each}, path...)
		}
	case reads == function.ReadsField && isConstant:
		return catalog.Path{catalog.FieldStep(last.Value.Str)}
	case reads == function.ReadsElement && isConstant:
		return catalog.Path{{Kind: catalog.StepIndex, Argument: last.Value}}
	case reads == function.ReadsValue && isConstant && (layout == types.LayoutString || layout == types.LayoutInt64):
		return catalog.Path{{Kind: catalog.StepKey, Argument: last.Value}}
	}
	return nil
}
