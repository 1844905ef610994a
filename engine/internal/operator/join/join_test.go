package join

import (
	"errors"
	"maps"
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

func run(env operator.Env, spec *Spec, probe, build []*vector.Batch, emit operator.Emit) error {
	return runBy((*Prober).JoinPartition, env, spec, probe, build, emit)
}

// joinByPages joins as a round of a recursion does, where it can.
func joinByPages(p *Prober, part Partition) error {
	if p.spec.PagedRows(part.Build) == 0 {
		return p.JoinPartition(part)
	}
	defer part.Probe.release()
	part.Build.Consume = false
	defer exchange.Free(part.Build.Pages)
	paged, err := p.alone().NewPaged(part.Build)
	if err != nil {
		return err
	}
	defer paged.Free()
	return p.alone().JoinPaged(paged, part.Probe)
}

func runBy(
	join func(*Prober, Partition) error, env operator.Env, spec *Spec, probe, build []*vector.Batch, emit operator.Emit,
) error {
	var sides [2]Side
	for i, batches := range [][]*vector.Batch{probe, build} {
		schema := expr.Types(spec.Probe)
		pages, err := operatortest.Pages(env, schema, batches...)
		if err != nil {
			return err
		}
		sides[i] = Side{Schema: schema, Pages: pages, Columns: exchange.AllColumns(len(schema)), Consume: true}
	}
	if err := spec.Prepare(); err != nil {
		return err
	}
	prober, err := NewProber(env, spec, emit)
	if err != nil {
		return err
	}
	return join(prober, Partition{sides[0], sides[1]})
}

var orders = map[expr.Op][]int{expr.OpLt: {-1}, expr.OpLe: {-1, 0}, expr.OpGt: {1}, expr.OpGe: {0, 1},
	expr.OpNe: {-1, 1}, expr.OpEq: {0}}

// nestedLoops is the join by its definition. It also counts the pairs, and the matched rows of each side.
func nestedLoops(spec *Spec, probe, build []*vector.Batch) (lines []string, counts [3]int64) {
	var rows [2][][]types.Value
	for i, batches := range [][]*vector.Batch{probe, build} {
		for _, b := range batches {
			rows[i] = append(rows[i], vectortest.Rows(b)...)
		}
	}
	matches := func(p, b []types.Value) bool {
		for k, nullsMatch := range spec.NullsMatch {
			if p[k].Null != b[k].Null || (p[k].Null && !nullsMatch) || (!p[k].Null && types.Compare(p[k], b[k]) != 0) {
				return false
			}
		}
		value := func(e *expr.Expr) types.Value {
			return slices.Concat(p, b)[expr.Position(slices.Concat(spec.Probe, spec.Build), e.Column)]
		}
		var holds func(*expr.Expr) bool
		holds = func(term *expr.Expr) bool {
			switch {
			case term == nil || term.Op == expr.OpAnd:
				return !slices.ContainsFunc(term.Conjuncts(), func(e *expr.Expr) bool { return !holds(e) })
			case term.Op == expr.OpOr:
				return slices.ContainsFunc(term.Args, holds)
			}
			x, y := value(term.Args[0]), value(term.Args[1])
			return !x.Null && !y.Null && slices.Contains(orders[term.Op], types.Compare(x, y))
		}
		return holds(spec.Residual)
	}
	matched := [2][]bool{make([]bool, len(rows[0])), make([]bool, len(rows[1]))}
	for i, p := range rows[0] {
		for j, b := range rows[1] {
			if matches(p, b) {
				if matched[0][i], matched[1][j] = true, true; spec.Pairs {
					lines = append(lines, vectortest.Line(slices.Concat(p, b)))
				}
			}
		}
	}
	counts = [3]int64{int64(len(lines)), countTrue(matched[0]), countTrue(matched[1])}
	for side, want := range []Rows{spec.ProbeRows, spec.BuildRows} {
		for i, row := range rows[side] {
			if want == None || (want != Marked && matched[side][i] != (want == Matched)) {
				continue
			}
			both := slices.Repeat([]types.Value{{Null: true}}, 2*len(row))
			if copy(both[side*len(row):], row); want == Marked {
				both = append(both, types.BoolValue(matched[side][i]))
			}
			lines = append(lines, vectortest.Line(both))
		}
	}
	return lines, counts
}

var kinds = []Spec{
	{Pairs: true}, {Pairs: true, ProbeRows: Unmatched}, {Pairs: true, BuildRows: Unmatched},
	{Pairs: true, ProbeRows: Unmatched, BuildRows: Unmatched},
	{ProbeRows: Matched}, {ProbeRows: Unmatched}, {ProbeRows: Marked}, {BuildRows: Matched}, {BuildRows: Unmatched},
	{BuildRows: Marked},
}

func TestEveryKindAgreesWithNestedLoops(t *testing.T) {
	property := func(r *rapid.T) {
		env, free := operatortest.Env(t, rapid.SampledFrom([]int64{1 << 10, 8 << 20}).Draw(r, "allowance"),
			rapid.SampledFrom([]int{5, 4096}).Draw(r, "batch"))
		defer free()
		keys := vectortest.Schema().Draw(r, "keys")
		if keys = keys[:min(len(keys), rapid.IntRange(0, 2).Draw(r, "count"))]; rapid.Bool().Draw(r, "integer") {
			keys = []types.Type{types.BigInt}
		}
		spec := rapid.SampledFrom(kinds).Draw(r, "kind")
		schema := append(keys, slices.Repeat(vectortest.Schema().Draw(r, "compared")[:1], 2)...)
		spec.Probe, spec.Build, spec.Mark = operatortest.Columns(1, schema...), operatortest.Columns(11, schema...), 99
		spec.Output = slices.Concat(spec.Probe, spec.Build)
		if spec.ProbeRows == Marked || spec.BuildRows == Marked {
			spec.Output = append(spec.Output, expr.Column{ID: spec.Mark, Type: types.Boolean})
		}
		for k := range keys {
			if err := spec.AddKey(spec.Probe[k].ID, spec.Build[k].ID, rapid.Bool().Draw(r, "nulls match")); err != nil {
				r.Fatal(err)
			}
		}
		test := func(ops ...expr.Op) *expr.Expr {
			sides := rapid.Permutation([][]expr.Column{spec.Probe[len(keys):], spec.Build[len(keys):]}).Draw(r, "sides")
			left, right := rapid.SampledFrom(sides[0]).Draw(r, "left"), rapid.SampledFrom(sides[1]).Draw(r, "right")
			return expr.Test(rapid.SampledFrom(ops).Draw(r, "op"), expr.Ref(left), expr.Ref(right))
		}
		anyOp := slices.Sorted(maps.Keys(orders))
		for range rapid.IntRange(0, 3).Draw(r, "terms") {
			spec.Residual = expr.And(spec.Residual, test(anyOp...))
		}
		if rapid.Bool().Draw(r, "alternatives") {
			spec.Residual = expr.And(expr.Or(test(expr.OpEq), expr.And(test(anyOp...), test(expr.OpEq)),
				test(expr.OpEq)), spec.Residual)
		}
		batches := rapid.SliceOfN(vectortest.Batch(schema, 40), 0, 3)
		probe, build := batches.Draw(r, "probe"), batches.Draw(r, "build")
		var got []string
		join, isPaged := (*Prober).JoinPartition, rapid.IntRange(0, 3).Draw(r, "paged") == 0
		if isPaged {
			join = joinByPages
		}
		err := runBy(join, env, &spec, probe, build, func(b *vector.Batch) error {
			got = append(got, vectortest.Lines(b)...)
			return nil
		})
		want, counts := nestedLoops(&spec, probe, build)
		m := spec.Matches
		if isPaged { // A page's rows are counted on each visit.
			counts[2] = m.BuildRows.Load()
		}
		if counted := [3]int64{m.Pairs.Load(), m.ProbeRows.Load(), m.BuildRows.Load()}; spec.Pairs && counted != counts {
			r.Fatalf("pairs, probe rows and build rows are counted as %v, not %v", counted, counts)
		}
		slices.Sort(got)
		if slices.Sort(want); err != nil || !slices.Equal(got, want) || env.Account.Budget().Used() != 0 {
			r.Fatalf("got %q (%v), want %q; %d bytes left reserved", got, err, want, env.Account.Budget().Used())
		}
	}
	for range 4 {
		rapid.Check(t, property)
	}
}

func TestWorkersShareTheBuildOfEveryIndex(t *testing.T) {
	const keys, rows = 30_011, 60_022
	for note, step := range map[string]int64{"array index on dense keys": 1, "bitmap index on dense keys": 100,
		"hash index": 1 << 30, "sorted index for each branch of the OR": 7} {
		env, free := operatortest.Env(t, 64<<20, vector.BatchRows)
		defer free()
		var noted string
		env.Note = func(text string) { noted = text }
		key := func(row int64) int64 { return operatortest.Scattered(keys)(row) * step }
		spec := &Spec{
			Pairs: true, Probe: operatortest.Columns(1, types.BigInt), Build: operatortest.Columns(2, types.BigInt),
		}
		spec.Output = slices.Concat(spec.Probe, spec.Build)
		if equal := expr.Test(expr.OpEq, expr.Ref(spec.Probe[0]), expr.Ref(spec.Build[0])); strings.HasSuffix(note,
			"OR") {
			spec.Residual = expr.Or(equal, equal)
		} else {
			spec.ProbeKeys, spec.BuildKeys, spec.NullsMatch = []int{0}, []int{0}, []bool{false}
		}
		batches, matches := operatortest.Integers(rows, key), 0
		pages, err := operatortest.Pages(env, expr.Types(spec.Build), batches...)
		if err = errors.Join(err, spec.Prepare()); err != nil {
			t.Fatal(err)
		}
		table, err := NewTable(env, spec, Side{
			Schema: expr.Types(spec.Build), Pages: pages, Columns: []int{0},
		}, 0, operatortest.Workers(4))
		if err != nil {
			t.Fatal(err)
		}
		prober, err := NewProber(env, spec, func(b *vector.Batch) error {
			matches += b.Rows * types.BoolToInt(slices.Equal(b.Columns[0].I64, b.Columns[1].I64))
			return nil
		})
		for _, b := range batches {
			err = errors.Join(err, prober.Probe(table, b))
		}
		if err != nil || noted != note || matches != 2*rows {
			t.Errorf("%s: %d matches by %q (%v)", note, matches, noted, err)
		}
	}
}

func BenchmarkInnerJoin(b *testing.B) {
	const buildRows, probeRows = 200_000, 2 << 20
	for name, step := range map[string]int64{"array": 1, "bitmap": 100, "hash": 1 << 30} {
		b.Run(name, func(b *testing.B) {
			env, free := operatortest.Env(b, 256<<20, vector.BatchRows)
			defer free()
			key := func(row int64) int64 { return operatortest.Scattered(buildRows)(row) * step }
			probe, build := operatortest.Integers(probeRows, key, key), operatortest.Integers(buildRows, key, key)
			spec := Spec{
				Pairs: true, Probe: operatortest.Columns(1, types.BigInt, types.BigInt),
				Build: operatortest.Columns(3, types.BigInt, types.BigInt),
			}
			spec.Output = []expr.Column{spec.Probe[1], spec.Build[1]}
			spec.ProbeKeys = []int{0}
			spec.BuildKeys = []int{0}
			spec.NullsMatch = []bool{false}
			b.SetBytes(probeRows)
			for b.Loop() {
				if err := run(env, &spec, probe, build, func(*vector.Batch) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Row i of the build side covers i to i+2, in no order.
func intervalJoin(rows int) (*Spec, []*vector.Batch, []*vector.Batch) {
	key := operatortest.Scattered(int64(rows))
	spec := &Spec{
		Pairs: true, Probe: operatortest.Columns(1, types.BigInt, types.BigInt),
		Build: operatortest.Columns(3, types.BigInt, types.BigInt),
	}
	point := expr.Ref(spec.Probe[0])
	spec.Output = spec.Probe[:1]
	spec.Residual = expr.And(expr.Test(expr.OpGe, point, expr.Ref(spec.Build[0])),
		expr.Test(expr.OpLe, point, expr.Ref(spec.Build[1])))
	return spec, operatortest.Integers(rows, key, key), operatortest.Integers(rows, key, func(row int64) int64 {
		return key(row) + 2
	})
}

func TestManyIntervals(t *testing.T) {
	const rows = 100_003
	env, free := operatortest.Env(t, 256<<20, vector.BatchRows)
	defer free()
	spec, probe, build := intervalJoin(rows)
	pairs := 0
	if err := run(env, spec, probe, build, func(b *vector.Batch) error {
		pairs += b.Rows
		return nil
	}); err != nil || pairs != 3*rows-3 {
		t.Fatalf("%d pairs (%v), want %d", pairs, err, 3*rows-3)
	}
}

func BenchmarkIntervalJoin(b *testing.B) {
	const rows = 200_000
	env, free := operatortest.Env(b, 256<<20, vector.BatchRows)
	defer free()
	spec, probe, build := intervalJoin(rows)
	b.SetBytes(rows)
	for b.Loop() {
		if err := run(env, spec, probe, build, func(*vector.Batch) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
