package aggregate

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// feeder gives a table the keys and arguments of batches. A table copies the text of its keys, and that which min,
// max and any_value choose, and can be flushed only between batches. So the feeder cuts a batch with much of such
// text into parts that each add no more than a quarter of the allowance, or hold one row.
type feeder struct {
	spec      *Spec
	arguments *expr.Evaluator
	most      int64
	// copied has the text columns that a table may copy.
	copied []copiedColumn

	// whole and part hold the keys and then the arguments.
	whole, part vector.Batch
	repeats     []bool
}

// copiedColumn is a position in feeder.whole, and the length of the longest value of its last dictionary.
type copiedColumn struct {
	position   int
	dictionary uint64
	longest    int
}

// intake takes n rows of keys and arguments.
type intake func(keys, arguments []*vector.Vector, n int) error

func newFeeder(env operator.Env, spec *Spec) (*feeder, error) {
	arguments, err := env.Timings.NewEvaluator(env.Account, spec.arguments, spec.input)
	f := &feeder{spec: spec, arguments: arguments, most: env.Allowance / 4}
	for k, t := range spec.keyTypes() {
		if t.Layout() == types.LayoutString {
			f.copied = append(f.copied, copiedColumn{position: k})
		}
	}
	for _, s := range spec.states {
		// Without keys, each state keeps one value however many rows come. A sketch keeps none.
		if len(spec.keys) > 0 && s.kind != sketchState && s.columns()[0].Layout() == types.LayoutString {
			f.copied = append(f.copied, copiedColumn{position: len(spec.keys) + s.inputs[0]})
		}
	}
	return f, err
}

func (f *feeder) feed(b *vector.Batch, take intake) error {
	keys := len(f.spec.keys)
	return f.arguments.EachNarrow(b, func(rows *vector.Batch, arguments []*vector.Vector) error {
		f.whole.Columns = append(operator.Pick(&f.whole, rows, f.spec.keys).Columns, arguments...)
		if f.surelyFits() {
			return take(f.whole.Columns[:keys], arguments, rows.Rows)
		}
		f.findRepeats()
		for first := 0; first < rows.Rows; {
			part := f.part.Slice(&f.whole, first, f.rowsThatFit(first))
			if err := take(part.Columns[:keys], part.Columns[keys:], part.Rows); err != nil {
				return err
			}
			first += part.Rows
		}
		return nil
	})
}

// surelyFits is the quick test. It looks at no row of a column that has a dictionary of short values.
func (f *feeder) surelyFits() bool {
	var bytes int64
	for i := range f.copied {
		c := &f.copied[i]
		column := f.whole.Columns[c.position]
		if d := column.Dict; d != nil {
			if d.ID != c.dictionary {
				c.dictionary, c.longest = d.ID, 0
				for _, text := range d.Values {
					c.longest = max(c.longest, len(text))
				}
			}
			if bound := int64(c.longest * f.whole.Rows); bound <= f.most/int64(len(f.copied)) {
				bytes += bound
				continue
			}
		}
		for _, text := range column.Str {
			bytes += int64(len(text))
		}
	}
	return bytes <= f.most
}

// findRepeats flags the rows that add no text to a table, because they have the keys and text of the row before.
func (f *feeder) findRepeats() {
	rows := vector.AllRows(f.whole.Rows)
	f.repeats = kernel.AllTrue(f.repeats, len(rows))
	for i, column := range f.whole.Columns {
		isCopied := slices.ContainsFunc(f.copied, func(c copiedColumn) bool { return c.position == i })
		if i < len(f.spec.keys) || isCopied {
			kernel.MatchPairs(column, rows[1:], column, rows, f.repeats[1:])
		}
	}
}

func (f *feeder) rowsThatFit(first int) int {
	var bytes int64
	for row := first; row < f.whole.Rows; row++ {
		if row > first && f.repeats[row] {
			continue
		}
		for _, c := range f.copied {
			bytes += int64(len(f.whole.Columns[c.position].Str[row]))
		}
		if bytes > f.most && row > first {
			return row - first
		}
	}
	return f.whole.Rows - first
}
