package stages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/planner/logical"
)

// clause opens the reason for a re-plan.
func (f *finding) clause() string {
	switch {
	case f.keys != "" && !differs(f.expected, f.measured, surprisingDistinct):
		if f.sampled {
			return "a sample shows that " + f.subject + " " + f.keys
		}
		return f.subject + " " + f.keys
	case f.sampled:
		return fmt.Sprintf("a sample shows that %s keeps about %s, not the %s expected", f.subject, counted(f.measured, "row"), thousands(f.expected))
	}
	verb := "gave"
	if f.scanned {
		verb = "kept"
	}
	switch {
	case f.measured == 0:
		return fmt.Sprintf("%s %s no rows", f.subject, verb)
	case thousands(f.measured) == thousands(f.expected):
		return fmt.Sprintf("%s %s %s", f.subject, verb, counted(f.measured, "row"))
	}
	return fmt.Sprintf("%s %s %s, not the %s expected", f.subject, verb, counted(f.measured, "row"), thousands(f.expected))
}

// subject names a stage by its table if it only reads one.
func (l *layout) subject(c *cut) string {
	if scan, ok := withoutProjects(c.node).(*logical.Scan); ok {
		return scanName(scan)
	}
	return fmt.Sprintf("stage %d (%s)", c.stage.ID, l.inputNames(c.node))
}

// scanName adds an alias to a table's name, since a table may be read twice.
func scanName(n *logical.Scan) string {
	if n.Alias == "" || strings.EqualFold(n.Alias, n.Table.Name()) {
		return n.Table.Name()
	}
	return n.Table.Name() + " " + n.Alias
}

// shape writes a subplan's joins on one line, each with its probe side first.
func (p *Planner) shape(node logical.Node) string {
	operand := func(node logical.Node) string {
		text := p.shape(node)
		if strings.Contains(text, " ⋈ ") || strings.Contains(text, " ∪ ") {
			return "(" + text + ")"
		}
		return text
	}
	switch n := node.(type) {
	case *logical.Scan:
		return scanName(n)
	case *logical.Values:
		if len(n.Rows) == 0 {
			return "no rows"
		}
		return "values"
	case *logical.SharedRef:
		return n.Name
	case *logical.Recursive:
		return n.Name
	case *logical.Finished:
		if ref, shared := n.Replaces.(*logical.SharedRef); shared {
			return ref.Name
		}
		if name := p.results[n.Stage].name; !strings.Contains(name, " ⋈ ") {
			return name
		}
		return "stage " + strconv.Itoa(n.Stage)
	case *logical.With:
		return p.shape(n.Body)
	case *logical.Aggregate:
		return "grouped " + strings.TrimPrefix(operand(n.Input), "grouped ")
	case *logical.Union:
		if len(n.Inputs) > 2 {
			return fmt.Sprintf("a union of %d", len(n.Inputs))
		}
		return operand(n.Inputs[0]) + " ∪ " + operand(n.Inputs[len(n.Inputs)-1])
	case *logical.Join:
		probe, build, _, _ := sides(n)
		if _, chain := probe.(*logical.Join); chain {
			return p.shape(probe) + " ⋈ " + operand(build)
		}
		return operand(probe) + " ⋈ " + operand(build)
	}
	return p.shape(node.Children()[0])
}

// inputNames names what a subplan joins, whatever the order.
func (p *Planner) inputNames(node logical.Node) string {
	var inputs []string
	var gather func(logical.Node)
	gather = func(node logical.Node) {
		switch node.(type) {
		case *logical.Join, *logical.Filter, *logical.Project:
			for _, child := range node.Children() {
				gather(child)
			}
		default:
			inputs = append(inputs, p.shape(node))
		}
	}
	gather(node)
	slices.Sort(inputs)
	return strings.Join(inputs, " ⋈ ")
}

func stageList(cuts []*cut) string {
	ids := make([]string, len(cuts))
	for i, c := range cuts {
		ids[i] = strconv.Itoa(c.stage.ID)
	}
	return "stages " + strings.Join(ids, ", ")
}

func listed(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func toBe(subjects int) string {
	if subjects == 1 {
		return " is "
	}
	return " are "
}

func counted(number float64, noun string) string {
	if thousands(number) != "1" {
		noun += "s"
	}
	return thousands(number) + " " + noun
}

func thousands(number float64) string {
	digits := strconv.FormatInt(*wholeRows(number), 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func byteSize(bytes float64) string {
	switch {
	case bytes < 1<<10:
		return counted(bytes, "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.0f KiB", bytes/(1<<10))
	case bytes < 1<<30:
		return fmt.Sprintf("%.1f MiB", bytes/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", bytes/(1<<30))
}
