package export

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// maxLabelRunes keeps one long condition from stretching the whole chart.
const maxLabelRunes = 100

type chart struct {
	nodes, edges strings.Builder
	count        int
	stages       map[int]*record.Stage
	// roots names the node of each stage's root.
	roots map[int]string
}

// Mermaid writes the stages as a flowchart: a box for each stage, and a thick arrow for each exchange.
func Mermaid(out io.Writer, run *record.Run) error {
	c := &chart{stages: map[int]*record.Stage{}, roots: map[int]string{}}
	for i := range run.Stages {
		stage := &run.Stages[i]
		if stage.Root == nil || !stage.IsInPlan() {
			continue
		}
		fmt.Fprintf(&c.nodes, "  subgraph stage%d[\"%s\"]\n", i+1,
			mermaidText(fmt.Sprintf("Stage %d: %s", stage.ID, stage.Name)))
		root := c.addOperator(stage.Root)
		c.nodes.WriteString("  end\n")
		c.stages[stage.ID], c.roots[stage.ID] = stage, root
	}
	_, err := fmt.Fprintf(out, "flowchart BT\n%s%s", &c.nodes, &c.edges)
	return err
}

func (c *chart) addOperator(operator *record.Operator) (node string) {
	c.count++
	node = fmt.Sprintf("n%d", c.count)
	lines := []string{fmt.Sprintf("#%d %s", operator.ID, operator.Kind), operator.Detail, figures(operator)}
	var label []string
	for _, line := range lines {
		if line != "" {
			label = append(label, mermaidText(line))
		}
	}
	fmt.Fprintf(&c.nodes, "    %s[\"%s\"]\n", node, strings.Join(label, "<br/>"))
	for _, child := range operator.Children {
		from := c.addOperator(child)
		fmt.Fprintf(&c.edges, "  %s --> %s\n", from, node)
	}
	if operator.Stage != nil {
		if input := c.stages[*operator.Stage]; input != nil {
			fmt.Fprintf(&c.edges, "  %s ==>|\"%s\"| %s\n", c.roots[input.ID],
				mermaidText(exchangeLabel(input.Exchange)), node)
		}
	}
	return node
}

func figures(operator *record.Operator) string {
	var parts []string
	if operator.Rows != nil {
		parts = append(parts, figure.Exact(*operator.Rows)+" rows")
	}
	if operator.EstimatedRows != nil {
		parts = append(parts, "estimated "+figure.Exact(*operator.EstimatedRows))
	}
	if operator.Seconds != nil {
		parts = append(parts, fmt.Sprintf("%.1f ms", *operator.Seconds*1000))
	}
	return strings.Join(parts, ", ")
}

func exchangeLabel(exchange *record.Exchange) string {
	if exchange == nil {
		return "rows"
	}
	label := strings.TrimSpace(exchange.Kind + " " + strings.Join(exchange.Keys, ", "))
	if n := partitionCount(exchange); n > 1 {
		label += fmt.Sprintf(" ×%d", n)
	}
	return label
}

func partitionCount(exchange *record.Exchange) int {
	if len(exchange.Partitions) == 0 && exchange.PlannedPartitions != nil {
		return *exchange.PlannedPartitions
	}
	return len(exchange.Partitions)
}

// mermaidText spells as an entity whatever Mermaid could take for syntax, Markdown or HTML.
func mermaidText(text string) string {
	var out strings.Builder
	for i, r := range []rune(text) {
		switch {
		case i == maxLabelRunes:
			return out.String() + "…"
		case unicode.IsControl(r):
			out.WriteByte(' ')
		case strings.ContainsRune("\"#<>&`|\\[]{}%*$;", r):
			fmt.Fprintf(&out, "#%d;", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
