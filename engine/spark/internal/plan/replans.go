package plan

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// replans lists how the final plan differs from the one first made. Spark does
// not say when it decided, so each has the start of the stage that it changed.
func (s *Stages) replans(described []record.Stage) []record.Replan {
	var all []record.Replan
	for i, st := range s.list {
		var found []*record.Replan
		for _, n := range slices.Backward(st.nodes) {
			found = append(found, s.joinChange(n), s.emptyInput(n))
		}
		for _, r := range st.reads {
			found = append(found, r.partitionChange(described[r.input.id-1].Exchange))
		}
		for _, replan := range found {
			if replan == nil {
				continue
			}
			if start := described[i].StartSeconds; start != nil {
				replan.AtSeconds = record.Known(*start)
			}
			all = append(all, *replan)
		}
	}
	return all
}

func after(input *stage, kind string) *record.Replan {
	return &record.Replan{AfterStage: record.Known(input.id), Kind: kind, Subject: fmt.Sprintf("stage %d", input.id), MeasuredRows: input.rows()}
}

// wrote says what a stage was found to hold.
func wrote(input *stage) string {
	if rows := input.rows(); rows != nil {
		return fmt.Sprintf("stage %d wrote %s", input.id, figure.Plural(*rows, "row"))
	}
	return fmt.Sprintf("stage %d finished", input.id)
}

func (s *Stages) joinChange(n *Node) *record.Replan {
	if !n.isJoin() || n.planned == nil || !n.planned.isJoin() {
		return nil
	}
	was := n.planned
	if was.Name == n.Name && was.buildsLeft() == n.buildsLeft() {
		return nil
	}
	replan := &record.Replan{}
	measured := "with its inputs measured"
	if input := s.nearestShuffle(n.inputs()[1]); input != nil {
		replan, measured = after(input, ""), wrote(input)
	}
	join := "the join"
	if condition := describeNode(n, s.known, nil).Detail; condition != "" {
		join += " on " + condition
	}
	if was.Name == n.Name {
		replan.Kind, replan.Before, replan.After = record.ReplanBuildSide, "build right", "build left"
		if was.buildsLeft() {
			replan.Before, replan.After = replan.After, replan.Before
		}
		replan.Reason = fmt.Sprintf("%s: %s builds on its other side", measured, join)
		return replan
	}
	replan.Kind, replan.Before, replan.After = record.ReplanJoinStrategy, was.Name, n.Name
	replan.Reason = fmt.Sprintf("%s: %s is a %s, not a %s", measured, join, n.Name, was.Name)
	return replan
}

// nearestShuffle gives the stage whose size Spark knew when it chose a side of a join.
func (s *Stages) nearestShuffle(n *Node) *stage {
	for queue := []*Node{n}; len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
		if queue[0].is(shuffleExchange) {
			return s.byKey[queue[0].identity()]
		}
	}
	if boundary := n.boundary(); boundary != nil {
		return s.byKey[boundary.identity()]
	}
	return nil
}

func (s *Stages) emptyInput(n *Node) *record.Replan {
	dropped := n.droppedJoin
	if n.isEmpty() && n.planned != nil && !n.planned.is("LocalTableScan", "EmptyRelation") {
		dropped = n.planned
	}
	if dropped == nil {
		return nil
	}
	replan := &record.Replan{Kind: record.ReplanEmptyInput}
	cause := "an input had no rows"
	for _, st := range s.list {
		if rows := st.rows(); rows != nil && *rows == 0 && len(st.readers) == 0 && st.status(record.Done) == record.Done {
			replan, cause = after(st, record.ReplanEmptyInput), fmt.Sprintf("stage %d had no rows", st.id)
		}
	}
	replan.Before, replan.After = dropped.Name, n.Name
	replan.Reason = fmt.Sprintf("%s: Spark dropped the %s that needed it", cause, dropped.Name)
	return replan
}

func (r read) partitionChange(exchange *record.Exchange) *record.Replan {
	partitions := r.reader.metric(partitionCount)
	if !r.reader.is(shuffleRead) || partitions == nil || *partitions == 0 {
		return nil
	}
	planned := r.input.output.metric(partitionCount)
	if exchange.PlannedPartitions != nil {
		planned = record.Known(int64(*exchange.PlannedPartitions))
	}
	if planned == nil {
		return nil
	}
	var replan *record.Replan
	if skewed := r.reader.metric("number of skewed partitions"); skewed != nil && *skewed > 0 {
		replan = after(r.input, record.ReplanSkewSplit)
		replan.Reason = fmt.Sprintf("%s: split %s, and read %s in all", wrote(r.input), figure.Plural(*skewed, "skewed partition"), figure.Plural(*partitions, "piece"))
	} else if r.reader.metric("number of coalesced partitions") != nil && *partitions < *planned {
		replan = after(r.input, record.ReplanCoalesce)
		replan.Reason = fmt.Sprintf("%s: read its %s as %d", wrote(r.input), figure.Plural(*planned, "partition"), *partitions)
	} else {
		return nil
	}
	replan.Before, replan.After = figure.Plural(*planned, "partition"), figure.Plural(*partitions, "partition")
	return replan
}
