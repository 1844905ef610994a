package view

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// maxIndented is the depth beyond which a tree is drawn along a spine: each
// operator's deepest input comes last and is not indented. A plan of 64 joins
// is then no wider than one of two.
const maxIndented = 18

// Node is one line of a plan's tree.
type Node struct {
	*record.Operator
	// In is the stage that the operator belongs to; nil in a logical plan.
	In *record.Stage
	// Branch draws the tree up to the operator, and Under does so on further lines about it.
	Branch, Under string
	// Path names the operator's place, and stays the same while a record is refreshed.
	Path string
	// Inputs counts the operators directly below, and Folded says that they are hidden.
	Inputs int
	Folded bool
}

type branch struct {
	operator *record.Operator
	stage    *record.Stage
	inputs   []*branch
	depth    int
}

// Tree lists a logical plan or one stage, parents first. Folded holds Paths.
func Tree(root *record.Operator, stage *record.Stage, folded map[string]bool) []Node {
	return flatten(grow(root, stage, nil), "", folded)
}

// PhysicalTree joins a run's stages into one tree: each hangs below the first operator that reads it.
func PhysicalTree(run *record.Run, folded map[string]bool) []Node {
	unseen := map[int]*record.Stage{}
	for i := range run.Stages {
		unseen[run.Stages[i].ID] = &run.Stages[i]
	}
	var nodes []Node
	for i, listed := range slices.Backward(run.Stages) {
		if stage := unseen[listed.ID]; stage != nil && stage.IsInPlan() {
			delete(unseen, stage.ID)
			nodes = append(nodes,
				flatten(grow(stage.Root, stage, unseen), string(rune('a'+len(run.Stages)-i)), folded)...)
		}
	}
	return nodes
}

func grow(operator *record.Operator, stage *record.Stage, unseen map[int]*record.Stage) *branch {
	if operator == nil {
		return nil
	}
	b := &branch{operator: operator, stage: stage}
	add := func(input *branch) {
		if input != nil {
			b.inputs, b.depth = append(b.inputs, input), max(b.depth, input.depth+1)
		}
	}
	for _, child := range operator.Children {
		add(grow(child, stage, unseen))
	}
	if operator.Stage != nil {
		if input := unseen[*operator.Stage]; input != nil {
			delete(unseen, input.ID)
			add(grow(input.Root, input, unseen))
		}
	}
	return b
}

func flatten(root *branch, path string, folded map[string]bool) []Node {
	if root == nil {
		return nil
	}
	var nodes []Node
	var visit func(b *branch, lead, indent, path string, alongSpine bool)
	visit = func(b *branch, lead, indent, path string, alongSpine bool) {
		node := Node{
			Operator: b.operator, In: b.stage, Branch: lead, Under: indent + "  ", Path: path, Inputs: len(b.inputs),
		}
		node.Folded = folded[path] && len(b.inputs) > 0
		if len(b.inputs) == 0 || node.Folded {
			nodes = append(nodes, node)
			return
		}
		node.Under = indent + "│ "
		nodes = append(nodes, node)
		spine := -1
		if alongSpine && b.depth > 2 {
			spine = slices.IndexFunc(b.inputs, func(input *branch) bool { return input.depth == b.depth-1 })
		}
		for i, input := range b.inputs {
			switch inputPath := path + string(rune('0'+i)); {
			case i == spine:
			case i == len(b.inputs)-1 && spine < 0:
				visit(input, indent+"╰ ", indent+"  ", inputPath, alongSpine)
			default:
				visit(input, indent+"├ ", indent+"│ ", inputPath, alongSpine)
			}
		}
		if spine >= 0 {
			visit(b.inputs[spine], indent, indent, path+string(rune('0'+spine)), true)
		}
	}
	visit(root, "", "", path, root.depth > maxIndented)
	return nodes
}

// Label is an operator's kind and detail.
func (n Node) Label() text.Line {
	kind, detail := text.Accent, text.Plain
	if n.In != nil {
		kind = text.StageStyle(n.In.ID)
	}
	switch n.Kind {
	case record.OpScan:
		detail = text.Bold
	case record.OpProject, record.OpRead:
		detail = text.Dim
	}
	label := text.Join(text.Gap(1), (kind | text.Bold).Text(n.Kind), detail.Text(n.Detail))
	if n.Folded {
		return text.Cat(text.Warn.Text("⊞ "), label)
	}
	return label
}

// Line is the branch, the label and, for a scan, its conditions.
func (n Node) Line() text.Line {
	line := text.Cat(text.Faint.Text(n.Branch), n.Label())
	if conditions := n.conditions(); conditions != "" {
		line = text.Cat(line, text.Dim.Text(" where "), text.Plain.Text(conditions))
	}
	return line
}

// Searchable is Line, and the name of the operator's CTE.
func (n Node) Searchable() text.Line {
	if n.Origin == nil {
		return n.Line()
	}
	return text.Join(text.Gap(1), n.Line(), text.Plain.Text(n.Origin.CTE))
}

// conditions are the filters of a physical scan. A logical scan has them in its detail.
func (n Node) conditions() string {
	if n.Scan == nil {
		return ""
	}
	return strings.Join(n.Scan.Filters, " AND ")
}

// Number is the operator's id, as findings and exports give it.
func (n Node) Number() text.Line {
	if n.ID == 0 {
		return nil
	}
	return text.Dim.Textf("#%d", n.ID)
}
