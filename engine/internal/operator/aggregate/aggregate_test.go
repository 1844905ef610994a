package aggregate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func run(env operator.Env, spec *Spec, batches []*vector.Batch, emit operator.Emit) error {
	states := env.Store.New(env.Account, spec.Schema, exchange.Options{
		Partitions: min(1+15*len(spec.keys), 16), Keys: exchange.AllColumns(len(spec.keys)),
	})
	writer := states.NewWriter(env.Allowance)
	partial, err := NewPartial(env, spec, Estimate{Rows: float64(len(batches) * vector.BatchRows)}, writer.Push)
	if err != nil {
		return err
	}
	if err := env.Serial(len(batches), func(i int) error { return partial.Push(batches[i]) }); err != nil {
		return err
	}
	if err := partial.Close(); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	final := NewFinal(env, spec, emit)
	defer final.Close()
	return env.Serial(states.Partitions(), func(i int) error { return final.Merge(states.Pages(i, 1), true) })
}

func callsOver(arg expr.Column) []expr.Aggregate {
	call := func(name string, result types.Type) expr.Aggregate {
		return expr.Aggregate{Func: name, Args: []*expr.Expr{expr.Ref(arg)}, Output: expr.Column{Type: result}}
	}
	calls := []expr.Aggregate{call("count", types.BigInt), call("min", arg.Type), call("max", arg.Type)}
	switch arg.Type.Kind {
	case types.KindBigInt:
		return append(calls, call("sum", types.Decimal(38, 0)), call("avg", types.Double), call("bit_xor", arg.Type))
	case types.KindDecimal, types.KindInterval:
		return append(calls, call("sum", arg.Type))
	default:
		return calls
	}
}

// byFolding is the same aggregation a row at a time, through the window functions' states.
func byFolding(keys int, calls []expr.Aggregate, batches []*vector.Batch) (lines []string, err error) {
	type group struct {
		keys   []types.Value
		states []Running
	}
	groups, folders := map[string]*group{}, make([]Folder, len(calls))
	for i, call := range calls {
		folders[i], _ = NewFolder(call.Func, call.Args[0].Type, call.Output.Type)
	}
	if keys == 0 {
		groups[""] = &group{states: make([]Running, len(calls))}
	}
	for _, b := range batches {
		for row, values := range vectortest.Rows(b) {
			name := vectortest.Line(values[:keys])
			if groups[name] == nil {
				groups[name] = &group{values[:keys:keys], make([]Running, len(calls))}
			}
			for i := range calls {
				one := folders[i].Of(b.Columns[keys:], 0, row)
				if err := folders[i].Merge(&groups[name].states[i], &one); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, g := range groups {
		for i := range calls {
			value, err := folders[i].Result(&g.states[i])
			if err != nil {
				return nil, err
			}
			g.keys = append(g.keys, value)
		}
		lines = append(lines, vectortest.Line(g.keys))
	}
	return lines, nil
}

func check(t interface{ Fatalf(string, ...any) }, env operator.Env, schema []types.Type, batches []*vector.Batch) {
	input, keys := operatortest.Columns(1, schema...), len(schema)-1
	calls := callsOver(input[keys])
	spec, err := NewSpec(input, input[:keys], calls)
	var got []string
	if err == nil {
		err = run(env, spec, batches, func(b *vector.Batch) error {
			got = append(got, vectortest.Lines(b)...)
			return nil
		})
	}
	want, wantErr := byFolding(keys, calls, batches)
	if err != nil || wantErr != nil || len(got) != len(want) || env.Account.Budget().Used() != 0 {
		t.Fatalf("%d groups (%v), not %d (%v); %d bytes left reserved", len(got), err, len(want), wantErr,
			env.Account.Budget().Used())
	}
	slices.Sort(got)
	slices.Sort(want)
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("got %s, want %s", got[i], want[i])
		}
	}
}

func TestGroupsAgreeWithFoldingRowByRow(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		env, free := operatortest.Env(t, rapid.SampledFrom([]int64{4 << 10, 64 << 10, 8 << 20}).Draw(r, "allowance"),
			rapid.SampledFrom([]int{5, 4096}).Draw(r, "batch"))
		defer free()
		schema := vectortest.Schema().Draw(r, "schema")
		check(r, env, schema, rapid.SliceOfN(vectortest.Batch(schema, 300), 0, 8).Draw(r, "batches"))
	})
}

