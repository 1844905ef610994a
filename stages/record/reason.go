package record

// This file is the one place where the facts of a re-plan become words.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

// Clauses words the evidence and the effect of a decision. ok is false if the record lacks those facts or has a
// kind that this release does not know. Only Reason can be shown then.
func (r *Replan) Clauses() (evidence, effect string, ok bool) {
	if r.Evidence == nil || r.Effect == nil {
		return "", "", false
	}
	evidence, effect = r.evidenceClause(), r.effectClause()
	return evidence, effect, evidence != "" && effect != ""
}

// SetReason makes Reason from the facts, if there are any.
func (r *Replan) SetReason() {
	if evidence, effect, ok := r.Clauses(); ok {
		r.Reason = evidence + ": " + effect + "."
	}
}

func exact(n *int64) string { return figure.Of(n, figure.Exact) }

func counted(n *int64, thing string) string {
	return figure.Of(n, func(n int64) string { return figure.Plural(n, thing) })
}

func (r *Replan) evidenceClause() string {
	e, subject := r.Evidence, cmp.Or(r.Subject, "an input")
	if e.Sampled {
		subject = "a sample shows that " + subject
	}
	switch e.Kind {
	case EvidenceRows:
		return r.rowsClause(subject)
	case EvidenceHotKey:
		hot := figure.Value(e.HotKey)
		return fmt.Sprintf("%s has %s = %s in %.0f%% of its rows", subject, e.Column, hot.Value, 100*hot.Share)
	case EvidenceDistinctKeys:
		return fmt.Sprintf("%s has %s of %s, not the %s expected",
			subject, counted(e.MeasuredDistinct, "distinct value"), e.Column, exact(e.ExpectedDistinct))
	case EvidenceUncertainRows:
		return fmt.Sprintf("%s may keep from %s to %s", subject, exact(e.FewestRows), counted(e.MostRows, "row"))
	case EvidencePossibleHotKey:
		return subject + " may share a frequent key with the other side of its join"
	case EvidenceOverrun:
		return fmt.Sprintf("%s has given %s and is heading for %s, not the %s expected",
			subject, counted(r.MeasuredRows, "row"), figure.Of(e.MostRows, figure.Count), exact(r.ExpectedRows))
	case EvidenceProbes:
		return fmt.Sprintf("the join with %s gave %s for %s",
			subject, counted(r.MeasuredRows, "row"), counted(e.ProbeRows, "probe row"))
	case EvidenceSmallPartitions:
		return fmt.Sprintf("%s left only %s in %d partitions", subject, figure.Of(e.Bytes, figure.Bytes), e.Partitions)
	case EvidenceSkewedPartition:
		clause := fmt.Sprintf("one partition of %s holds %s of its %s",
			subject, exact(e.MostRows), counted(r.MeasuredRows, "row"))
		if e.HotKey != nil {
			clause += fmt.Sprintf(", because of %s = %s", e.Column, e.HotKey.Value)
		}
		return clause
	}
	return ""
}

func (r *Replan) rowsClause(subject string) string {
	verb := "gave"
	switch {
	case r.MeasuredRows == nil:
		return subject + " finished"
	case r.Evidence.Sampled:
		verb = "keeps about"
	case r.Evidence.Table != "":
		verb = "kept"
	}
	if *r.MeasuredRows == 0 && !r.Evidence.Sampled {
		return subject + " " + verb + " no rows"
	}
	clause := subject + " " + verb + " " + counted(r.MeasuredRows, "row")
	if r.ExpectedRows != nil && *r.ExpectedRows != *r.MeasuredRows {
		clause += ", not the " + exact(r.ExpectedRows) + " expected"
	}
	return clause
}

func (r *Replan) effectClause() string {
	e := r.Effect
	now, was := listed(e.Now), listed(e.Was)
	switch e.Kind {
	case EffectReordered:
		return e.orderClause()
	case EffectAbandoned:
		return fmt.Sprintf("stage %d is abandoned, and %s", figure.Value(r.DuringStage), e.orderClause())
	case EffectProbesEarlier:
		return now + " is now probed before " + was + e.saving()
	case EffectSidesSwapped:
		return e.sidesClause() + e.saving()
	case EffectBroadcast, EffectShuffled:
		return e.strategyClause()
	case EffectRunsFirst:
		return "it runs first, because the best plan depends on it"
	case EffectRunsEarlier:
		return now + " now runs before " + was + ", so that its keys filter more rows"
	case EffectDropped:
		return e.droppedClause()
	case EffectMerged:
		partitions := "they"
		if r.Evidence.Kind != EvidenceSmallPartitions {
			partitions = "its " + figure.Plural(r.Evidence.Partitions, "partition")
		}
		return partitions + " are merged into " + figure.Plural(e.Tasks, "task")
	case EffectShared:
		if r.Evidence.Kind != EvidenceSkewedPartition {
			return "its skewed partitions are split, which makes " + figure.Plural(e.Tasks, "task") + " in all"
		}
		return "its rows are shared among the workers"
	case EffectReplaced:
		if now == "" {
			return "the " + was + " that needed it is dropped"
		}
		return e.join() + " is a " + now + ", not a " + was
	}
	return ""
}

func (e *Effect) orderClause() string {
	now, was := listed(e.Now), listed(e.Was)
	if now == was { // Either no join is named, or several inputs have one name.
		return "the joins are reordered" + e.saving()
	}
	return now + " replaces " + was + e.saving()
}

func (e *Effect) saving() string {
	if e.Saving == nil {
		return ""
	}
	return fmt.Sprintf(", for %.0f%% less work", min(99, 100**e.Saving))
}

func (e *Effect) join() string {
	if e.Condition == "" {
		return "the join"
	}
	return "the join on " + e.Condition
}

func (e *Effect) sidesClause() string {
	switch {
	case e.Condition != "":
		return e.join() + " builds on its other side"
	case len(e.Was) == 0 || len(e.Now) == 0 || slices.Equal(e.Now, e.Was):
		return "the hash table is built from the other side"
	case len(e.Now) > 1:
		return fmt.Sprintf("%d joins swap sides, the first to build from %s", len(e.Now), e.Now[0])
	}
	return "the hash table is built from " + e.Now[0] + " instead of " + listed(e.Was)
}

func (e *Effect) strategyClause() string {
	table := "the " + figure.Of(e.TableBytes, figure.Bytes) + " hash table of " + listed(e.Now)
	switch {
	case e.Kind == EffectBroadcast:
		return table + " fits in memory, so it is broadcast"
	case figure.Value(e.TableBytes) > figure.Value(e.AllowedBytes):
		return table + " is over the " + figure.Of(e.AllowedBytes, figure.Bytes) + " allowed, so it is shuffled"
	}
	return table + " does not fit beside the others, so it is shuffled"
}

func (e *Effect) droppedClause() string {
	var parts []string
	if e.Joins > 0 {
		parts = append(parts, figure.Plural(e.Joins, "join")+toBe(e.Joins)+"dropped")
	}
	if len(e.Was) > 0 {
		parts = append(parts, listed(e.Was)+toBe(len(e.Was))+"never read")
	}
	return strings.Join(parts, ", and ")
}

// listed is "a, b and c". A long list ends in "and 12 more".
func listed(items []string) string {
	const most = 8
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last >= most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), len(items)-(most-1))
	default:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
}

func toBe(subjects int) string {
	if subjects == 1 {
		return " is "
	}
	return " are "
}
