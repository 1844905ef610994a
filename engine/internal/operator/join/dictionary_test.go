package join

import (
	"strconv"
	"testing"

	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func TestTextWithFewValuesComesOutCoded(t *testing.T) {
	const rows = 2*leastCodedRows + 77
	for name, c := range map[string]struct {
		label func(key int64) int64
		// few says that equal values share a code. Otherwise each row has its own.
		few bool
	}{
		"few values": {func(key int64) int64 { return key%7 + key/50_000 }, true},
		"many":       {func(key int64) int64 { return key }, false},
		"many only later on": {func(key int64) int64 {
			return min(max(key, leastCodedRows), leastCodedRows+2*maxValuesPerTask)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			env, free := operatortest.Env(t, 256<<20, vector.BatchRows)
			defer free()
			want := func(key int64) types.Value {
				if key%11 == 0 {
					return types.NullOf(types.Text)
				}
				return types.TextValue(strconv.FormatInt(c.label(key), 10))
			}
			batches := operatortest.Integers(rows, func(row int64) int64 { return row })
			for _, b := range batches {
				b.Columns = append(b.Columns, vector.New(types.Text, b.Rows))
				for row, key := range b.Columns[0].I64 {
					b.Columns[1].Set(row, want(key))
				}
			}
			spec := Spec{
				Pairs: true, RepeatsBuildRows: true, Probe: operatortest.Columns(1, types.BigInt, types.Text),
				Build: operatortest.Columns(3, types.BigInt, types.Text),
			}
			spec.Output = []expr.Column{spec.Probe[0], spec.Build[1]}
			spec.ProbeKeys = []int{0}
			spec.BuildKeys = []int{0}
			spec.NullsMatch = []bool{false}
			seen := 0
			err := run(env, &spec, batches, batches, func(b *vector.Batch) error {
				text := b.Columns[1]
				for row, key := range b.Columns[0].I64 {
					if text.Value(row) != want(key) || (len(text.Dict.Values) < rows) != c.few ||
						text.Dict.Values[text.Codes[row]] != text.Str[row] {
						t.Fatalf("key %d has %v, with a dictionary of %d", key, text.Value(row), len(text.Dict.Values))
					}
				}
				seen += b.Rows
				return nil
			})
			if err != nil || seen != rows {
				t.Fatalf("%d rows of %d: %v", seen, rows, err)
			}
		})
	}
}
