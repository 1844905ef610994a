package expr

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

var (
	exactTypes = []types.Type{types.SmallInt, types.Integer, types.BigInt, types.Decimal(4, 2), types.Decimal(15, 2),
		types.Decimal(25, 4), types.Decimal(38, 0), types.Decimal(38, 18)}
	columnTypes = append([]types.Type{types.Boolean, types.Text, types.Double, types.Interval}, exactTypes...)
)

// generator makes random rows, and expressions over them that often share parts.
type generator struct {
	*rand.Rand
	columns []Column
	made    map[types.Type][]*Expr
	// extremes is how many numbers in a hundred lie near a limit of their type.
	extremes int
	// locals are those that the enclosing Lets define.
	locals []*Expr
}

func newGenerator(seed uint64) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), made: map[types.Type][]*Expr{}}
	g.extremes = oneOf(g, 0, 0, 1, 30)
	for i, t := range slices.Concat(columnTypes, columnTypes) {
		g.columns = append(g.columns, Column{ID: ColumnID(i + 1), Name: "c" + strconv.Itoa(i), Type: t})
	}
	return g
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) value(t types.Type, nulls int) types.Value {
	if g.IntN(100) < nulls {
		return types.NullOf(t)
	}
	for {
		source := strconv.Itoa(g.IntN(9) - 4)
		switch {
		case t == types.Boolean:
			source = oneOf(g, "true", "false")
		case t == types.Text:
			source = oneOf(g, "", "a", "ab", "AB", "abab", "éb", "aéb", "1", "2", "a%", "%b", "%a%b%", "_b", "a_%",
				"%_b_%", "%a_b")
		case t == types.Double:
			source = oneOf(g, source, "NaN", "-0", "Infinity", "0.5")
		case t == types.Interval:
			source = oneOf(g, "1 month", "30 days", "720 hours", "-1 day", "0")
		case g.IntN(100) < g.extremes:
			source = oneOf(g, "", "-") +
				oneOf(g, "32767", "2147483647", "2147483648", "3037000500", "4611686018427387904",
					"9223372036854775807",
					"9223372036854775808", strings.Repeat("9", 1+g.IntN(38)))
		case t.Scale > 0:
			source += oneOf(g, "", ".5", ".25")
		}
		if v, err := types.Parse(t, source); err == nil {
			return v
		}
	}
}

