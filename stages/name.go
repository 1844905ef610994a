package stages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/stages/record"
)

// naming builds a stage's name, in the order in which rows pass its operators.
type naming struct {
	words []record.NamePart
	steps []string
	// block is the CTE or subquery that was named last, and entered counts those at the end of words.
	block   string
	entered int
}

// stageName names where a stage's rows come from, the CTEs that they pass, and then what is done with them:
// "orders → paid … monthly · aggregate". A join is named only outside CTEs, by the stage that it builds from.
func stageName(s *Stage) (from []record.NamePart, steps []string) {
	var n naming
	n.follow(s.Root)
	return n.words, n.steps
}

func (n *naming) follow(node Node) {
	block := blockOf(node)
	switch node := node.(type) {
	case *Scan:
		name := node.Table.Name()
		if block == "" && node.Alias != "" && !strings.EqualFold(node.Alias, name) {
			name += " " + node.Alias
		}
		n.say(name)
	case *Values:
		n.say("values")
	case *Read:
		n.continues(block, "stage", node.Stage, "")
	case *FinalAggregate:
		if block == "" && len(node.Keys) > 0 {
			n.say("groups by " + keyNames(node.Keys))
		} else {
			n.continues(block, "totals of", node.Stage, "aggregate")
		}
	case *Merge:
		n.continues(block, "merge", node.Stage, "merge")
	case *Join:
		if n.follow(node.Probe); block == "" {
			n.words, n.entered = append(n.words, sign("⋈"), record.StagePart(node.Build.Stage)), 0
		}
	case *Union:
		n.union(node)
	case *Recursive:
		n.say("recursive " + node.Name)
		n.block = block
	default:
		n.follow(Children(node)[0])
		n.step(stepOf(node))
	}
	n.enter(block)
}

// blockOf names an operator's CTE, or the subquery in FROM that it groups, sorts or ranks.
// The alias of any other operator may be that of a table below it.
func blockOf(node Node) string {
	from := node.Info().Origin
	switch node.(type) {
	case *PartialAggregate, *FinalAggregate, *Sort, *Merge, *Window:
		return cmp.Or(from.Alias, from.CTE)
	}
	return from.CTE
}

// keyNames names the first two keys of a grouping.
func keyNames(keys []expr.Column) string {
	switch len(keys) {
	case 1:
		return keys[0].Name
	case 2:
		return keys[0].Name + ", " + keys[1].Name
	}
	return keyNames(keys[:2]) + ", …"
}

func sign(text string) record.NamePart { return record.NamePart{Text: text, Separator: true} }

func (n *naming) say(word string) { n.words = append(n.words, record.NamePart{Text: word}) }

func (n *naming) step(name string) {
	if name != "" && !slices.Contains(n.steps, name) {
		n.steps = append(n.steps, name)
	}
}

// continues names the rows of an earlier stage by their block, or else by that stage's number.
func (n *naming) continues(block, wording string, stage int, step string) {
	if n.block = block; block == "" {
		n.say(wording)
		n.words = append(n.words, record.StagePart(stage))
		return
	}
	n.say(block)
	n.step(step)
}

// enter adds a block. Of three or more in a row, the first and the last are kept.
func (n *naming) enter(block string) {
	if block == "" || block == n.block {
		return
	}
	arrow := "→"
	if n.block, n.entered = block, n.entered+1; n.entered > 2 {
		n.words, arrow = n.words[:len(n.words)-2], "…"
	}
	n.words = append(n.words, sign(arrow), record.NamePart{Text: block})
}

func (n *naming) union(node *Union) {
	if len(node.Inputs) > 2 {
		n.say(fmt.Sprintf("union of %d", len(node.Inputs)))
		return
	}
	n.follow(node.Inputs[0])
	n.words, n.entered = append(n.words, sign("∪")), 0
	n.follow(node.Inputs[len(node.Inputs)-1])
}

func stepOf(node Node) string {
	switch node := node.(type) {
	case *PartialAggregate:
		return "aggregate"
	case *Sort:
		if node.Limit > 0 {
			return "top " + strconv.FormatInt(node.Limit, 10)
		}
		return "sort"
	case *Window:
		return "window"
	}
	return ""
}
