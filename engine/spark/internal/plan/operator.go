package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// Tree describes a plan as it stands, without splitting it into stages. A nil plan gives nil.
func Tree(root *Node, tables Tables) *record.Operator {
	if root == nil {
		return nil
	}
	known := namesIn(root)
	var describe func(n *Node) *record.Operator
	describe = func(n *Node) *record.Operator {
		operator := describeNode(n, known, tables)
		for _, child := range slices.Concat(n.inputs(), n.Subqueries) {
			operator.Children = append(operator.Children, describe(child))
		}
		return operator
	}
	return describe(root)
}

// Tables gives the name of the table at a path, or "" to name it after the path.
type Tables func(location string) string

// arguments is what Spark prints after a node's name.
func (n *Node) arguments(known names) string {
	return strings.TrimSpace(known.tidy(strings.TrimPrefix(n.Text, ClassName(n.Text))))
}

// describeNode leaves out the children and the figures.
func describeNode(n *Node, known names, tables Tables) *record.Operator {
	operator := &record.Operator{Kind: n.Name}
	arguments := n.arguments(known)
	parts := splitList(arguments)
	switch {
	case n.isScan():
		describeScan(operator, n, arguments, tables)
	case n.isJoin() && !n.is("Join"):
		describeJoin(operator, n, parts)
	case n.is("HashAggregate", "ObjectHashAggregate", "SortAggregate"):
		describeAggregate(operator, arguments)
	case n.is("TakeOrderedAndProject") && arguments != "":
		operator.Detail = fmt.Sprintf("first %s by %s",
			field(arguments, "limit="), sortKeys(field(arguments, "orderBy=")))
	case n.is("Sort") && len(parts) > 0:
		operator.Detail = sortKeys(parts[0])
	case n.is("Project"):
		operator.Detail = unwrap(arguments)
	case n.is("Filter"):
		condition := strings.ReplaceAll(arguments, "Subquery subquery", "subquery")
		operator.Detail = strings.Join(conjuncts(condition), " AND ")
	case n.is(broadcastExchange, subquery):
	case n.is(shuffleExchange) && len(parts) > 0:
		operator.Detail = parts[0]
	default:
		operator.Detail = arguments
	}
	return operator
}

