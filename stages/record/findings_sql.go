package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/daftui/daftui/internal/figure"
)

// The calls on a line are costly from costlyShare of the time, if they take costlyRowSeconds for each row of their
// operator's input. Plain arithmetic takes far less, and there is nothing to advise about it.
const (
	costlyShare      = 0.2
	costlyRowSeconds = 20e-9
)

// costlyLine is the calls on one line. An operator is that of the costliest.
type costlyLine struct {
	placed
	costliest Expression
	seconds   float64
	functions map[string]float64
}

func (d diagnosis) costlyExpressions() (findings []Finding) {
	if d.run.Status == Running {
		return nil
	}
	lines := map[int]*costlyLine{}
	for _, o := range d.operators {
		if d.testsMultipliedRows(o) {
			continue
		}
		for _, e := range o.Expressions {
			if e.Function == "" || d.isWaste(o, e) {
				continue
			}
			number := d.lines.Line(e.Span.Offset)
			if lines[number] == nil {
				lines[number] = &costlyLine{placed: o, costliest: e, functions: map[string]float64{}}
			}
			line := lines[number]
			line.seconds, line.functions[e.Function] = line.seconds+e.Seconds, line.functions[e.Function]+e.Seconds
			if e.Seconds > line.costliest.Seconds {
				line.placed, line.costliest = o, e
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(lines)) {
		line := lines[number]
		isDear := line.costliest.Seconds >= costlyRowSeconds*float64(d.rowsInto(line.Operator))
		if isDear && d.matters(line.seconds) && line.seconds >= costlyShare*d.total {
			findings = append(findings, d.costlyExpression(line).onLine(number))
		}
	}
	return findings
}

// testsMultipliedRows reports whether an operator tests the pairs of a join that has a finding for their number.
func (d diagnosis) testsMultipliedRows(o placed) bool {
	if o.Kind == OpFilter && len(o.Children) == 1 && o.Children[0] != nil {
		p, multiplies := d.pairingOf(placed{o.stage, o.Children[0]})
		return multiplies && p.filter != nil
	}
	_, multiplies := d.pairingOf(o)
	return multiplies
}

// isWaste reports whether an expression is in a condition that has a finding for the rows that it made a scan read.
func (d diagnosis) isWaste(o placed, e Expression) bool {
	return slices.ContainsFunc(d.waste, func(w WastefulScan) bool {
		return w.Scan == o.ID && anyHolds(w.Spans, e.Span.Offset)
	})
}

// rowsInto is the most rows that an operator's expressions can have been computed for.
func (d diagnosis) rowsInto(o *Operator) (rows int64) {
	switch {
	case o.Scan != nil:
		return figure.Value(o.Scan.RowsRead)
	case o.Join != nil:
		return figure.Value(o.Join.PairsTested)
	}
	for _, input := range d.inputs(o) {
		rows += figure.Value(input.Rows)
	}
	return rows
}

func (d diagnosis) costlyExpression(line *costlyLine) Finding {
	names := slices.SortedFunc(maps.Keys(line.functions), func(a, b string) int {
		return cmp.Or(cmp.Compare(line.functions[b], line.functions[a]), cmp.Compare(a, b))
	})
	subject := d.quote(line.costliest.Span)
	share := d.share(line.functions[names[0]])
	problem := fmt.Sprintf("%s took %s of the time", functionName(names[0]), share)
	if len(names) > 1 && d.matters(line.functions[names[1]]) {
		problem += fmt.Sprintf(" and %s %s", functionName(names[1]), d.share(line.functions[names[1]]))
	}
	problem += ", in " + subject + "."
	advice := "Compute it once and store it as a column, or after the rows have been filtered or grouped."
	switch line.Family() {
	case OpScan, OpFilter:
		advice = "Compute it once and store it as a column, or add a plain condition that rules most rows out first."
	case OpJoin:
		advice = "It is computed for every pair of rows. Compute what you can of it before the join."
	}
	return d.finding(line.placed, FindingCostlyExpression, problem, advice).about(share).costing(line.seconds)
}

// functionName spells a function so that it can begin a sentence.
func functionName(name string) string {
	if first := name[0]; first >= 'a' && first <= 'z' {
		return name
	}
	return "The operator " + name
}

// needlessDistincts finds each DISTINCT and UNION that gave as many rows as it was given.
func (d diagnosis) needlessDistincts() (findings []Finding) {
	for _, final := range d.operators {
		if final.Kind != OpAggregate || final.stage.Status != Done || figure.Value(final.Origin).Keyword == "" {
			continue
		}
		first := d.inputs(final.Operator)
		if len(first) != 1 || final.Rows == nil || *final.Rows != d.rowsInto(first[0]) {
			continue
		}
		seconds := figure.Value(final.Seconds) + figure.Value(first[0].Seconds)
		if !d.matters(seconds) {
			continue
		}
		share := d.share(seconds)
		problem := fmt.Sprintf("%s removed none of its %s, and took %s of the time.",
			final.subject(), figure.Plural(*final.Rows, "row"), share)
		advice := "If the rows are always unique, leave it out."
		if final.Origin.Keyword == KeywordUnion {
			advice = "If the rows are always unique, write UNION ALL."
		}
		findings = append(findings,
			d.finding(final, FindingNeedlessDistinct, problem, advice).about(share).costing(seconds))
	}
	return findings
}
