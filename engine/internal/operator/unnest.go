package operator

import (
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// An unnest first finds how many rows each row of a batch becomes. It then cuts those rows into batches, and fills
// each batch a column at a time. Many short lists share a batch, and a long one takes many. Elements and repeated
// columns are views of the input's text, so the memory does not depend on the length of a list or the width of a row.

// unnester is one worker's instance of an unnest.
type unnester struct {
	spec      expr.Unnesting
	batchRows int
	begun     *atomic.Int64
	next      Emit
	out       *vector.Batch
	// fills has a function for each column of out.
	fills []fill

	// input is the current batch, args has the values of the sequences' arguments for it, and lengths has the number
	// of elements of each of its rows.
	input   *vector.Batch
	args    []*vector.Vector
	lengths []int64
	// spanned has the elements of each argument that came as spans, and nil for any other.
	spanned []*vector.Vector
	// For each row of out, rows has its row in the input, and places has its element's place from 1.
	rows   []int32
	places []int64
	picks  []int32
}

// fill computes a column of the next batch.
type fill func(out *vector.Vector) error

// Unnest passes on the output columns, which are any of the input's and of those that the unnest adds.
// It adds to begun the number of input rows for which it passes on anything.
func Unnest(env Env, spec expr.Unnesting, input, output []expr.Column, begun *atomic.Int64, next Emit) (Emit, error) {
	u := &unnester{spec: spec, batchRows: env.BatchRows, begun: begun, next: next, out: vector.NewBatch(len(output))}
	var fills []fill
	for i := range input {
		fills = append(fills, u.repeated(i))
	}
	first := 0
	for _, sequence := range spec.Sequences {
		for i, column := range sequence.Output {
			if sequence.Kind == expr.SequenceLists {
				fills = append(fills, u.elements(first+i, column.Type))
			} else {
				fills = append(fills, u.series(first, sequence.Kind))
			}
		}
		first += len(sequence.Args)
	}
	fills = append(fills, u.ordinality)
	positions, err := Positions(slices.Concat(input, spec.Added()), expr.IDs(output))
	if err != nil {
		return nil, err
	}
	for _, at := range positions {
		u.fills = append(u.fills, fills[at])
	}
	if u.spanned = make([]*vector.Vector, first); spec.ReadsPlainLists() {
		return u.fromColumns(input)
	}
	evaluator, err := env.Timings.NewEvaluator(env.Account, spec.Args(), input)
	push := u.push
	return func(b *vector.Batch) error { return evaluator.Each(b, push) }, err
}

// fromColumns takes the lists as they come, which may be as spans.
func (u *unnester) fromColumns(input []expr.Column) (Emit, error) {
	var ids []expr.ColumnID
	for _, list := range u.spec.Args() {
		ids = append(ids, list.Column)
	}
	positions, err := Positions(input, ids)
	lists := &vector.Batch{}
	return func(b *vector.Batch) error {
		for i, at := range positions {
			if u.spanned[i] = nil; b.Elements != nil {
				u.spanned[i] = b.Elements[at]
			}
		}
		return u.push(b, Pick(lists, b, positions).Columns)
	}, err
}

func (u *unnester) push(input *vector.Batch, args []*vector.Vector) error {
	const short = 4
	u.input, u.args = input, args
	if err := u.measure(); err != nil {
		return err
	}
	rows, places := vector.Resize(u.rows, u.batchRows), vector.Resize(u.places, u.batchRows)
	n, least := 0, int64(types.BoolToInt(u.spec.Outer))
	for row, length := range u.lengths {
		// Most lists are short, and writing past their end costs less than a mispredicted loop.
		if length = max(length, least); length <= short && n+short < len(rows) {
			r := int32(row)
			*(*[short]int32)(rows[n:]) = [short]int32{r, r, r, r}
			*(*[short]int64)(places[n:]) = [short]int64{1, 2, 3, 4}
			n += int(length)
			continue
		}
		for place := range length {
			rows[n], places[n] = int32(row), place+1
			if n++; n < len(rows) {
				continue
			}
			if err := u.emit(rows, places); err != nil {
				return err
			}
			n = 0
		}
	}
	return u.emit(rows[:n], places[:n])
}

// measure finds the length of each row's longest sequence.
func (u *unnester) measure() error {
	u.lengths = vector.Resize(u.lengths, u.input.Rows)
	clear(u.lengths)
	first := 0
	for _, sequence := range u.spec.Sequences {
		switch args := u.args[first:]; {
		case sequence.Kind != expr.SequenceLists:
			if err := u.measureSeries(args, sequence.Kind); err != nil {
				return err
			}
		case u.spanned[first] != nil:
			for row, span := range args[0].I64[:u.input.Rows] {
				_, count := vector.UnpackSpan(span)
				u.lengths[row] = max(u.lengths[row], int64(count))
			}
		default:
			for row, list := range args[0].Str[:u.input.Rows] {
				u.lengths[row] = max(u.lengths[row], int64(nested.Count(list)))
			}
		}
		first += len(sequence.Args)
	}
	return nil
}

func (u *unnester) measureSeries(args []*vector.Vector, kind expr.SequenceKind) error {
	var series function.Progression
	for row := range u.lengths {
		if err := startSeries(&series, args, row, kind); err != nil {
			return err
		}
		u.lengths[row] = max(u.lengths[row], series.Rows)
	}
	return nil
}

func startSeries(series *function.Progression, args []*vector.Vector, row int, kind expr.SequenceKind) error {
	return series.Reset(args[0].Value(row), args[1].Value(row), args[2].Value(row), kind == expr.SequenceSeries)
}

func (u *unnester) emit(rows []int32, places []int64) error {
	if u.rows, u.places, u.out.Rows = rows, places, len(rows); len(rows) == 0 {
		return nil
	}
	begun := 0
	for _, place := range places {
		begun += types.BoolToInt(place == 1)
	}
	u.begun.Add(int64(begun))
	for i, fill := range u.fills {
		if err := fill(u.out.Columns[i]); err != nil {
			return err
		}
	}
	return u.next(u.out)
}

func (u *unnester) repeated(column int) fill {
	return func(out *vector.Vector) error {
		out.Gather(u.input.Columns[column], u.rows)
		return nil
	}
}

// elements reads the lists of one argument. What is left of a list waits for the next batch.
func (u *unnester) elements(arg int, element types.Type) fill {
	var items []string
	var left string
	return func(out *vector.Vector) error {
		if u.spanned[arg] != nil {
			u.gatherSpans(out, u.args[arg].I64, u.spanned[arg])
			return nil
		}
		items = vector.Resize(items, len(u.rows))
		lists, rest := u.args[arg].Str, left
		for i, place := range u.places {
			if place == 1 {
				rest = lists[u.rows[i]]
			}
			items[i], rest = nested.Cut(rest)
		}
		left = rest
		out.SetItems(element, items)
		return nil
	}
}

// gatherSpans is elements for lists that were never encoded. Text keeps the codes of its dictionary.
func (u *unnester) gatherSpans(out *vector.Vector, spans []int64, elements *vector.Vector) {
	if elements.Len() == 0 {
		out.Fill(types.NullOf(elements.Type), len(u.rows))
		return
	}
	// The lists of a batch follow each other, so unless a row is padded, its elements are one run.
	n := len(u.rows)
	first, _ := vector.UnpackSpan(spans[u.rows[0]])
	last, count := vector.UnpackSpan(spans[u.rows[n-1]])
	start, end := int64(first)+u.places[0]-1, int64(last)+u.places[n-1]
	if end-start == int64(n) && u.places[n-1] <= int64(count) {
		out.ResetAs(elements.Type, elements.Layout, n)
		if out.CopyRows(0, elements, int(start), n); elements.Dict != nil {
			out.Dict, out.Codes = elements.Dict, append(out.Codes[:0], elements.Codes[start:end]...)
		}
		return
	}
	u.picks = vector.Resize(u.picks, len(u.rows))
	picks, rows, padded := u.picks, u.rows, false
	for i, place := range u.places {
		first, count := vector.UnpackSpan(spans[rows[i]])
		if picks[i] = first + int32(place) - 1; place > int64(count) {
			picks[i], padded = 0, true
		}
	}
	out.Gather(elements, picks)
	for i := 0; padded && i < len(rows); i++ {
		if _, count := vector.UnpackSpan(spans[rows[i]]); u.places[i] > int64(count) {
			out.SetNull(i)
		}
	}
}

// series counts by the three arguments from the first on.
func (u *unnester) series(first int, kind expr.SequenceKind) fill {
	var series function.Progression
	return func(out *vector.Vector) error {
		args := u.args[first:]
		out.Reset(args[0].Type, len(u.rows))
		for i, place := range u.places {
			if place == 1 {
				if err := startSeries(&series, args, int(u.rows[i]), kind); err != nil {
					return err
				}
			}
			switch {
			case place > series.Rows:
				out.SetNull(i)
			case out.Layout == types.LayoutInt64:
				out.I64[i] = series.Int(place - 1)
			case out.Layout == types.LayoutInt128:
				out.I128[i] = series.Wide(place - 1)
			default:
				out.F64[i] = series.Float(place - 1)
			}
		}
		return nil
	}
}

func (u *unnester) ordinality(out *vector.Vector) error {
	out.Reset(types.BigInt, len(u.rows))
	copy(out.I64, u.places)
	for i := 0; u.spec.Outer && i < len(u.rows); i++ {
		if u.lengths[u.rows[i]] == 0 {
			out.SetNull(i)
		}
	}
	return nil
}
