package typing

import (
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind/internal/fault"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/syntax"
)

// nestedResult checks the type of a call that gives a nested value. It also computes one of constants, so that a
// list or struct that is written out is a constant, as a number is.
func (t *Typer) nestedResult(at int, call *expr.Expr) *expr.Expr {
	if err := call.Type.CheckLimits(); err != nil {
		return t.FailWith(at, err)
	}
	if call.Func.Nested == function.AppliesLambda || slices.ContainsFunc(call.Args, isVariable) {
		return call
	}
	if value, err := expr.Fold(call); err == nil {
		return expr.Const(value)
	}
	return call
}

// NestedKey is e, spelt so that equal nested values have equal bytes.
func (t *Typer) NestedKey(e *expr.Expr) *expr.Expr {
	if !function.NeedsKey(e.Type) {
		return e
	}
	return t.folded(expr.Call(function.NestedKey(e.Type), e))
}

// List is [elements].
func (t *Typer) List(at int, elements ...*expr.Expr) *expr.Expr {
	return t.Call(at, "list_value", t.Merge(at, "list element", elements)...)
}

// Struct is {name: value, ...}.
func (t *Typer) Struct(at int, names []string, values []*expr.Expr) *expr.Expr {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: values[i].Type}
	}
	named, row := t.structType(at, fields), t.Call(at, "row", values...)
	switch {
	case t.Failed():
		return build.Null(types.Null)
	case row.Op == expr.OpConst:
		return expr.Const(types.Value{Type: named, Str: row.Value.Str})
	}
	row.Type, row.Func.Result = named, named
	return row
}

func (t *Typer) structType(at int, fields []types.Field) types.Type {
	if len(fields) == 0 {
		t.Fail(sqlerr.At(at, "a struct needs at least one field"))
	}
	seen := map[string]bool{}
	for _, field := range fields {
		if seen[field.Name] {
			t.Fail(sqlerr.At(at, "a struct has the field %q twice", field.Name))
		}
		seen[field.Name] = true
	}
	return types.Struct(fields...)
}

// WithFields is a call of struct_insert or struct_update. It is NULL if the struct is.
func (t *Typer) WithFields(at int, call string, into *expr.Expr, names []string, values []*expr.Expr) *expr.Expr {
	if into.Type.Kind != types.KindStruct {
		return t.Fail(sqlerr.At(at, "%s takes a struct, not %s", call, into.Type))
	}
	own := FieldNames(into.Type)
	fields := build.Map(own, func(name string) *expr.Expr { return t.Field(at, into, name) })
	for i, name := range names {
		if place := into.Type.FieldIndex(name); place >= 0 && call == "struct_update" {
			fields[place] = values[i]
		} else {
			own, fields = append(own, name), append(fields, values[i])
		}
	}
	whole := t.Struct(at, own, fields)
	return once(build.OnlyIf(build.Not(build.IsNull(into)), whole), into)
}

// FieldNames lists the names of a struct's fields.
func FieldNames(t types.Type) []string {
	return build.Map(t.Fields(), func(f types.Field) string { return f.Name })
}

// Field is value.name. Of a map with text keys, it is the value for that key.
func (t *Typer) Field(at int, value *expr.Expr, name string) *expr.Expr {
	switch of := value.Type; {
	case t.Failed(), of == types.Null:
		return build.Null(types.Null)
	case of.Kind == types.KindMap && of.Key() == types.Text:
		return t.Subscript(at, value, build.Text(name))
	case of.Kind != types.KindStruct:
		return t.Fail(hasNoFields(at, value, name))
	case of.FieldIndex(name) < 0:
		err := sqlerr.At(at, "%s has no field %q", build.Label(value.String()), name)
		return t.Fail(fault.Suggest(err, name, FieldNames(of), "its fields are"))
	default:
		return t.Call(at, "struct_extract", value, build.Text(of.Fields()[of.FieldIndex(name)].Name))
	}
}

func hasNoFields(at int, value *expr.Expr, name string) *sqlerr.Error {
	label := build.Label(value.String())
	err := sqlerr.At(at, "%s is of type %s, which has no field %q", label, value.Type, name)
	switch value.Type.Kind {
	case types.KindText:
		return err.WithHint("if it holds JSON, write %s ->> %s", label, types.TextValue(name).SQL())
	case types.KindList:
		return err.WithHint("pick an element, as in %s[1].%s, or take all with list_transform or unnest", label, name)
	default:
		return err
	}
}

// Subscript is value[index].
func (t *Typer) Subscript(at int, value, index *expr.Expr) *expr.Expr {
	switch kind := value.Type.Kind; {
	case kind == types.KindMap:
		return t.Call(at, "map_extract_value", value, index)
	case kind == types.KindStruct && index.Op == expr.OpConst && index.Type == types.Text:
		return t.Field(at, value, index.Value.Str)
	case kind == types.KindStruct:
		fields, place := value.Type.Fields(), index.Value.I64
		if !index.Type.IsInteger() || place < 1 || place > int64(len(fields)) {
			return t.Fail(sqlerr.At(at, "a struct's subscript must be a field's name or place, as a constant"))
		}
		return t.Field(at, value, fields[place-1].Name)
	case kind == types.KindText && index.Type == types.Text:
		return t.Fail(hasNoFields(at, value, index.Value.Str))
	case kind == types.KindList, kind == types.KindText, kind == types.KindNull:
		return t.Call(at, "list_extract", value, index)
	}
	return t.Fail(sqlerr.At(at, "%s is of type %s, which takes no subscript", build.Label(value.String()), value.Type))
}