var keyShapes = map[string]func(int64) int64{
	"few":              operatortest.Scattered(5),
	"dense":            operatortest.Scattered(30_000),
	"sparse":           func(row int64) int64 { return operatortest.Scattered(30_000)(row) << 30 },
	"clustered":        func(row int64) int64 { return row / 4 * 3 },
	"stretches":        func(row int64) int64 { return (row/20_000 + int64(types.BoolToInt(row == 50_000))) << 40 },
	"unique":           operatortest.Scattered(1 << 40),
	"beside a hot key": func(row int64) int64 { return row / 4 * 40 * min(row/4%5, 1) },
}

func TestEveryShapeOfKey(t *testing.T) {
	for name, key := range keyShapes {
		t.Run(name, func(t *testing.T) {
			env, free := operatortest.Env(t, 16<<20, vector.BatchRows)
			defer free()
			check(t, env, []types.Type{types.BigInt, types.BigInt},
				operatortest.Integers(80_000, key, operatortest.Scattered(1<<62)))
		})
	}
}

// Keys from the build side of a join have a large dictionary, and may share their codes.
func TestTextKeysWithLargeDictionaries(t *testing.T) {
	const values, rows = 5000, 700
	random := rand.New(rand.NewPCG(1, 2))
	dictionary := func(distinct int) *vector.Dictionary {
		texts := make([]string, values)
		for i := range texts {
			texts[i] = strings.Repeat("x", i%distinct)
		}
		return vector.NewDictionary(texts)
	}
	for range 12 {
		dictionaries := []*vector.Dictionary{dictionary(3), dictionary(7), dictionary(2)}
		var batches []*vector.Batch
		for range 8 {
			b := &vector.Batch{Rows: rows}
			codes, spread := make([]uint32, rows), 1+random.IntN(60)
			for k, d := range dictionaries {
				if k == 0 || random.IntN(4) == 0 {
					codes = make([]uint32, rows)
					for row := range codes {
						codes[row] = uint32(random.IntN(spread))
					}
				}
				key, hasNulls := vector.New(types.Text, rows), random.IntN(3) == 0
				for row, code := range codes {
					if key.Str[row] = d.Values[code]; hasNulls && key.Str[row] == "" && random.IntN(2) == 0 {
						key.SetNull(row)
					}
				}
				key.Dict, key.Codes = d, codes
				b.Columns = append(b.Columns, key)
			}
			numbers := operatortest.Integers(rows, operatortest.Scattered(3), operatortest.Scattered(1<<40))
			b.Columns = append(b.Columns, numbers[0].Columns...)
			batches = append(batches, b)
		}
		env, free := operatortest.Env(t, []int64{512 << 10, 16 << 20}[random.IntN(2)], vector.BatchRows)
		check(t, env, []types.Type{types.Text, types.Text, types.Text, types.BigInt, types.BigInt}, batches)
		free()
	}
}

func BenchmarkSum(b *testing.B) {
	const rows = 2 << 20
	input := operatortest.Columns(1, types.BigInt, types.BigInt)
	spec, _ := NewSpec(input, input[:1], callsOver(input[1])[3:4])
	for name, key := range keyShapes {
		batches := operatortest.Integers(rows, key, operatortest.Scattered(1000))
		b.Run(name, func(b *testing.B) {
			env, free := operatortest.Env(b, 256<<20, vector.BatchRows)
			defer free()
			b.SetBytes(rows)
			for b.Loop() {
				if err := run(env, spec, batches, func(*vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
