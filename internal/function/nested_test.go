package function_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

func nestedValues() (values []types.Value) {
	add := func(t types.Type, texts ...string) {
		values = append(values, types.NullOf(t))
		for _, text := range texts {
			values = append(values, check(types.Parse(t, text)))
		}
	}
	pair := types.Struct(types.Field{Name: "a", Type: types.Text}, types.Field{Name: "b", Type: types.Integer})
	add(types.List(types.BigInt), `[]`, `[9223372036854775807, null, 9223372036854775807, -1]`)
	add(types.List(types.Decimal(38, 0)), `[`+strings.Repeat("9", 38)+`, 1]`)
	add(types.List(types.Double), `["NaN", 1e308, 1e308]`)
	add(types.List(types.Boolean), `[true, null]`)
	add(types.List(types.Text), `["a", "", null]`)
	add(types.List(types.List(types.Integer)), `[[1], null, []]`)
	add(types.List(pair), `[{"a": "a"}, {"a": "b", "b": 1}]`, `[null]`)
	add(pair, `{"a": "a", "b": 1}`)
	add(types.Map(types.Text, types.Integer), `{}`, `{"a": 1, "b": null}`)
	add(types.Map(types.Double, types.Text), `{"1.1": "a", "1.2": "1"}`)
	return values
}

// eachNestedCall visits calls of every function that have a nested value among their arguments.
func eachNestedCall(visit func(name string, args []types.Value, constantBits int)) {
	nested, r := nestedValues(), rand.New(rand.NewPCG(*seed, 1))
	scalars := []types.Value{
		types.NullOf(types.Null), types.IntValue(1), types.IntValue(-1 << 63), types.IntValue(1<<63 - 1),
		types.TextValue("a"), types.TextValue("%s"), types.TextValue("DESC"),
	}
	for _, name := range slices.Concat(function.Names(), strings.Fields("|| && @> -> ->> like ~")) {
		if function.KindOf(name) != function.KindScalar || function.NestedTrait(name) == function.AppliesLambda {
			continue
		}
		for range 300 {
			args := make([]types.Value, 1+r.IntN(3))
			for i := range args {
				args[i] = scalars[r.IntN(len(scalars))]
			}
			for range 1 + r.IntN(2) {
				args[r.IntN(len(args))] = nested[r.IntN(len(nested))]
			}
			visit(name, args, r.IntN(8))
		}
	}
}

func TestNestedArguments(t *testing.T) {
	eachNestedCall(func(name string, args []types.Value, constantBits int) {
		if fault := tryCall(name, args, constantBits); fault != "" {
			t.Fatalf("%s%q: %s", name, args, fault)
		}
	})
}

// No argument has a control character, and the encoding of each that is not empty has some.
func TestNoFunctionShowsTheEncoding(t *testing.T) {
	eachNestedCall(func(name string, args []types.Value, _ int) {
		argTypes := make([]types.Type, len(args))
		for i, arg := range args {
			argTypes[i] = arg.Type
		}
		f, err := function.Resolve(name, argTypes, nil)
		if err != nil || f.Result != types.Text {
			return
		}
		call := expr.Call(f)
		for i, arg := range args {
			call.Args = append(call.Args, expr.Cast(expr.Const(arg), f.Params[i]))
		}
		if got, _ := expr.Fold(call); strings.ContainsAny(got.Str, "\x00\x01\x02\x03\x05") {
			t.Fatalf("%s%q gives %q", name, args, got.Str)
		}
	})
}

func TestEveryCastOfNestedValues(t *testing.T) {
	values := append(nestedValues(), types.TextValue("[1]"), types.TextValue("null"))
	for _, v := range values {
		for _, target := range values {
			if !function.CanCast(v.Type, target.Type) {
				continue
			}
			got, err := expr.Fold(expr.Cast(expr.Const(v), target.Type))
			try := &expr.Expr{Op: expr.OpTryCast, Type: target.Type, Args: []*expr.Expr{expr.Const(v)}}
			tried, tryErr := expr.Fold(try)
			fallible := function.Cast(v.Type, target.Type, false).Fallible
			if tryErr != nil || err == nil && tried != got || err != nil && !fallible {
				t.Errorf("%s as %s: CAST gives %s, %v, and TRY_CAST %s, %v", v, target.Type, got, err, tried, tryErr)
			}
		}
	}
}
