package expr

import (
	"slices"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// With room for only a few bytes of text, or only a few rows, batches are cut at every kind of place.
func TestCuttingABatchChangesNoValue(t *testing.T) {
	cuts := 0
	for seed := range uint64(1500) {
		g := newGenerator(seed)
		e := g.expr(oneOf(g, types.Boolean, types.Text), 1+g.IntN(4))
		b := g.batch([]*vector.Dictionary{nil, vector.NewDictionary([]string{"", "1", "2", "1"})})
		want, err := g.expected(e, b)
		if err != nil {
			continue
		}
		evaluator, done := must(NewEvaluator(nil, []*Expr{e}, g.columns)), 0
		evaluator.room.store.Room, evaluator.room.step = g.IntN(40), oneOf(g, 3, 70, vector.BatchRows)
		err = evaluator.Each(b, func(part *vector.Batch, values []*vector.Vector) error {
			if fault := difference(values[0], want[done:done+part.Rows]); fault != "" {
				t.Fatalf("seed %d: %s from row %d\n%s", seed, e, done, fault)
			}
			done, cuts = done+part.Rows, cuts+types.BoolToInt(part != b)
			return nil
		})
		if err != nil || done != b.Rows {
			t.Fatalf("seed %d: %s gave %d of %d rows: %v", seed, e, done, b.Rows, err)
		}
		if e.Type != types.Boolean {
			continue
		}
		whole, cut := must(NewPredicate(nil, e, g.columns)), must(NewPredicate(nil, e, g.columns))
		cut.room.store.Room, cut.room.step = g.IntN(40), oneOf(g, 3, 70, vector.BatchRows)
		if rows, err := whole.Select(b); err == nil && !slices.Equal(rows, must(cut.Select(b))) {
			t.Fatalf("seed %d: %s selects other rows when it is cut", seed, e)
		}
	}
	if cuts < 1000 {
		t.Errorf("only %d parts were cut", cuts)
	}
}
