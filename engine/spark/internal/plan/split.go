package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// Stages is a physical plan cut at its exchanges and subqueries.
type Stages struct {
	// list has each stage after its inputs; a stage's id is its place, from 1.
	list   []*stage
	byKey  map[string]*stage
	known  names
	tables Tables
}

type stage struct {
	id int
	// output is the exchange or subquery that the stage feeds, and is nil for the result.
	output, root *Node
	// nodes are the stage's own operators.
	nodes           []*Node
	inputs, readers []*stage
	reads           []read
	works           []*Work
	// cached says that the stage's rows were in Spark's cache, so it did not run.
	cached bool
}

// read is one place where a stage reads an input, perhaps through an adaptive reader.
type read struct {
	input  *stage
	reader *Node
}

// Split cuts a plan into stages. Abandoned are exchanges that ran, and that a re-plan left without a reader.
func Split(root *Node, tables Tables, abandoned ...*Node) *Stages {
	s := &Stages{byKey: map[string]*stage{}, known: namesIn(append(abandoned, root)...), tables: tables}
	s.add(nil, root)
	result := s.list[len(s.list)-1]
	s.list = s.list[:len(s.list)-1]
	for _, exchange := range abandoned {
		s.feeding(exchange)
	}
	s.list = append(s.list, result)
	result.id = len(s.list)
	return s
}

// Len gives the number of stages.
func (s *Stages) Len() int { return len(s.list) }

// boundary gives the exchange or subquery that n reads, if n stands for one.
func (n *Node) boundary() *Node {
	if n.is(shuffleRead) && len(n.Children) == 1 {
		n = n.Children[0]
	}
	if n.IsExchange() || n.is(subquery) && len(n.Children) == 1 {
		return n
	}
	return nil
}

func (n *Node) identity() string {
	if n.Key == "" {
		return fmt.Sprintf("%p", n)
	}
	return n.Name + n.Key
}

func (s *Stages) feeding(output *Node) *stage {
	if s.byKey[output.identity()] == nil {
		s.byKey[output.identity()] = s.add(output, output.Children[0])
	}
	return s.byKey[output.identity()]
}

func (s *Stages) add(output, root *Node) *stage {
	st := &stage{output: output, root: root}
	var visit func(n *Node)
	visit = func(n *Node) {
		if boundary := n.boundary(); boundary != nil {
			input := s.feeding(boundary)
			st.reads = append(st.reads, read{input, n})
			if !slices.Contains(st.inputs, input) {
				st.inputs, input.readers = append(st.inputs, input), append(input.readers, st)
			}
			return
		}
		st.nodes = append(st.nodes, n)
		for _, below := range slices.Concat(n.inputs(), n.Subqueries) {
			visit(below)
		}
	}
	visit(root)
	s.list = append(s.list, st)
	st.id = len(s.list)
	return st
}

func (st *stage) has(names ...string) bool {
	return slices.ContainsFunc(st.nodes, func(n *Node) bool { return n.is(names...) })
}

func (st *stage) shuffles() bool { return st.output != nil && st.output.is(shuffleExchange) }

// rows gives the number of rows that the stage wrote to its exchange.
func (st *stage) rows() *int64 {
	switch {
	case st.output == nil:
		return nil
	case st.shuffles():
		return st.output.metric(writtenRows)
	default:
		return st.output.metric(outputRows)
	}
}

func (st *stage) bytes() *int64 {
	if st.shuffles() {
		return st.output.metric(writtenBytes)
	}
	return st.output.metric("data size")
}

// Planned describes the stages before they run.
func (s *Stages) Planned() []record.Stage {
	return s.describe(func(*stage) record.Status { return record.Planned })
}

func (s *Stages) describe(status func(*stage) record.Status) []record.Stage {
	described := make([]record.Stage, len(s.list))
	lastOperator := 0
	for i, st := range s.list {
		d := &described[i]
		*d = record.Stage{ID: st.id, Status: status(st), Inputs: []int{}}
		for _, input := range st.inputs {
			d.Inputs = append(d.Inputs, input.id)
		}
		slices.Sort(d.Inputs)
		d.Root = s.operator(st, st.root, described, &lastOperator)
		d.SetName(stageName(d.Root))
		if st.output != nil {
			d.Exchange = s.exchange(st)
		}
		if hasRun(d.Status) {
			st.addFigures(d)
		}
	}
	return described
}

func hasRun(status record.Status) bool { return status != record.Planned && status != record.Skipped }