// batch makes rows. Text may have a dictionary, which is one of few so that it comes again.
func (g *generator) batch(dictionaries []*vector.Dictionary) *vector.Batch {
	b := &vector.Batch{Rows: oneOf(g, 0, 1, 2, 3, 7, 21, 70)}
	for _, column := range g.columns {
		v, nulls := vector.New(column.Type, b.Rows), oneOf(g, 0, 0, 20, 100)
		dictionary := oneOf(g, dictionaries...)
		for row := range b.Rows {
			value, code := g.value(column.Type, nulls), 0
			if column.Type == types.Text && dictionary != nil && !value.Null {
				code = g.IntN(len(dictionary.Values))
				value.Str = dictionary.Values[code]
			}
			v.Set(row, value)
			v.Codes = append(v.Codes, uint32(code))
		}
		if column.Type == types.Text {
			v.Dict = dictionary
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

func call(name string, args ...*Expr) *Expr {
	argTypes, constants := make([]types.Type, len(args)), make([]*types.Value, len(args))
	for i, arg := range args {
		if argTypes[i] = arg.Type; arg.Op == OpConst {
			constants[i] = &arg.Value
		}
	}
	f, err := function.Resolve(name, argTypes, constants)
	if err != nil {
		panic(err)
	}
	for i := range args {
		args[i] = Cast(args[i], f.Params[i])
	}
	return Call(f, args...)
}

func (g *generator) expr(t types.Type, depth int) *Expr {
	for _, local := range g.locals {
		if local.Type == t && g.IntN(4) == 0 {
			return local
		}
	}
	switch roll := g.IntN(10); {
	case roll == 1 && depth > 0:
		return g.let(t, depth)
	case roll == 0 && g.made[t] != nil:
		return oneOf(g, g.made[t]...)
	case depth <= 0 && roll < 4:
		return Const(g.value(t, 10))
	case depth <= 0:
		return Ref(g.columns[slices.Index(columnTypes, t)+len(columnTypes)*g.IntN(2)])
	}
	e := g.compound(t, func(t types.Type) *Expr { return g.expr(t, depth-1-g.IntN(2)) })
	g.made[t] = append(g.made[t], e)
	return e
}

func (g *generator) let(t types.Type, depth int) *Expr {
	made, locals := g.made, g.locals
	defer func() { g.made, g.locals = made, locals }()
	// What is made here may read a Local, and so must not be used outside.
	g.made = map[types.Type][]*Expr{}
	var definitions []Definition
	for range 1 + g.IntN(3) {
		value := g.expr(oneOf(g, t, t, types.Boolean, types.Text), depth-1)
		local := Local(int32(len(g.locals)), "v"+strconv.Itoa(len(g.locals)), value.Type)
		definitions, g.locals = append(definitions, Definition{local, value}), append(g.locals, local)
	}
	return Let(definitions, g.compound(t, func(t types.Type) *Expr { return g.expr(t, depth-1) }))
}

func (g *generator) compound(t types.Type, below func(types.Type) *Expr) *Expr {
	switch roll := g.IntN(10); {
	case roll == 0 || t == types.Double || t == types.Interval:
		return &Expr{Op: OpCoalesce, Type: t, Args: []*Expr{below(t), below(t), below(t)}}
	case roll <= 2:
		e := &Expr{Op: OpCase, Type: t}
		for range 1 + g.IntN(3) {
			e.Args = append(e.Args, below(types.Boolean), below(t))
		}
		e.Args = append(e.Args, below(t))
		return e
	case t == types.Boolean:
		return g.condition(below)
	case t == types.Text:
		return oneOf(g, call("upper", below(t)), call("||", below(t), below(t)))
	case roll == 3:
		return &Expr{
			Op: oneOf(g, OpCast, OpTryCast, OpTryCast), Type: t,
			Args: []*Expr{oneOf(g, below(types.Text), call("length", below(types.Text)))},
		}
	}
	result := call(oneOf(g, "+", "-", "*"), below(t), below(oneOf(g, t, oneOf(g, exactTypes...))))
	if result.Type != t && g.IntN(2) == 0 {
		return &Expr{Op: OpTryCast, Type: t, Args: []*Expr{result}}
	}
	return Cast(result, t)
}

func (g *generator) condition(below func(types.Type) *Expr) *Expr {
	t := oneOf(g, types.Text, oneOf(g, columnTypes...), oneOf(g, columnTypes...))
	comparison := func() Op { return OpEq + Op(g.IntN(int(OpNotDistinct-OpEq)+1)) }
	switch g.IntN(9) {
	case 0, 1:
		return Test(oneOf(g, OpAnd, OpOr), below(types.Boolean), below(types.Boolean), below(types.Boolean))
	case 2:
		x := below(t)
		return Test(oneOf(g, OpAnd, OpOr), Test(comparison(), x, Const(g.value(t, 5))),
			Test(comparison(), Const(g.value(t, 5)), x))
	case 3:
		return Test(OpNot, below(types.Boolean))
	case 4:
		return Test(OpIsNull, below(t))
	case 5:
		e := Test(OpIn, below(t))
		for range oneOf(g, 1, 3, 12) {
			e.List = append(e.List, g.value(t, 5))
		}
		return e
	case 6:
		return call("like", below(types.Text), below(types.Text))
	}
	return Test(comparison(), below(t), below(t))
}

// expected gives the reference's values for a batch, unless some row fails.
func (g *generator) expected(e *Expr, b *vector.Batch) (values []types.Value, err error) {
	row := map[ColumnID]types.Value{}
	for i := range b.Rows {
		for c, column := range g.columns {
			row[column.ID] = b.Columns[c].Value(i)
		}
		v, err := reference(e, row)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

func TestRandomExpressionsAgreeWithTheReference(t *testing.T) {
	const seeds = 4000
	compared := 0
	for seed := range uint64(seeds) {
		g := newGenerator(seed)
		e := g.expr(oneOf(g, types.Boolean, oneOf(g, columnTypes...)), 1+g.IntN(4))
		evaluator, err := NewEvaluator(nil, []*Expr{e}, g.columns)
		if err != nil {
			t.Fatal(err)
		}
		var predicate *Predicate
		if e.Type == types.Boolean {
			predicate, _ = NewPredicate(nil, e, g.columns)
		}
		dictionaries := []*vector.Dictionary{nil, vector.NewDictionary([]string{"", "1", "2", "1"}),
			vector.NewDictionary([]string{"", "ab", "éb", "a%", "2", "AB"})}
		for range 4 {
			b := g.batch(dictionaries)
			want, wantErr := g.expected(e, b)
			got, err := oneOf(g, evaluator.Eval, evaluator.EvalNarrow)(b)
			// The evaluator may skip what fails beside a NULL constant, but must never fail on its own.
			if wantErr != nil && err == nil && !hasNullConstant(e) || wantErr == nil && err != nil {
				t.Fatalf("seed %d: %s\ngot error %v, want %v", seed, e, err, wantErr)
			}
			if wantErr != nil {
				continue
			}
			compared += b.Rows
			if fault := difference(got[0], want); fault != "" {
				t.Fatalf("seed %d: %s\n%s", seed, e, fault)
			}
			if predicate != nil {
				wantRows := slices.DeleteFunc(slices.Clone(vector.AllRows(b.Rows)), func(row int32) bool {
					return !want[row].Bool
				})
				if rows, err := predicate.Select(b); err != nil || !slices.Equal(rows, wantRows) {
					t.Fatalf("seed %d: %s\nselected %v (%v), want %v", seed, e, rows, err, wantRows)
				}
			}
		}
	}
	if compared < 30*seeds {
		t.Errorf("only %d rows were compared", compared)
	}
}

func hasNullConstant(e *Expr) bool {
	return e.anyNode(func(node *Expr) bool {
		v, err := Fold(node)
		return len(node.Columns()) == 0 && err == nil && v.Null
	})
}

// difference also checks the conventions of vectors: NULLs hold zero, and codes agree with their dictionary.
func difference(got *vector.Vector, want []types.Value) string {
	if got.Len() != len(want) {
		return "got " + strconv.Itoa(got.Len()) + " rows"
	}
	for i, w := range want {
		v := got.Value(i)
		if v.SQL() != w.SQL() || v.Null && v != types.NullOf(v.Type) ||
			got.Dict != nil && got.Dict.Values[got.Codes[i]] != v.Str {
			return "row " + strconv.Itoa(i) + ": got " + v.SQL() + ", want " + w.SQL()
		}
	}
	return ""
}
