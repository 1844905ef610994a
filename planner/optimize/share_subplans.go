package optimize

import (
	"fmt"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
)

// leastSharedWork is the nanoseconds below which a subplan is not worth a stage of its own.
const leastSharedWork = 500e3

// shareSubplans is common subexpression elimination for plans: it makes a CTE of a subplan that
// appears several times.
//
// Two subplans give the same rows if they have the same nodes, tables and conditions, and nothing
// volatile. They may differ in the columns that they read and compute: the shared one gives those of
// both. Sharing means storing the rows and doing without runtime filters, so it is done only where
// the estimates say that it clearly pays.
var shareSubplans = Rule{
	Name:        "share_subplans",
	Description: "Compute a costly subplan once if the query has it several times.",
	regroups:    true,
	apply: func(o *Optimizer, root logical.Node) logical.Node {
		for !o.cancelled() {
			o.Estimator.Adopt(root)
			shared := o.shareOne(root)
			if shared == nil {
				break
			}
			root = shared
		}
		return root
	},
}

// shareOne shares the outermost subplan for which that pays, or gives nil.
func (o *Optimizer) shareOne(root logical.Node) logical.Node {
	for _, alike := range lookAlikes(root) {
		for i, definition := range alike {
			uses := map[logical.Node]twins{definition: nil}
			for _, other := range alike[i+1:] {
				pairs := twins{}
				if merged := pairs.merge(definition, other, &o.plan.IDs.Origins); merged != nil {
					definition, uses[other] = merged, pairs
				}
			}
			if len(uses) > 1 && !volatile(definition) && o.sharingPays(root, definition, uses) {
				return o.share(root, definition, uses)
			}
		}
	}
	return nil
}

// lookAlikes groups the subplans that have the same operators over the same
// tables. Part of a group of joins is left out: sharing it would fix their order.
func lookAlikes(root logical.Node) (groups [][]logical.Node) {
	byOutline := map[string]int{}
	var visit func(node logical.Node, underJoin bool) (outline string)
	visit = func(node logical.Node, underJoin bool) (outline string) {
		_, joins := node.(*logical.Join)
		_, filters := node.(*logical.Filter)
		closed := true
		for _, child := range node.Children() {
			below := visit(child, joins || filters)
			outline, closed = outline+"("+below+")", closed && below != ""
		}
		switch n := node.(type) {
		case *logical.Scan:
			outline = fmt.Sprint(n.Table.Name(), len(n.Filters))
		case *logical.Aggregate:
			outline += "a"
		case *logical.Join:
			outline += n.Kind.String()
		case *logical.Filter, *logical.Project:
			if closed {
				return outline
			}
		default:
			closed = false
		}
		if !closed {
			return ""
		}
		if !joins || !underJoin {
			if _, seen := byOutline[outline]; !seen {
				byOutline[outline], groups = len(groups), append(groups, nil)
			}
			groups[byOutline[outline]] = append(groups[byOutline[outline]], node)
		}
		return outline
	}
	visit(root, false)
	slices.Reverse(groups)
	const mostCompared = 32
	return only(groups, func(group []logical.Node) bool { return len(group) >= 2 && len(group) <= mostCompared })
}

// sharingPays weighs the work saved against keeping the rows, and against the
// runtime filters that a shared subplan has to do without.
func (o *Optimizer) sharingPays(root, definition logical.Node, uses map[logical.Node]twins) bool {
	work, rows := o.Estimator.Work(definition), o.Estimator.Of(definition)
	_, most := o.Estimator.Bounds(definition)
	width := rows.Width(logical.Given(definition))
	if _, scans := definition.(*logical.Scan); !scans {
		width = min(width, 32) // Most of a join's columns are only its keys.
	}
	if o.options.TableBytes > 0 && most*width > o.options.TableBytes {
		return false
	}
	for use := range uses {
		if o.readsByIndex(root, use) {
			return false
		}
	}
	saved := float64(len(uses)-1) * work.Total()
	if all(slices.Collect(maps.Keys(uses)), func(use logical.Node) bool { return o.joinedFromOutside(root, use) }) {
		saved -= float64(len(uses)) * work.Avoidable
	}
	const margin = 3
	return saved > max(leastSharedWork, margin*estimate.CopyCost(most, width))
}