func (s *Stages) operator(st *stage, n *Node, described []record.Stage, last *int) *record.Operator {
	ran := hasRun(described[st.id-1].Status)
	*last++
	if boundary := n.boundary(); boundary != nil {
		input := described[s.byKey[boundary.identity()].id-1]
		detail := "stage " + strconv.Itoa(input.ID)
		operator := &record.Operator{ID: *last, Kind: record.OpRead, Detail: detail, Stage: &input.ID}
		if ran && input.Rows != nil {
			operator.Rows = record.Known(*input.Rows)
		}
		if partitions := n.metric(partitionCount); ran && n.is(shuffleRead) && partitions != nil {
			operator.Notes = []string{"read as " + figure.Plural(*partitions, "partition")}
		}
		return operator
	}
	operator := describeNode(n, s.known, s.tables)
	operator.ID = *last
	for _, below := range slices.Concat(n.inputs(), n.Subqueries) {
		operator.Children = append(operator.Children, s.operator(st, below, described, last))
	}
	if ran {
		addFigures(operator, n, st.samplingRuns())
	}
	return operator
}

func (s *Stages) exchange(st *stage) *record.Exchange {
	exchange := &record.Exchange{Kind: record.ExchangeGather, Keys: []string{}}
	if st.output.is(broadcastExchange) {
		exchange.Kind = record.ExchangeBroadcast
	}
	if !st.shuffles() {
		return exchange
	}
	// The text reads "Exchange hashpartitioning(a, b, 200), ENSURE_REQUIREMENTS".
	scheme := ""
	if parts := splitList(st.output.arguments(s.known)); len(parts) > 0 {
		scheme = parts[0]
	}
	arguments := splitList(unwrap(strings.TrimPrefix(scheme, ClassName(scheme))))
	if last := len(arguments) - 1; last >= 0 {
		if partitions, err := strconv.Atoi(arguments[last]); err == nil {
			exchange.PlannedPartitions, arguments = &partitions, arguments[:last]
		}
	}
	switch ClassName(scheme) {
	case "SinglePartition":
		exchange.PlannedPartitions = record.Known(1)
	case "rangepartitioning":
		exchange.Kind, exchange.Keys = record.ExchangeRange, splitList(sortKeys("["+strings.Join(arguments, ",")+"]"))
	case "hashpartitioning":
		exchange.Kind, exchange.Keys = record.ExchangeHash, arguments
	case "RoundRobinPartitioning":
		exchange.Kind = "round_robin"
	default:
		exchange.Kind = "shuffle"
	}
	return exchange
}

// stageName lists a stage's inputs and then its main operators: "lineitem ⋈ 1 ⋈ 2 · aggregate".
func stageName(root *record.Operator) (source []record.NamePart, steps []string) {
	var inputs []record.NamePart
	joins, joiner := 0, "⋈"
	var visit func(o *record.Operator)
	visit = func(o *record.Operator) {
		children := o.Children
		switch kind := o.Kind; {
		case kind == record.OpRead:
			inputs = append(inputs, record.StagePart(*o.Stage))
		case kind == record.OpScan && o.Detail != "":
			inputs, children = append(inputs, record.NamePart{Text: o.Detail}), nil
		case len(children) == 0:
			inputs = append(inputs, record.NamePart{Text: kind})
		case o.Family() == record.OpJoin:
			joins++
		case kind == "Union":
			joiner = "∪"
		default:
			children = children[:1] // Any others are subqueries.
		}
		for _, child := range children {
			visit(child)
		}
		if step := stepName(o); step != "" && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
		if o.Kind == "SortMergeJoin" {
			steps = slices.DeleteFunc(steps, func(step string) bool { return step == "sort" })
		}
	}
	visit(root)
	if len(steps) > 1 || joins > 0 {
		steps = slices.DeleteFunc(steps, func(step string) bool { return step == "filter" })
	}
	if root.Kind == record.OpRead {
		steps = []string{"read"}
	}
	for i, input := range inputs {
		if i > 0 {
			source = append(source, record.NamePart{Text: joiner, Separator: true})
		} else if input.Stage != nil {
			source = append(source, record.NamePart{Text: "stage"})
		}
		source = append(source, input)
	}
	return source, steps
}

func stepName(o *record.Operator) string {
	switch family := o.Family(); family {
	case record.OpAggregate, record.OpLimit, record.OpSort, record.OpFilter, record.OpWindow, record.OpUnion:
		return strings.ToLower(family)
	}
	return ""
}
