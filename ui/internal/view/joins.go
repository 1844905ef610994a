package view

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// joinSide is one input of a join. Its rows are those that reached the join.
type joinSide struct {
	name          string
	rows, matched *int64
}

// joinSides gives nothing for an operator that is no join, or whose rows are not known.
func joinSides(o *record.Operator) []joinSide {
	probe, build, _, ok := o.JoinRows()
	if o.Join == nil || !ok {
		return nil
	}
	return []joinSide{{o.Join.Probe, &probe, o.Join.ProbeRowsMatched}, {o.Join.Build, &build, o.Join.BuildRowsMatched}}
}

// joinFlow is a join's rows in and out: "orders 2.0M ⋈ payments 3.0M → 3.0M", or that without the names.
func joinFlow(o *record.Operator, named bool) text.Line {
	var inputs []text.Line
	for _, side := range joinSides(o) {
		rows := text.Plain.Text(figure.Count(*side.rows))
		if named {
			rows = text.Join(text.Gap(1), text.Dim.Text(side.name), rows)
		}
		inputs = append(inputs, rows)
	}
	if inputs == nil {
		return nil
	}
	_, _, given, _ := o.JoinRows()
	return text.Cat(text.Join(text.Dim.Text(" ⋈ "), inputs...), text.Dim.Text(" → "), known(&given, figure.Count))
}

// joinMatches says for each side how many of its rows found a match, and how often.
func joinMatches(o *record.Operator) (sides []text.Line) {
	for i, side := range joinSides(o) {
		if side.matched == nil || o.Join.Pairs == nil || *side.rows == 0 {
			continue
		}
		name := cmp.Or(side.name, []string{"probe side", "build side"}[i])
		if o.Join.Probe == o.Join.Build && side.name != "" {
			name += []string{" (probe)", " (build)"}[i]
		}
		sides = append(sides, text.Dim.Text(name+": "+matching(*side.rows, *side.matched, *o.Join.Pairs)))
	}
	return sides
}

// matching never rounds a few unmatched or repeated rows away, since they are what a user looks for.
func matching(rows, matched, pairs int64) string {
	share := fmt.Sprintf("%.0f%% match", 100*ratio(matched, rows))
	switch {
	case matched == 0:
		return "none match"
	case matched >= rows:
		share = "all match"
	case ratio(matched, rows) > 0.99:
		share = "all but " + figure.Count(rows-matched) + " match"
	case ratio(matched, rows) < 0.01:
		share = "only " + figure.Count(matched) + " match"
	}
	switch times := ratio(pairs, matched); {
	case pairs <= matched:
		return share + " once"
	case times < 1.05:
		return share + ", with " + figure.Plural(pairs-matched, "repeat")
	case times < 100:
		return share + " " + strconv.FormatFloat(times, 'f', 1, 64) + " times"
	default:
		return share + " " + figure.Count(int64(times+0.5)) + " times"
	}
}
