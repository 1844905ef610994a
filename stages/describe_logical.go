package stages

import (
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages/record"
)

// DescribeLogical gives the record of a logical plan. rows, if set, estimates each node.
func DescribeLogical(root logical.Node, origins *origin.Table, rows func(logical.Node) float64) *record.Operator {
	var describe func(node logical.Node) *record.Operator
	describe = func(node logical.Node) *record.Operator {
		kind, detail := logical.Describe(node)
		operator := &record.Operator{
			Kind: kind, Detail: Clip(detail, maxDetailBytes), Columns: names(node.Columns()),
			Origin: describeOrigin(origins.Get(logical.Origins(node)...)),
		}
		if rows != nil {
			operator.EstimatedRows = WholeRows(rows(node))
		}
		if join, ok := node.(*logical.Join); ok && join.BuildLeft {
			operator.Properties = []record.Property{{Name: "builds", Value: "left side"}}
		}
		for _, child := range node.Children() {
			operator.Children = append(operator.Children, describe(child))
		}
		return operator
	}
	return shortenLists(describe(root))
}
