package expr

import (
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// reference evaluates one row in the plainest way, and shares no arithmetic, comparison or logic with the evaluator.
func reference(e *Expr, row map[ColumnID]types.Value) (types.Value, error) {
	null := types.NullOf(e.Type)
	switch e.Op {
	case OpColumn:
		return row[e.Column], nil
	case OpConst:
		return e.Value, nil
	case OpLet:
		return reference(e.Rewrite(writtenOut), row)
	case OpAnd, OpOr:
		result := types.BoolValue(e.Op == OpAnd)
		for _, arg := range e.Args {
			if v, err := reference(arg, row); err != nil || !v.Null && v.Bool == (e.Op == OpOr) {
				return v, err
			} else if v.Null {
				result = null
			}
		}
		return result, nil
	case OpCase:
		args := e.Args
		for ; len(args) > 1; args = args[2:] {
			if v, err := reference(args[0], row); err != nil {
				return v, err
			} else if v.Bool {
				return reference(args[1], row)
			}
		}
		return reference(args[0], row)
	case OpCoalesce:
		for _, arg := range e.Args {
			if v, err := reference(arg, row); err != nil || !v.Null {
				return v, err
			}
		}
		return null, nil
	}
	args, anyNull := make([]types.Value, len(e.Args)), false
	for i, arg := range e.Args {
		var err error
		if args[i], err = reference(arg, row); err != nil {
			return null, err
		}
		anyNull = anyNull || args[i].Null
	}
	switch {
	case e.Op == OpIsNull:
		return types.BoolValue(anyNull), nil
	case e.Op == OpNotDistinct:
		return types.BoolValue(args[0].Null == args[1].Null && (anyNull || types.Compare(args[0], args[1]) == 0)), nil
	case anyNull:
		return null, nil
	}
	return referenceStrict(e, args)
}

func referenceStrict(e *Expr, args []types.Value) (types.Value, error) {
	switch e.Op {
	case OpNot:
		return types.BoolValue(!args[0].Bool), nil
	case OpIn:
		result := types.BoolValue(false)
		for _, v := range e.List {
			if v.Null {
				result = types.NullOf(types.Boolean)
			} else if types.Compare(args[0], v) == 0 {
				return types.BoolValue(true), nil
			}
		}
		return result, nil
	case OpCast, OpTryCast:
		source := args[0].String()
		if e.Type.IsInteger() && args[0].Type.IsExact() {
			source = rational(args[0]).FloatString(0)
		}
		v, err := types.Parse(e.Type, source)
		if err != nil && e.Op == OpTryCast {
			return types.NullOf(e.Type), nil
		}
		return v, err
	case OpCall:
		return referenceCall(e, args)
	}
	order := types.Compare(args[0], args[1])
	return types.BoolValue(map[Op]bool{
		OpEq: order == 0, OpNe: order != 0, OpLt: order < 0, OpLe: order <= 0, OpGt: order > 0, OpGe: order >= 0,
	}[e.Op]), nil
}

func rational(v types.Value) *big.Rat {
	r, _ := new(big.Rat).SetString(v.String())
	return r
}

func referenceCall(e *Expr, args []types.Value) (types.Value, error) {
	switch e.Func.Name {
	case "upper":
		return types.TextValue(strings.ToUpper(args[0].Str)), nil
	case "||":
		return types.TextValue(args[0].Str + args[1].Str), nil
	case "length":
		return types.Value{Type: e.Type, I64: int64(len([]rune(args[0].Str)))}, nil
	case "like":
		return types.BoolValue(regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(args[1].Str) +
			"$").MatchString(args[0].Str)), nil
	}
	operate := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub,
		"*": (*big.Rat).Mul}[e.Func.Name]
	if operate == nil {
		return types.Value{}, errors.New("the reference lacks " + e.Func.Name)
	}
	return types.Parse(e.Type,
		operate(new(big.Rat), rational(args[0]), rational(args[1])).FloatString(int(e.Type.Scale)))
}

// writtenOut puts the values of a Let in place of its Locals. There is no other Let within it.
func writtenOut(e *Expr) *Expr {
	if e.Op != OpLet {
		return e
	}
	definitions, body := e.Definitions()
	for _, d := range slices.Backward(definitions) {
		body = body.Rewrite(func(node *Expr) *Expr {
			if node.Op == OpLocal && node.Slot == d.Local.Slot {
				return d.Value
			}
			return node
		})
	}
	return body
}
