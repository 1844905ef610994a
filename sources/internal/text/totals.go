package text

// This file warns of a last row that holds totals. It is known by its label, or else by adding up the rows above it.

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var totalLabel = onFirstUse(`(?i)^((grand )?total(s|e|es| général| general)?|sum|summe|` +
	`gesamt(summe|ergebnis)?|totaal|totalt|summa|suma|razem|итого|合计|合計):?$`)

// warnOfTotals tells of the first file that ends as a spreadsheet with a row of totals does.
func (s *Source) warnOfTotals(ctx context.Context, pieces []piece) error {
	const mostAddedUp = 16
	files := 0
	for i, p := range pieces {
		if len(p.lastRow) == 0 || i+1 < len(pieces) && pieces[i+1].file == p.file {
			continue
		}
		rows, err := s.collect(p.file.csv.dialect, string(p.lastRow), true)
		if err != nil || len(rows) == 0 {
			continue // The row is only "", so it has no total.
		}
		cells := rows[0].cells[:min(len(rows[0].cells), p.file.csv.width())]
		label := slices.IndexFunc(cells, func(cell string) bool { return !isBlank(cell) })
		isTotal := len(cells) > 1 && label >= 0 && totalLabel().MatchString(trim(cells[label]))
		if files++; !isTotal && files <= mostAddedUp {
			if isTotal, err = s.addsUp(ctx, p.file, p.lastStart, cells); err != nil {
				return s.explain(ctx, p.file, err)
			}
		}
		if isTotal {
			s.Warn(s.place(ctx, p.file, p.lastStart) + " seems to be a row of totals; it is read like the others, " +
				"so a sum counts it too unless WHERE leaves it out")
			return nil
		}
	}
	return nil
}

// total is a number of the last row, beside the sum of those above it. Terms counts those that are not 0.
type total struct {
	column, length, terms int
	stated, sum           float64
}

func (t total) holds(fewestTerms int) bool {
	return t.terms >= fewestTerms && math.Abs(t.sum-t.stated) <= 1e-9*math.Abs(t.stated)
}

var errNoTotal = errors.New("the last row has no totals")

// addsUp reports whether a file's last row, which begins at an offset, has the sums of the rows above it.
//
// Small numbers add up by chance, as the ids 1, 2 and 3 do. So one sum, of more than a digit, is enough only if the
// row is the only one with an empty first cell. Otherwise all of its numbers must be sums, of three terms or more.
// The sums of an ordinary file soon pass its last row, and the reading stops there.
func (s *Source) addsUp(ctx context.Context, f *file, offset int64, cells []string) (bool, error) {
	habits := f.csv.habits
	d := decoder{options: &s.Options, comma: s.DecimalSeparator == ',' || habits.likelyComma && !habits.decimalPoint}
	var totals []total
	for column, cell := range cells {
		if stated, ok := d.amount(cell); ok && stated != 0 {
			totals = append(totals, total{column: column, length: len(cell), stated: stated})
		}
	}
	if totals == nil {
		return false, nil
	}
	unlabelled := isBlank(cells[0])
	err := s.eachBatchBefore(ctx, f, offset, func(p *csvParser, rows []int32) error {
		labels, _ := p.cells(0, rows)
		unlabelled = unlabelled && !slices.ContainsFunc(labels, isBlank)
		for i := range totals {
			t := &totals[i]
			values, _ := p.cells(t.column, rows)
			for _, value := range values {
				term, _ := d.amount(value)
				t.sum, t.terms = t.sum+term, t.terms+types.BoolToInt(term != 0)
			}
			if !unlabelled && math.Abs(t.sum) > 2*math.Abs(t.stated) {
				return errNoTotal
			}
		}
		return nil
	})
	if errors.Is(err, errNoTotal) {
		return false, nil
	}
	all, length := true, 0
	for _, t := range totals {
		if unlabelled && t.length > 1 && t.holds(2) {
			return true, err
		}
		all, length = all && t.holds(3), length+t.length
	}
	return all && length >= len("100"), err
}

// amount gives 0 for what is no finite number.
func (d *decoder) amount(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(d.standardNumber(trim(cell)), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// eachBatchBefore splits a file's rows up to the one that begins at an offset.
func (s *Source) eachBatchBefore(
	ctx context.Context, f *file, offset int64, visit func(p *csvParser, rows []int32) error,
) error {
	const batchRows, windowBytes = 256, 32 << 10
	if offset == f.start {
		return nil
	}
	from, err := s.reopen(ctx, f, f.start)
	if err != nil {
		return err
	}
	defer from.close()
	from.Reader = io.LimitReader(from.Reader, offset-f.start)
	w := window{account: s.Account}
	defer w.free()
	if err = w.open(from, f.start, windowBytes); err != nil {
		return err
	}
	p := newCSVParser(f.csv, &s.Options, batchRows)
	return w.batches(ctx, p, toEnd, func(_ string, rows int) error { return visit(p, vector.AllRows(rows)) })
}
