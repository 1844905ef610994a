package plan

import (
	"regexp"
	"strings"
	"sync"
)

// Explained holds the plans in the text of EXPLAIN EXTENDED. Any may be nil.
type Explained struct {
	Analyzed, Optimized, Physical *Node
}

// patterns are compiled on first use, to keep them out of the program's start.
var patterns = sync.OnceValue(func() (p struct{ heading, branch, mark, planID, ids, location *regexp.Regexp }) {
	p.heading = regexp.MustCompile(`(?m)^== (\w+) (?:Logical )?Plan ==\n`)
	p.branch = regexp.MustCompile(`^(?:   |:  )*[+:]- `)
	p.mark = regexp.MustCompile(`^(?:\*\(\d+\) |[*!'])`)
	p.planID = regexp.MustCompile(`,? ?\[(?:plan_id=|id=#)(\d+)\]`)
	p.ids = regexp.MustCompile(`\w*#\d+L?`)
	p.location = regexp.MustCompile(`\w+Index(?:\(\d+ paths\))? ?\[([^,\]]*)`)
	return p
})

// ParseExplain reads Spark's indented trees.
func ParseExplain(text string) Explained {
	var explained Explained
	headings := patterns().heading.FindAllStringSubmatchIndex(text, -1)
	for i, heading := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		body := text[heading[1]:end]
		switch text[heading[2]:heading[3]] {
		case "Analyzed":
			_, body, _ = strings.Cut(body, "\n") // The first line lists the columns.
			explained.Analyzed = parseTree(body)
		case "Optimized":
			explained.Optimized = parseTree(body)
		case "Physical":
			if root := parseTree(body); root != nil {
				explained.Physical = Simplify(linkReuse(root))
			}
		}
	}
	return explained
}

func parseTree(text string) *Node {
	type level struct {
		node   *Node
		indent int
	}
	var path []level
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		indent := len(patterns().branch.FindString(line))
		if indent == 0 && len(path) > 0 { // A literal that holds a line break.
			path[len(path)-1].node.Text += " " + line
			continue
		}
		line = patterns().mark.ReplaceAllString(line[indent:], "")
		node := &Node{Name: ClassName(line), Text: line}
		for len(path) > 0 && path[len(path)-1].indent >= indent {
			path = path[:len(path)-1]
		}
		if len(path) > 0 {
			// Subqueries come before the children, indented one step further.
			if parent := path[len(path)-1]; indent-parent.indent > len("+- ") {
				parent.node.Subqueries = append(parent.node.Subqueries, node)
			} else {
				parent.node.Children = append(parent.node.Children, node)
			}
		}
		path = append(path, level{node, indent})
	}
	if path[0].node.Text == "" {
		return nil
	}
	return path[0].node
}

// linkReuse hangs under each reused exchange or subquery the one that its text names.
func linkReuse(root *Node) *Node {
	originals := map[string]*Node{}
	var reuses []*Node
	root.Walk(func(n *Node) {
		ids := patterns().planID.FindAllStringSubmatch(n.Text, -1)
		if len(ids) == 0 {
			return
		}
		switch id := ids[len(ids)-1][1]; {
		case n.is(reusedExchange, reusedSubquery) && len(n.Children) == 0:
			n.Key, reuses = id, append(reuses, n)
		case n.IsExchange() || n.is(subquery):
			n.Key, originals[id] = id, n
		}
	})
	for _, n := range reuses {
		if original := originals[n.Key]; original != nil && !original.contains(n) {
			n.Children = []*Node{original}
		}
	}
	return root
}

func (n *Node) contains(other *Node) (found bool) {
	n.Walk(func(below *Node) { found = found || below == other })
	return found
}

// names removes the ids that Spark adds to the names in a plan, which differ
// from run to run. Spark prints text values unquoted, so Brand#12 looks like a
// name too; but a name is first given in a list of columns or after AS.
type names map[string]bool

func namesIn(roots ...*Node) names {
	known := names{"": true, "subquery": true}
	for _, root := range roots {
		root.Walk(func(n *Node) {
			filters := n.is("Filter") || n.isJoin()
			text, _, _ := strings.Cut(n.Text, " Batched: ")
			for _, at := range patterns().ids.FindAllStringIndex(text, -1) {
				before := text[:at[0]]
				compared := strings.HasSuffix(before, "= ") ||
					strings.LastIndex(before, " IN (") > strings.LastIndex(before, ")")
				if !filters && !compared {
					known[stem(text[at[0]:at[1]])] = true
				}
			}
		})
	}
	return known
}

func (known names) tidy(text string) string {
	return patterns().ids.ReplaceAllStringFunc(patterns().planID.ReplaceAllString(text, ""), func(name string) string {
		if known[stem(name)] || strings.HasSuffix(name, "L") {
			return stem(name)
		}
		return name
	})
}

func stem(name string) string { return name[:strings.LastIndexByte(name, '#')] }