// readsByIndex reports whether an index is likely to spare a subplan most of a scan, for what lies above it:
// a min, a max, a top-N, or a join with few rows.
func (o *Optimizer) readsByIndex(root, subplan logical.Node) (found bool) {
	inside, isFiltered := map[logical.Node]bool{}, false
	logical.Visit(subplan, func(below logical.Node) {
		scan, isScan := below.(*logical.Scan)
		inside[below], isFiltered = true, isFiltered || isScan && len(scan.Filters) > 0
	})
	seek := func(from logical.Node, column expr.ColumnID, rows float64) {
		estimate.Descend(from, column, func(leaf logical.Node, id expr.ColumnID) {
			if scan, isScan := leaf.(*logical.Scan); isScan && inside[leaf] {
				traits, at := catalog.TraitsOf(scan.Table), expr.Position(scan.Read, id)
				found = found || at >= 0 && traits.Searches(scan.Fields[at]) &&
					rows*traits.SearchCost < estimate.TableRows(scan.Table)*traits.RowCost
			}
		})
	}
	logical.Visit(root, func(above logical.Node) {
		if inside[above] {
			return
		}
		switch n := above.(type) {
		case *logical.Aggregate:
			if len(n.Keys) == 0 && len(n.Calls) > 0 && all(n.Calls, isExtremeOfColumn) {
				seek(n.Input, n.Calls[0].Args[0].Column, 1)
			}
		case *logical.Limit:
			if sort, sorts := n.Input.(*logical.Sort); sorts && n.Count != logical.NoLimit && len(sort.Keys) > 0 {
				seek(sort.Input, sort.Keys[0].Column.ID, float64(n.Count))
			}
		case *logical.Join:
			// The size of a join's other side is a guess. If it is wrong, a filtered scan loses most by running twice.
			if isFiltered {
				return
			}
			keys, _ := n.HashKeys()
			for _, key := range keys {
				seek(n.Left, key.Left.ID, o.Estimator.Of(n.Right).Rows)
				seek(n.Right, key.Right.ID, o.Estimator.Of(n.Left).Rows)
			}
		}
	})
	return found
}

func isExtremeOfColumn(call expr.Aggregate) bool {
	accumulator := call.Traits().Accumulator
	return (accumulator == function.AccumulatesMin || accumulator == function.AccumulatesMax) &&
		call.Args[0].Op == expr.OpColumn
}

// joinedFromOutside reports whether a join above a subplan could send a filter into it that drops many rows.
func (o *Optimizer) joinedFromOutside(node, subplan logical.Node) (found bool) {
	leaves := map[logical.Node]bool{}
	logical.Visit(subplan, func(below logical.Node) { leaves[below] = true })
	logical.Visit(node, func(above logical.Node) {
		join, ok := above.(*logical.Join)
		if !ok || leaves[above] {
			return
		}
		note := func(leaf logical.Node, _ expr.ColumnID) { found = found || leaves[leaf] }
		keys, _ := join.HashKeys()
		for _, key := range keys {
			const mostKept = 0.8
			left := o.Estimator.Of(join.Left).Column(key.Left.ID)
			right := o.Estimator.Of(join.Right).Column(key.Right.ID)
			isGuess := !left.Known || !right.Known
			if isGuess || estimate.MatchedShare(&left, &right) < mostKept {
				estimate.Descend(join.Left, key.Left.ID, note)
			}
			if isGuess || estimate.MatchedShare(&right, &left) < mostKept {
				estimate.Descend(join.Right, key.Right.ID, note)
			}
		}
	})
	return found
}

func (o *Optimizer) share(root, definition logical.Node, uses map[logical.Node]twins) logical.Node {
	with := &logical.With{ID: o.plan.IDs.Shared(), Definition: definition, Origin: logical.OriginOf(definition)}
	with.Name = fmt.Sprintf("shared_%d", with.ID)
	var replace func(logical.Node) logical.Node
	replace = func(node logical.Node) logical.Node {
		pairs, found := uses[node]
		if !found {
			return logical.MapChildren(node, replace)
		}
		source := func(ref *expr.Expr) expr.ColumnID { return ref.Substitute(pairs).Column }
		sources := mapSlice(expr.Refs(node.Columns()), source)
		from := o.plan.IDs.Origins.Copy(logical.OriginOf(node))
		return &logical.SharedRef{ID: with.ID, Name: with.Name, Sources: sources, Output: node.Columns(), Origin: from}
	}
	with.Body = replace(root)
	return with
}