// Location gives the first path that a scan reads, or "".
func (n *Node) Location() string {
	if match := patterns().location.FindStringSubmatch(n.Path + " " + n.Text); n.isScan() && match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// Table gives the name and the format of what a scan reads. Either may be "".
func (n *Node) Table(tables Tables) (name, format string) {
	head, _, _ := strings.Cut(n.Text, "[")
	words := strings.Fields(head)
	location := n.Location()
	switch {
	case len(words) == 2 && location == "", n.is("BatchScan") && len(words) == 2:
		return words[1], "" // A source that is no file, such as OneRowRelation.
	case len(words) < 2:
		return "", ""
	case len(words) == 3 && !strings.Contains(words[2], "/"):
		return strings.TrimPrefix(words[2], "spark_catalog."), strings.ToLower(words[1])
	case tables != nil:
		name = tables(location)
	}
	if name == "" && location != "" {
		name = path.Base(location)
		if !strings.HasSuffix(name, "...") {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
	}
	return name, strings.ToLower(words[1])
}

func describeScan(operator *record.Operator, n *Node, arguments string, tables Tables) {
	table, format := n.Table(tables)
	operator.Kind, operator.Detail = record.OpScan, table
	if start := strings.IndexByte(arguments, '['); start >= 0 {
		operator.Columns = splitList(unwrap(balanced(arguments[start:])))
	}
	operator.Scan = &record.Scan{Table: table, Format: format}
	for _, label := range []string{"PartitionFilters: ", "PushedFilters: "} {
		operator.Scan.Filters = append(operator.Scan.Filters, splitList(unwrap(field(arguments, label)))...)
	}
}

// buildsLeft reports whether a join's table is made of its first child.
func (n *Node) buildsLeft() bool {
	if !n.isJoin() || n.is("SortMergeJoin") {
		return false
	}
	if strings.HasPrefix(n.Name, "Broadcast") &&
		n.Children[0].is(broadcastExchange) != n.Children[1].is(broadcastExchange) {
		return n.Children[0].is(broadcastExchange)
	}
	return strings.Contains(n.Text, " BuildLeft")
}

// inputs gives the children in the record's order, which has a join's build side last.
func (n *Node) inputs() []*Node {
	if n.buildsLeft() {
		return []*Node{n.Children[1], n.Children[0]}
	}
	return n.Children
}

func joinKind(word string) (string, bool) {
	kind, ok := map[string]string{
		"Inner": "inner", "Cross": "cross", "LeftOuter": "left", "RightOuter": "right", "FullOuter": "full",
		"LeftSemi": "semi", "LeftAnti": "anti", "LeftSingle": "single", "ExistenceJoin": "mark",
	}[ClassName(word)]
	return kind, ok
}

func describeJoin(operator *record.Operator, n *Node, parts []string) {
	var keys [][]string
	var conditions []string
	kind := ""
	for _, part := range parts {
		if name, isKind := joinKind(part); isKind {
			kind = name
		} else if strings.HasPrefix(part, "[") && kind == "" {
			keys = append(keys, splitList(unwrap(part)))
		} else if !slices.Contains([]string{"BuildLeft", "BuildRight", "true", "false", "(skew=true)"}, part) {
			if rest, skewed := strings.CutPrefix(part, "(skew=true) "); skewed {
				keys = append(keys, splitList(unwrap(rest)))
			} else {
				conditions = append(conditions, conjuncts(part)...)
			}
		}
	}
	if len(keys) == 2 && len(keys[0]) == len(keys[1]) {
		for i := range keys[0] {
			conditions = slices.Insert(conditions, i, keys[0][i]+" = "+keys[1][i])
		}
	}
	operator.Detail = strings.Join(conditions, " AND ")
	if kind == "" {
		return
	}
	if kind != "inner" {
		operator.Detail = strings.TrimSpace(kind + " " + operator.Detail)
	}
	operator.Properties = []record.Property{{Name: "kind", Value: kind}}
	if n.buildsLeft() {
		operator.Properties = append(operator.Properties,
			record.Property{Name: "build side", Value: "left in the query"})
	}
}

func describeAggregate(operator *record.Operator, arguments string) {
	keys := unwrap(field(arguments, "keys=") + field(arguments, "key="))
	operator.Detail = unwrap(field(arguments, "functions="))
	if keys != "" {
		operator.Detail = strings.TrimSpace(operator.Detail + " by " + keys)
	}
	operator.Columns = splitList(unwrap(field(arguments, "output=")))
}

// sortKeys drops Spark's default orders from a list of keys.
func sortKeys(list string) string {
	defaults := strings.NewReplacer(" ASC NULLS FIRST", "", " DESC NULLS LAST", " DESC")
	return defaults.Replace(strings.Join(splitList(unwrap(list)), ", "))
}

// addFigures copies what Spark measured. Its timings include the time of the
// operators below, so they become properties and Seconds stays unknown.
// The operator saw each row so many times; zero leaves its rows unknown.
func addFigures(operator *record.Operator, n *Node, runs int64) {
	if rows := n.metric(outputRows); rows != nil && runs > 0 {
		operator.Rows = record.Known(*rows / runs)
	}
	operator.SpilledBytes = n.metric("spill size")
	if operator.Scan != nil {
		operator.Scan.RowsRead = operator.Rows
		operator.Scan.Files, operator.Scan.FileBytes = n.metric("number of files read"), n.metric("size of files read")
	}
	if operator.Rows == nil && n.keepsRows() && operator.Children[0].Rows != nil {
		operator.Rows = record.Known(*operator.Children[0].Rows)
	}
	var figures []record.Property
	for _, m := range n.Metrics {
		switch {
		case m.Value <= 0:
		case m.Kind == "timing":
			took := time.Duration(m.Value) * time.Millisecond
			figures = append(figures, record.Property{Name: m.Name, Value: took.String()})
		case m.Name == "peak memory":
			figures = append(figures,
				record.Property{Name: "peak memory, summed over tasks", Value: figure.Bytes(m.Value)})
		}
	}
	slices.SortFunc(figures, func(a, b record.Property) int { return strings.Compare(a.Name, b.Name) })
	operator.Properties = append(operator.Properties, figures...)
}
