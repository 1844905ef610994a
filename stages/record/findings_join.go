package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

const (
	// A join multiplies rows if it tests multiplyFactor times as many pairs as its larger input has rows.
	multiplyFactor = 3
	// hotShare is the share of those pairs from which one key is blamed.
	hotShare = 0.3
)

// fanOuts gives one finding for each join, however many calls it has spoilt.
func (d diagnosis) fanOuts() (findings []Finding) {
	type repeated struct {
		join  int
		table string
	}
	calls := map[repeated]int{}
	for _, f := range d.run.FanOuts {
		calls[repeated{f.Join, f.Table}]++
	}
	for _, f := range d.run.FanOuts {
		key, join := repeated{f.Join, f.Table}, d.byID[f.Join]
		if calls[key] == 0 || join.Operator == nil {
			continue
		}
		subject := d.quote(f.Call) + " counts"
		if others := calls[key] - 1; others > 0 {
			subject = fmt.Sprintf("%s and %s count", d.quote(f.Call), figure.Plural(others, "other aggregate"))
		}
		calls[key] = 0
		findings = append(findings, d.fanOut(f, subject, join))
	}
	return findings
}

func (d diagnosis) fanOut(f FanOut, subject string, join placed) Finding {
	table, other := cmp.Or(f.Table, "a subquery"), cmp.Or(f.Other, "the other side")
	cause, copies := "the join with "+other, ""
	advice := fmt.Sprintf("Group %s to one row for each key before the join, or use EXISTS if it only filters.", other)
	if join.Kind == OpUnnest {
		cause, advice = "the unnest", "Aggregate each row's elements in a subquery, or use EXISTS if they only filter."
	}
	if offset, known := join.Offset(); known {
		cause += fmt.Sprintf(" on line %d", d.lines.Line(offset))
	}
	problem := fmt.Sprintf("%s rows of %s more than once: %s repeats them.", subject, table, cause)
	if f.Rows != nil && f.Copies != nil {
		copies = figure.Exact(*f.Copies)
		problem = fmt.Sprintf("%s rows of %s more than once: %s turned %s into %s.",
			subject, table, cause, figure.Plural(*f.Rows, "row"), copies)
	}
	if f.AcrossGroups {
		problem += " Even if the copies are in different groups, these add up to more than the whole."
	}
	finding := d.finding(join, FindingFanOut, problem, advice).about(copies).onLine(d.lines.Line(f.Call.Offset))
	finding.Seconds = nil
	return finding
}

func (d diagnosis) unjoinedTables() (findings []Finding) {
	for _, table := range d.run.Unjoined {
		join := d.byID[table.Join]
		if join.Operator == nil {
			continue
		}
		rows := figure.Plural(table.Rows, "row")
		problem := fmt.Sprintf("No condition joins %s, so each of its %s meets every row of the other tables.",
			table.Table, rows)
		advice := fmt.Sprintf("Add the condition on %s. If every pair is meant, write CROSS JOIN.", table.Table)
		finding := d.finding(join, FindingUnjoinedTable, problem, advice).about(rows)
		findings = append(findings, finding.onLine(d.lines.Line(table.At.Offset)).costing(d.secondsFrom(join.Operator)))
	}
	return findings
}

// secondsFrom is the time of an operator, and of those in its stage that take its rows.
func (d diagnosis) secondsFrom(o *Operator) (seconds float64) {
	for ; o != nil; o = d.parents[o] {
		seconds += figure.Value(o.Seconds)
	}
	return seconds
}

// pairing is a join that tested many more pairs than it was given rows.
type pairing struct {
	placed
	probeRows, buildRows, tested int64
	seconds                      float64
	// filter is set where the join gives every pair, and its condition is tested afterwards since it can fail.
	filter *Operator
}

// costlyJoins names the cause for each join that multiplied rows.
func (d diagnosis) costlyJoins() (findings []Finding) {
	for _, join := range d.operators {
		p, multiplies := d.pairingOf(join)
		isTold := slices.ContainsFunc(d.run.Unjoined, func(table Unjoined) bool { return table.Join == join.ID })
		if !multiplies || isTold {
			continue
		}
		finding := d.multipliedRows(p)
		if subquery := d.correlatedSubquery(join); subquery != nil {
			finding = d.costlySubquery(p, subquery)
		} else if join.Join != nil && join.Join.HotKey != nil && join.Join.HotKey.Share >= hotShare {
			finding = d.hotKey(p)
		}
		if join.Seconds != nil {
			finding = finding.costing(p.seconds)
		}
		findings = append(findings, finding)
	}
	return findings
}

