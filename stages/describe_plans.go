package stages

import (
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages/record"
)

// ruleStep is the plan as one rule left it.
type ruleStep struct {
	rule *optimize.Rule
	root logical.Node
}

// describePlans shows estimates only on the optimized plan: before filters
// reach their joins, the figures would be those of cross products.
func describePlans(plan *logical.Plan, steps []ruleStep) record.Plans {
	plans := record.Plans{Bound: describeLogical(plan.Root, nil), Rules: []record.RuleStep{}}
	optimized := plan.Root
	for _, step := range steps {
		optimized = step.root
		plans.Rules = append(plans.Rules, record.RuleStep{Rule: step.rule.Name, Description: step.rule.Description, Plan: describeLogical(step.root, nil)})
	}
	plans.Optimized = describeLogical(optimized, estimate.New(optimized))
	return plans
}

func describeLogical(node logical.Node, estimator *estimate.Estimator) *record.Operator {
	kind, detail := logical.Describe(node)
	operator := &record.Operator{Kind: kind, Detail: detail, Columns: names(node.Columns())}
	if estimator != nil {
		operator.EstimatedRows = wholeRows(estimator.Of(node).Rows)
	}
	if join, ok := node.(*logical.Join); ok && join.BuildLeft {
		operator.Properties = []record.Property{{Name: "builds", Value: "left side"}}
	}
	for _, child := range node.Children() {
		operator.Children = append(operator.Children, describeLogical(child, estimator))
	}
	return operator
}
