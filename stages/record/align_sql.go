package record

import (
	"slices"
	"strings"
)

// alignSQL aligns two queries line by line. Lines that differ only in white space are the same.
func alignSQL(baseline, candidate string) (changes []SQLChange) {
	if slices.Equal(strings.Fields(baseline), strings.Fields(candidate)) {
		return nil
	}
	left, leftWords := splitLines(baseline)
	right, rightWords := splitLines(candidate)
	i, j := 0, 0
	for _, pair := range append(commonLines(leftWords, rightWords), [2]int{len(left), len(right)}) {
		for ; i < pair[0]; i++ {
			changes = append(changes, SQLChange{Kind: ChangeRemoved, BaselineLine: i + 1, Text: left[i]})
		}
		for ; j < pair[1]; j++ {
			changes = append(changes, SQLChange{Kind: ChangeAdded, CandidateLine: j + 1, Text: right[j]})
		}
		if i, j = i+1, j+1; j <= len(right) {
			changes = append(changes, SQLChange{Kind: ChangeSame, BaselineLine: i, CandidateLine: j, Text: right[j-1]})
		}
	}
	return changes
}

// splitLines gives each line as it is, and with single spaces between its words.
func splitLines(sql string) (lines, words []string) {
	for line := range strings.Lines(strings.TrimRight(sql, " \t\r\n")) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
		words = append(words, strings.Join(strings.Fields(line), " "))
	}
	return lines, words
}

// alignCTEs pairs CTEs by name. Where a query uses a name twice, they are paired in the order of the text.
func alignCTEs(baseline, candidate *Run) (changes []CTEChange) {
	if len(baseline.CTEs)+len(candidate.CTEs) == 0 {
		return nil
	}
	unpaired := map[string][]int{}
	for i := range baseline.CTEs {
		cte := &baseline.CTEs[i]
		name := strings.ToLower(cte.Name)
		unpaired[name] = append(unpaired[name], i)
		changes = append(changes, CTEChange{Name: cte.Name, Baseline: cte})
	}
	for i := range candidate.CTEs {
		cte := &candidate.CTEs[i]
		if name := strings.ToLower(cte.Name); len(unpaired[name]) > 0 {
			changes[unpaired[name][0]].Candidate, unpaired[name] = cte, unpaired[name][1:]
		} else {
			changes = append(changes, CTEChange{Name: cte.Name, Candidate: cte})
		}
	}
	return append(changes, CTEChange{Baseline: baseline.outsideCTEs(), Candidate: candidate.outsideCTEs()})
}

// outsideCTEs is the part of the query that is in no CTE.
func (r *Run) outsideCTEs() *Block {
	rest := &Block{Rows: r.Rows}
	if len(r.Lines) == 0 {
		return rest
	}
	seconds := 0.0
	for _, line := range r.Lines {
		seconds += line.Seconds
	}
	for _, cte := range r.CTEs {
		if cte.Seconds != nil {
			seconds -= *cte.Seconds
		}
	}
	rest.Seconds = Known(max(seconds, 0))
	return rest
}