// twins maps the columns of one subplan to those with the same values in another.
type twins map[expr.ColumnID]*expr.Expr

func (t twins) same(a, b *expr.Expr) bool { return expr.Equal(a, b.Substitute(t)) }

func (t twins) sameKey(a, b expr.SortKey) bool {
	return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && t.same(expr.Ref(a.Column), expr.Ref(b.Column))
}

// merge gives a with the columns of b added, if the two have the same rows, or else nil.
// The merged nodes have the origins of both.
func (t twins) merge(a, b logical.Node, origins *origin.Table) logical.Node {
	children, others := a.Children(), b.Children()
	if len(children) != len(others) {
		return nil
	}
	for i := range children {
		if children[i] = t.merge(children[i], others[i], origins); children[i] == nil {
			return nil
		}
	}
	merged := t.mergeNodes(a.WithChildren(children), b)
	if merged != nil {
		logical.SetOrigin(merged, origins.Merge(append([]origin.ID{logical.OriginOf(a)}, logical.Origins(b)...)...))
	}
	return merged
}

// mergeNodes merges the tops of two subplans whose inputs are merged. It may change a, unless that is a scan.
func (t twins) mergeNodes(a, b logical.Node) logical.Node {
	switch x := a.(type) {
	case *logical.Scan:
		if y, ok := b.(*logical.Scan); ok && x.Table == y.Table {
			return t.mergeScans(*x, y)
		}
	case *logical.Filter:
		if y, ok := b.(*logical.Filter); ok && t.same(x.Predicate, y.Predicate) {
			return x
		}
	case *logical.Join:
		y, ok := b.(*logical.Join)
		if ok && x.Kind == y.Kind && x.NullAware == y.NullAware && t.same(x.Condition, y.Condition) &&
			slices.EqualFunc(x.Order.Keys(), y.Order.Keys(), t.sameKey) {
			t[y.Mark.ID] = expr.Ref(x.Mark)
			return x
		}
	case *logical.Project:
		if y, ok := b.(*logical.Project); ok {
			return t.mergeProjects(x, y)
		}
	case *logical.Aggregate:
		if y, ok := b.(*logical.Aggregate); ok && slices.EqualFunc(expr.Refs(x.Keys), expr.Refs(y.Keys), t.same) {
			return t.mergeAggregates(x, y)
		}
	}
	return nil
}

func (t twins) mergeScans(x logical.Scan, y *logical.Scan) logical.Node {
	x.Read, x.Fields = slices.Clip(x.Read), slices.Clip(x.Fields)
	for i, field := range y.Fields {
		if !slices.Contains(x.Fields, field) {
			x.Read, x.Fields = append(x.Read, y.Read[i]), append(x.Fields, field)
		}
		t[y.Read[i].ID] = expr.Ref(x.Read[slices.Index(x.Fields, field)])
	}
	if !slices.EqualFunc(x.Filters, y.Filters, t.same) {
		return nil
	}
	added := mapSlice(y.Columns(), func(column expr.Column) *expr.Expr { return t[column.ID] })
	return narrowScan(&x, positionsIn(x.Read, logical.Given(&x).WithReads(added...)))
}

func (t twins) mergeProjects(x, y *logical.Project) logical.Node {
	x.Output, x.Exprs = slices.Clip(x.Output), slices.Clip(x.Exprs)
	for i, e := range mapSlice(y.Exprs, func(e *expr.Expr) *expr.Expr { return e.Substitute(t) }) {
		at := slices.IndexFunc(x.Exprs, func(own *expr.Expr) bool { return expr.Equal(own, e) })
		if at < 0 {
			at, x.Output, x.Exprs = len(x.Output), append(x.Output, y.Output[i]), append(x.Exprs, e)
		}
		t[y.Output[i].ID] = expr.Ref(x.Output[at])
	}
	return x
}

func (t twins) mergeAggregates(x, y *logical.Aggregate) logical.Node {
	x.Calls = slices.Clip(x.Calls)
	restated := mapExprs(y, func(e *expr.Expr) *expr.Expr { return e.Substitute(t) }).(*logical.Aggregate)
	for _, call := range restated.Calls {
		at := slices.IndexFunc(x.Calls, func(own expr.Aggregate) bool { return sameCall(own, call) })
		if at < 0 {
			at, x.Calls = len(x.Calls), append(x.Calls, call)
		}
		t[call.Output.ID] = expr.Ref(x.Calls[at].Output)
	}
	return x
}
