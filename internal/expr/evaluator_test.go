package expr

import (
	"slices"
	"strconv"
	"testing"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var (
	id       = Column{ID: 1, Name: "id", Type: types.BigInt}
	price    = Column{ID: 2, Name: "price", Type: types.Decimal(15, 2)}
	discount = Column{ID: 3, Name: "discount", Type: types.Decimal(15, 2)}
	mode     = Column{ID: 4, Name: "mode", Type: types.Text}
	note     = Column{ID: 5, Name: "note", Type: types.Text}
	sales    = []Column{id, price, discount, mode, note}
)

func salesBatch() *vector.Batch {
	b := &vector.Batch{Rows: vector.BatchRows}
	for _, column := range sales {
		b.Columns = append(b.Columns, vector.New(column.Type, b.Rows))
	}
	modes := b.Columns[3]
	modes.Dict = vector.NewDictionary([]string{"air", "rail", "ship", "truck"})
	for i := range b.Rows {
		noise := int64(uint32(i) * 2654435761 >> 8)
		b.Columns[0].I64[i], b.Columns[1].I64[i], b.Columns[2].I64[i] = int64(i), noise%1_000_000, noise%11
		modes.Codes, modes.Str[i] = append(modes.Codes, uint32(noise%4)), modes.Dict.Values[noise%4]
		b.Columns[4].Str[i] = "a parcel with some " + []string{"special", "plain", "spare"}[noise%3] +
			" packing, on request " + strconv.Itoa(i)
	}
	return b
}

func number(literal string) *Expr {
	v, _ := types.ParseNumber(literal)
	return Const(v)
}

func word(s string) *Expr { return Const(types.TextValue(s)) }

func revenue() *Expr { return call("*", Ref(price), call("-", number("1"), Ref(discount))) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// counted wraps a text in a call that counts the rows that it computes.
func counted(e *Expr, rows *int) *Expr {
	return Call(&function.Bound{Name: "counted", Result: types.Text, Strict: true, NewKernel: func() function.Kernel {
		return func(c *function.Call) error {
			*rows += copy(c.Out.Str, c.Args[0].Str)
			return nil
		}
	}}, e)
}

func TestLetComputesAValueOnceForTheRowsThatReachIt(t *testing.T) {
	computed, v := 0, Local(1, "v", types.Text)
	below := func(n int64) *Expr { return Test(OpLt, Ref(id), Const(types.IntValue(n))) }
	first := &Expr{Op: OpCase, Type: types.Text, Args: []*Expr{below(10), v, word("")}}
	second := &Expr{Op: OpCase, Type: types.Text, Args: []*Expr{below(30), call("||", v, v), word("")}}
	definitions := []Definition{{v, counted(Ref(note), &computed)}}
	b := salesBatch()
	evaluator := must(NewEvaluator(nil, []*Expr{Let(definitions, first), Let(definitions, second)}, sales))
	got, want := must(evaluator.Eval(b))[1].Str[3], b.Columns[4].Str[3]
	if computed != 30 || got != want+want {
		t.Errorf("computed %d rows, and got %q", computed, got)
	}
}

func TestWideDecimalsStayNarrowWhileTheyFit(t *testing.T) {
	b, evaluator := salesBatch(), must(NewEvaluator(nil, []*Expr{revenue()}, sales))
	narrow := must(evaluator.EvalNarrow(b))[0].Layout
	if wide := must(evaluator.Eval(b))[0].Layout; narrow != types.LayoutInt64 || wide != types.LayoutInt128 {
		t.Errorf("got layouts %d and %d", narrow, wide)
	}
	b.Columns[1].I64[7], b.Columns[2].I64[7] = 999_999_999_999_999, -999_999_999_999_900
	if got := must(evaluator.EvalNarrow(b))[0].Value(7).String(); got != "99999999999999900000000000.0000" {
		t.Errorf("got %s", got)
	}
}

func TestWorkIsNotRepeated(t *testing.T) {
	var byDictionary, byRow int
	evaluator := must(NewEvaluator(nil, []*Expr{
		counted(Ref(mode), &byDictionary), call("upper", counted(Ref(note), &byRow)),
		call("length", counted(Ref(note), &byRow)),
	}, sales))
	b := salesBatch()
	must(evaluator.Eval(b))
	if out := must(evaluator.Eval(b)); byDictionary != 5 || byRow != 2*b.Rows || out[0].Dict == nil {
		t.Errorf("computed %d values of a dictionary of 4 and NULL, and %d of %d rows; the result's dictionary is %v",
			byDictionary, byRow, 2*b.Rows, out[0].Dict)
	}
}

func TestHugeExpressions(t *testing.T) {
	const size = 100_000
	chain, doubled, list := Ref(id), Ref(id), Test(OpIn, Ref(id))
	var alternatives []*Expr
	for i := range int64(size) {
		list.List = append(list.List, types.IntValue(2+i*1_000_003))
		if i < size/10 {
			chain = call("+", chain, number("1"))
			alternatives = append(alternatives, Test(OpEq, Ref(id), Const(types.IntValue(2+i))))
		}
		if i < 60 {
			doubled = call("+", doubled, doubled)
		}
	}
	b := &vector.Batch{
		Rows: 2, Columns: []*vector.Vector{vector.FromValues(types.BigInt, types.IntValue(1), types.IntValue(2))},
	}
	out := must(must(NewEvaluator(nil, []*Expr{chain, doubled}, sales[:1])).Eval(b))
	if out[0].I64[1] != size/10+2 || out[1].I64[1] != 1<<61 {
		t.Errorf("got %v and %v", out[0].I64, out[1].I64)
	}
	for _, condition := range []*Expr{list, Or(alternatives...)} {
		if rows := must(must(NewPredicate(nil, condition, sales[:1])).Select(b)); !slices.Equal(rows, []int32{1}) {
			t.Errorf("selected %v", rows)
		}
	}
}

func TestString(t *testing.T) {
	in := &Expr{
		Op: OpIn, Type: types.Boolean, Args: []*Expr{Ref(mode)},
		List: []types.Value{types.TextValue("it's"), types.NullOf(types.Text)},
	}
	like := call("like", Ref(note), word("%a"))
	for want, e := range map[string]*Expr{
		"price * (1 - discount)": revenue(),
		"id - (id - 1) - -(-id)": call("-",
			call("-", Ref(id), call("-", Ref(id), number("1"))), call("-", call("-", Ref(id)))),
		"(mode NOT IN ('it''s', NULL) OR FALSE) AND NOT TRUE": And(Or(Test(OpNot, in), Or()), Test(OpNot, And())),
		"(note NOT LIKE '%a') IS NOT NULL":                    Test(OpNot, Test(OpIsNull, Test(OpNot, like))),
		"NOT (id IS DISTINCT FROM CAST(note AS BIGINT))": Test(OpNot,
			Test(OpNot, Test(OpNotDistinct, Ref(id), Cast(Ref(note), types.BigInt)))),
		"CASE WHEN note LIKE '%a' THEN upper(mode) END": {
			Op: OpCase, Args: []*Expr{like, call("upper", Ref(mode)), Const(types.NullOf(types.Text))},
		},
	} {
		if got := e.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFallible(t *testing.T) {
	for e, want := range map[*Expr]bool{
		revenue():                                              false,
		call("like", Ref(note), word("a%")):                    false,
		call("like", Ref(note), Ref(mode)):                     true,
		call("substring", Ref(note), number("1"), number("2")): false,
		call("substring", Ref(note), number("1"), Ref(id)):     true,
		call("+", Ref(id), number("1")):                        true,
		Cast(Ref(note), types.Date):                            true,
		Cast(Ref(price), types.Decimal(20, 4)):                 false,
	} {
		if e.Fallible() != want {
			t.Errorf("%s: Fallible is not %t", e, want)
		}
	}
}

func BenchmarkExpressions(b *testing.B) {
	batch := salesBatch()
	between := And(Test(OpGe, Ref(discount), Cast(number("0.03"), discount.Type)),
		Test(OpLe, Ref(discount), Cast(number("0.07"), discount.Type)))
	conditions := map[string]*Expr{
		"between": between, "columns": Test(OpLt, Ref(id), Ref(discount)),
		"like":  call("like", Ref(note), word("%special%request%")),
		"coded": Or(Test(OpEq, Ref(mode), word("air")), Test(OpEq, Ref(mode), word("rail"))),
	}
	values := map[string]*Expr{
		"decimals": revenue(), "year": call("year", call("+", Cast(word("1990-01-01"), types.Date), Ref(id))),
		"substring": call("substring", Ref(note), number("1"), number("2")),
		"case": {
			Op: OpCase, Type: revenue().Type, Args: []*Expr{between, revenue(), Cast(number("0"), revenue().Type)},
		},
	}
	run := func(name string, once func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				once()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Rows), "ns/row")
		})
	}
	for name, e := range conditions {
		predicate := must(NewPredicate(nil, e, sales))
		run(name, func() { must(predicate.Select(batch)) })
	}
	for name, e := range values {
		evaluator := must(NewEvaluator(nil, []*Expr{e}, sales))
		run(name, func() { must(evaluator.EvalNarrow(batch)) })
	}
}

// EvalNarrow is EachNarrow for a batch that makes little text.
func (e *Evaluator) EvalNarrow(b *vector.Batch) (all []*vector.Vector, err error) {
	if b.Rows == 0 {
		return e.Eval(b)
	}
	err = e.EachNarrow(b, func(_ *vector.Batch, values []*vector.Vector) error {
		all = values
		return nil
	})
	return all, err
}
