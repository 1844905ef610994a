package adaptive

import (
	"github.com/daftui/daftui/internal/joinshape"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// maxRuleBytes is about the most that the plans after single rules add to a record. Later rules have no plan.
const maxRuleBytes = 2 << 20

// ruleStep is the plan as one rule left it.
type ruleStep struct {
	rule *optimize.Rule
	root logical.Node
}

// describePlans shows estimates only on the optimized plan. Before filters reach their joins, the figures would be
// those of cross products.
func describePlans(bound logical.Node, steps []ruleStep, origins *origin.Table) record.Plans {
	plans := record.Plans{Bound: stages.DescribeLogical(bound, origins, nil), Rules: []record.RuleStep{}}
	optimized, room, size := bound, maxRuleBytes, approximateBytes(plans.Bound)
	for _, step := range steps {
		described := record.RuleStep{Rule: step.rule.Name, Description: step.rule.Description}
		if size <= room {
			described.Plan = stages.DescribeLogical(step.root, origins, nil)
			size = approximateBytes(described.Plan)
			room -= size
		}
		optimized, plans.Rules = step.root, append(plans.Rules, described)
	}
	estimator := estimate.New(optimized)
	rows := func(node logical.Node) float64 { return estimator.Of(node).Rows }
	plans.Optimized = stages.DescribeLogical(optimized, origins, rows)
	nameJoinInputs(optimized, plans.Optimized, joinorder.NewNames(bound, optimized, origins))
	return plans
}

// nameJoinInputs writes what a forced order would call each input of joins into the record of a plan.
func nameJoinInputs(root logical.Node, described *record.Operator, names *joinorder.Names) {
	called := map[logical.Node]string{}
	names.Groups(root, func(_ logical.Node, shape *joinshape.Shape, inputs []logical.Node) {
		for i, name := range shape.Names() {
			called[inputs[i]] = name.String()
		}
	})
	var visit func(logical.Node, *record.Operator)
	visit = func(node logical.Node, o *record.Operator) {
		o.JoinName = called[node]
		for i, child := range o.Children {
			visit(node.Children()[i], child)
		}
	}
	visit(root, described)
}

// approximateBytes is the size of a plan as JSON.
func approximateBytes(root *record.Operator) (bytes int) {
	const operatorBytes, spanBytes, quoteBytes = 200, 30, 3
	root.Walk(func(o *record.Operator) {
		bytes += operatorBytes + len(o.Detail)
		for _, column := range o.Columns {
			bytes += quoteBytes + len(column)
		}
		if o.Origin != nil {
			bytes += spanBytes * len(o.Origin.Spans)
		}
	})
	return bytes
}
