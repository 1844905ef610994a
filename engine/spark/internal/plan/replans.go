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
			replan.SetReason()
			all = append(all, *replan)
		}
	}
	return all
}

// after begins a decision that rests on the rows of a stage. input is nil if that stage is not known.
func after(input *stage, kind string, effect record.Effect) *record.Replan {
	replan := &record.Replan{Kind: kind, Evidence: &record.Evidence{Kind: record.EvidenceRows}, Effect: &effect}
	if input != nil {
		replan.AfterStage, replan.Evidence.Stages = record.Known(input.id), []int{input.id}
		replan.Subject, replan.MeasuredRows = fmt.Sprintf("stage %d", input.id), input.rows()
	}
	return replan
}

func (s *Stages) joinChange(n *Node) *record.Replan {
	if !n.isJoin() || n.planned == nil || !n.planned.isJoin() {
		return nil
	}
	was := n.planned
	if was.Name == n.Name && was.buildsLeft() == n.buildsLeft() {
		return nil
	}
	input, condition := s.nearestShuffle(n.inputs()[1]), describeNode(n, s.known, nil).Detail
	if was.Name == n.Name {
		effect := record.Effect{Kind: record.EffectSidesSwapped, Condition: condition}
		replan := after(input, record.ReplanBuildSide, effect)
		replan.Before, replan.After = "build right", "build left"
		if was.buildsLeft() {
			replan.Before, replan.After = replan.After, replan.Before
		}
		return replan
	}
	replan := after(input, record.ReplanJoinStrategy, record.Effect{
		Kind: record.EffectReplaced, Condition: condition, Was: []string{was.Name}, Now: []string{n.Name},
	})
	replan.Before, replan.After = was.Name, n.Name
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
	var empty *stage
	for _, st := range s.list {
		rows := st.rows()
		if rows != nil && *rows == 0 && len(st.readers) == 0 && st.status(record.Done) == record.Done {
			empty = st
		}
	}
	effect := record.Effect{Kind: record.EffectReplaced, Was: []string{dropped.Name}}
	replan := after(empty, record.ReplanEmptyInput, effect)
	replan.MeasuredRows, replan.Before, replan.After = record.Known[int64](0), dropped.Name, n.Name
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
		replan = after(r.input, record.ReplanSkewSplit, record.Effect{Kind: record.EffectShared})
	} else if r.reader.metric("number of coalesced partitions") != nil && *partitions < *planned {
		replan = after(r.input, record.ReplanCoalesce, record.Effect{Kind: record.EffectMerged})
	} else {
		return nil
	}
	replan.Evidence.Partitions, replan.Effect.Tasks = int(*planned), int(*partitions)
	replan.Before, replan.After = figure.Plural(*planned, "partition"), figure.Plural(*partitions, "partition")
	return replan
}
