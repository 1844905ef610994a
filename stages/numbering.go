package stages

import (
	"fmt"
	"slices"
	"strconv"
)

// numbering hands out the ids of stages and operators, and lets a stage that a
// re-plan left as it was keep its own.
type numbering struct {
	stages, operators, serials int
	// offered are the stages of the plan before, by their signatures.
	offered map[string][]*Stage
}

func (n *numbering) nextStage() int {
	n.stages++
	return n.stages
}

func (n *numbering) nextSerial() int {
	n.serials++
	return n.serials
}

func (n *numbering) offer(stages []*Stage) {
	n.offered = map[string][]*Stage{}
	for _, stage := range stages {
		key := signature(stage)
		n.offered[key] = append(n.offered[key], stage)
	}
}

// assign numbers a new stage and its operators.
func (n *numbering) assign(stage *Stage) {
	if len(n.offered) > 0 {
		key := signature(stage)
		if same := n.offered[key]; len(same) > 0 {
			n.offered[key] = same[1:]
			stage.ID = same[0].ID
			before := operatorsOf(same[0])
			for i, node := range operatorsOf(stage) {
				node.Info().ID = before[i].Info().ID
			}
			return
		}
	}
	stage.ID = n.nextStage()
	for _, node := range slices.Backward(operatorsOf(stage)) {
		n.operators++
		node.Info().ID = n.operators
	}
}

func operatorsOf(stage *Stage) (nodes []Node) {
	Walk(stage.Root, func(node Node) { nodes = append(nodes, node) })
	return nodes
}

// signature is the same for two stages that differ only in estimates, runtime filters and partition counts.
func signature(stage *Stage) string {
	var text []byte
	if stage.Exchange != nil {
		text = append(text, stage.Exchange.Kind...)
	}
	Walk(stage.Root, func(node Node) {
		kind := kindOf(node)
		text = append(text, kind...)
		for _, column := range node.Info().Columns {
			text = strconv.AppendInt(append(text, ' '), int64(column.ID), 10)
		}
		if input, reads := stageRead(node); reads {
			text = strconv.AppendInt(append(text, '<'), int64(input), 10)
		}
		switch n := node.(type) {
		case *Scan:
			text = append(text, n.Alias...)
		case *Join:
			text = fmt.Append(text, n.Kind, n.BuildIsLeft, n.Shuffled)
		case *Recursive:
			text = fmt.Append(text, n.Working)
		}
	})
	return string(text)
}