func (d diagnosis) pairingOf(join placed) (p pairing, multiplies bool) {
	probe, build, given, known := join.JoinRows()
	if join.stage.Status == Running || join.Family() != OpJoin || !known {
		return p, false
	}
	p = pairing{join, probe, build, given, d.secondsFrom(join.Operator), nil}
	if join.Join != nil {
		p.tested = max(p.tested, figure.Value(join.Join.PairsTested))
		if above := d.parents[join.Operator]; join.Join.Cross && above != nil && above.Kind == OpFilter {
			p.filter = above
		}
		// A small CROSS JOIN is usually meant, as one of days and channels is.
		if p.seconds < leastShare*d.total || join.Join.Cross && !d.matters(p.seconds) {
			return p, false
		}
	}
	return p, p.tested >= leastRows && p.tested/max(p.probeRows, p.buildRows, 1) >= multiplyFactor
}

func (d diagnosis) multipliedRows(p pairing) Finding {
	in := figure.Exact(p.probeRows) + " and " + figure.Exact(p.buildRows)
	_, _, given, _ := p.JoinRows()
	out, tested := figure.Exact(given), figure.Exact(p.tested)
	problem := fmt.Sprintf("%s multiplied rows: %s went in, %s came out.", p.subject(), in, out)
	advice := "Rows match many on both sides: look for a missing condition, or aggregate one side first."
	switch {
	case p.filter != nil:
		problem = fmt.Sprintf("%s has no equality, so it tested all %s pairs of its %s rows, to give %s.",
			p.subject(), out, in, figure.Exact(figure.Value(p.filter.Rows)))
		advice = "Compute a key on each side, and join on that as well."
		finding := d.finding(p.placed, FindingRowsMultiplied, problem, advice).about(out)
		if offset, known := p.filter.Offset(); known {
			finding = finding.onLine(d.lines.Line(offset))
		}
		return finding
	case p.Join != nil && p.Join.Cross:
		problem = fmt.Sprintf("%s has no condition: %s rows went in, %s came out.", p.subject(), in, out)
		advice = "Filter or aggregate its inputs first."
	case p.tested > 2*given:
		problem = fmt.Sprintf("%s tested %s pairs of its %s rows, to give %s.", p.subject(), tested, in, out)
		advice = "An equality that fewer rows share would spare it most of them."
		return d.finding(p.placed, FindingRowsMultiplied, problem, advice).about(tested)
	}
	return d.finding(p.placed, FindingRowsMultiplied, problem, advice).about(out)
}

func (d diagnosis) hotKey(p pairing) Finding {
	hot := p.Join.HotKey
	share := hot.sampledShare()
	problem := fmt.Sprintf("The key %s makes %s of the %s pairs that %s tested.",
		hot.Value, share, figure.Exact(p.tested), p.name())
	advice := fmt.Sprintf("If %s is a placeholder, leave it out on both sides. Otherwise group its rows first.",
		hot.Value)
	return d.finding(p.placed, FindingHotKey, problem, advice).about(share)
}

func (k *HotKey) sampledShare() string {
	if k.Share > 0.98 {
		return "nearly all"
	}
	return "about " + percent(k.Share)
}

// correlatedSubquery gives the subquery that a join ties to the query around it, if it does that. Such a join has its
// condition in the subquery, and a table of the outer query below it.
func (d diagnosis) correlatedSubquery(join placed) (found *Block) {
	at, known := join.Offset()
	for i := range d.run.Subqueries {
		if subquery := &d.run.Subqueries[i]; known && subquery.Span.Holds(at) {
			found = subquery
		}
	}
	isOuter := func(o *Operator) bool {
		at, known := o.Offset()
		return o.Scan != nil && known && !found.Span.Holds(at)
	}
	if found == nil || !d.anyBelow(join.Operator, isOuter) {
		return nil
	}
	return found
}

func (d diagnosis) costlySubquery(p pairing, subquery *Block) Finding {
	tested := figure.Exact(p.tested)
	problem := fmt.Sprintf("The correlated subquery took %s of the time: it tested %s pairs of inner and outer rows.",
		d.share(p.seconds), tested)
	advice := "A window function finds earlier or later rows in one pass. Otherwise narrow the subquery's condition."
	if hot := p.Join.HotKey; hot != nil && hot.Share >= hotShare {
		problem += fmt.Sprintf(" The key %s makes %s of them.", hot.Value, hot.sampledShare())
	}
	return d.finding(p.placed, FindingCostlySubquery, problem, advice).about(tested).onLine(subquery.Line)
}
