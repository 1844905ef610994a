package adaptive

// This file gives subplans the names by which decisions refer to them. The names are for people, and nothing
// reads them back.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/split"
)

// maxNameBytes bounds a name, so that the decisions about a large plan do not each repeat all of it.
const maxNameBytes = 600

// tableOf gives the table that a node reads, if it only reads and projects one.
func tableOf(node logical.Node) string {
	if scan, ok := split.WithoutProjects(node).(*logical.Scan); ok {
		return scan.Table.Name()
	}
	return ""
}

// subject names what was measured: a table, or a stage and what it joins.
func subject(node logical.Node, stage *stages.Stage) string {
	if tableOf(node) != "" || stage == nil {
		return shape(node)
	}
	return fmt.Sprintf("stage %d (%s)", stage.ID, inputNames(node))
}

// shape writes a subplan's joins on one line, each with its probe side first.
func shape(node logical.Node) string { return nameOf(node).text }

type name struct {
	text string
	// joins and unites say that the text has a ⋈ or a ∪, and grouped that it begins with "grouped".
	joins, unites, grouped bool
}

// operand is the name as part of another.
func (n name) operand() string {
	if n.joins || n.unites {
		return "(" + n.text + ")"
	}
	return n.text
}

func combined(text string, a, b name) name {
	return name{text: stages.Clip(text, maxNameBytes), joins: a.joins || b.joins, unites: a.unites || b.unites}
}

func nameOf(node logical.Node) name {
	switch n := node.(type) {
	case *logical.Scan:
		if n.Alias == "" || strings.EqualFold(n.Alias, n.Table.Name()) {
			return name{text: n.Table.Name()}
		}
		return name{text: n.Table.Name() + " " + n.Alias}
	case *logical.Values:
		if len(n.Rows) == 0 {
			return name{text: "no rows"}
		}
		return name{text: "values"}
	case *logical.SharedRef:
		return name{text: n.Name}
	case *logical.Recursive:
		return name{text: n.Name}
	case *logical.Finished:
		if replaced := nameOf(n.Replaces); !replaced.joins {
			return replaced
		}
		return name{text: "stage " + strconv.Itoa(n.Stage)}
	case *logical.With:
		return nameOf(n.Body)
	case *logical.Aggregate:
		input := nameOf(n.Input)
		if !input.grouped {
			input.text, input.grouped = "grouped "+input.operand(), true
		}
		return input
	case *logical.Union:
		if len(n.Inputs) > 2 {
			return name{text: fmt.Sprintf("a union of %d", len(n.Inputs))}
		}
		first, last := nameOf(n.Inputs[0]), nameOf(n.Inputs[len(n.Inputs)-1])
		union := combined(first.operand()+" ∪ "+last.operand(), first, last)
		union.unites = true
		return union
	case *logical.Join:
		probeNode, buildNode := split.Sides(n)
		probe, build := nameOf(probeNode), nameOf(buildNode)
		left := probe.operand()
		if _, chain := probeNode.(*logical.Join); chain {
			left = probe.text
		}
		join := combined(left+" ⋈ "+build.operand(), probe, build)
		join.joins = true
		return join
	}
	return nameOf(node.Children()[0])
}

// inputNames names what a subplan joins, whatever the order.
func inputNames(node logical.Node) string {
	var inputs []string
	var gather func(logical.Node)
	gather = func(node logical.Node) {
		switch node.(type) {
		case *logical.Join, *logical.Filter, *logical.Project:
			for _, child := range node.Children() {
				gather(child)
			}
		default:
			inputs = append(inputs, shape(node))
		}
	}
	gather(node)
	slices.Sort(inputs)
	return stages.Clip(strings.Join(inputs, " ⋈ "), maxNameBytes)
}

// stageNames is "stage 3" or "stages 2 and 1".
func stageNames(ids []int) string {
	if len(ids) == 1 {
		return fmt.Sprintf("stage %d", ids[0])
	}
	return fmt.Sprintf("stages %d and %d", ids[0], ids[1])
}

func stageList(cuts []*split.Cut) string {
	ids := make([]string, len(cuts))
	for i, c := range cuts {
		ids[i] = strconv.Itoa(c.Stage.ID)
	}
	return stages.Clip("stages "+strings.Join(ids, ", "), maxNameBytes)
}