// Slice is value[from:to], where a bound may be nil.
func (t *Typer) Slice(at int, value, from, to *expr.Expr) *expr.Expr {
	if from == nil {
		from = build.BigInt(1)
	}
	if to == nil {
		to = build.BigInt(math.MaxInt32)
	}
	return t.Call(at, "list_slice", value, from, to)
}

// asStructs makes a struct of a row that is compared with one.
func (t *Typer) asStructs(at int, left, right Row) (Row, Row) {
	pack := func(row, other Row) Row {
		if len(row) > 1 && len(other) == 1 && other[0].Type.Kind == types.KindStruct {
			return Row{t.Call(at, "row", row...)}
		}
		return row
	}
	return pack(left, right), pack(right, left)
}

// QuantifiedValue is subject operator ANY (list), or ALL. It makes the columns of a lambda with newColumn.
func (t *Typer) QuantifiedValue(
	at int, operator string, all bool, subject, list *expr.Expr, newColumn func(string, types.Type) expr.Column,
) *expr.Expr {
	if t.IsLiteral(list) || list.Type == types.Null {
		list = t.Cast(list, types.List(subject.Type))
	}
	equalsAny := operator == "=" && !all || operator == "<>" && all
	switch {
	case t.Failed():
		return build.Null(types.Boolean)
	case list.Type.Kind != types.KindList:
		return t.Fail(sqlerr.At(at, "ANY and ALL take a list or a subquery, not %s", list.Type))
	case equalsAny && list.Op == expr.OpConst && !list.Value.Null:
		items := build.Map(list.Value.Items(), func(v types.Value) Row { return Row{expr.Const(v)} })
		return t.Quantified(at, operator, all, Row{subject}, items)
	case equalsAny && !all:
		return t.Call(at, function.AnyEquals, list, subject)
	case equalsAny:
		return build.Not(t.Call(at, function.AnyEquals, list, subject))
	}
	var captures []expr.Capture
	if isVariable(subject) {
		captures = []expr.Capture{{Column: newColumn("", subject.Type), Value: subject}}
		subject = expr.Ref(captures[0].Column)
	}
	element := newColumn("element", list.Type.Element())
	test := t.Truth(at, "ANY or ALL", t.Binary(at, operator, Row{subject}, Row{expr.Ref(element)}))
	outcomes := t.Lambda(at, function.Transform, list, element, newColumn("", types.BigInt), captures, test)
	if all {
		return t.Call(at, function.AllTrue, outcomes)
	}
	return t.Call(at, function.AnyTrue, outcomes)
}

// Lambda applies a function that takes a list and a lambda.
func (t *Typer) Lambda(
	at int, name string, list *expr.Expr, element, place expr.Column, captures []expr.Capture, body *expr.Expr,
) *expr.Expr {
	call := t.Call(at, name, list, body)
	if t.Failed() {
		return call
	}
	return expr.CallWithLambda(call.Func, call.Args[0], element, place, captures, call.Args[1])
}

// Reduce folds a list by a body that reads an accumulator. That begins as start, or else as the first element.
func (t *Typer) Reduce(
	at int, list, start *expr.Expr, accumulator, element, place expr.Column, captures []expr.Capture, body *expr.Expr,
) *expr.Expr {
	rest := list
	if start == nil {
		start, rest = t.Subscript(at, list, build.BigInt(1)), t.Slice(at, list, build.BigInt(2), nil)
	}
	captures = slices.Insert(captures, 0, expr.Capture{Column: accumulator, Value: t.Cast(start, accumulator.Type)})
	body = t.Convert(at, body, accumulator.Type)
	return once(t.Lambda(at, function.Reduce, rest, element, place, captures, body), list)
}

// nestedType gives the type that a name with parts stands for.
func (t *Typer) nestedType(n syntax.TypeName) (result types.Type) {
	fields := build.Map(n.Parts, func(part syntax.TypePart) types.Field {
		return types.Field{Name: part.Name, Type: t.namedType(part.Type, build.Null(types.Null))}
	})
	switch {
	case n.Name == "struct":
		result = t.structType(n.At, fields)
	case n.Name == "list":
		result = types.List(fields[0].Type)
	case len(fields) == 2:
		result = types.Map(fields[0].Type, fields[1].Type)
	default:
		t.Fail(sqlerr.At(n.At, "%s takes the types of its keys and of its values", strings.ToUpper(n.Name)))
	}
	if err := result.CheckLimits(); err != nil {
		t.FailWith(n.At, err)
	}
	return result
}
