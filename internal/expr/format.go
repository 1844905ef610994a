package expr

import (
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/function"
)

// How tightly operators bind, as in PostgreSQL.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsIs
	bindsComparison
	bindsLike
	bindsOther
	bindsSum
	bindsProduct
	bindsPower
	bindsSign
	bindsWhole
)

var comparisonSigns = [...]string{OpEq: " = ", OpNe: " <> ", OpLt: " < ", OpLe: " <= ", OpGt: " > ", OpGe: " >= "}

// String is e as SQL, for people to read. It leaves out casts that only widen a
// number, and the end of a long IN list.
func (e *Expr) String() string {
	var w writer
	w.expr(e, 0)
	return w.String()
}

type writer struct{ strings.Builder }

func (w *writer) text(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// visible skips the casts that change no value.
func (e *Expr) visible() *Expr {
	for e.Op == OpCast && e.Type.IsExact() && e.Args[0].Type.IsExact() && e.Type.Scale >= e.Args[0].Type.Scale &&
		!e.failsItself() {
		e = e.Args[0]
	}
	return e
}

// negatable reports whether NOT goes inside e, as in NOT IN.
func (e *Expr) negatable() bool {
	return e.Op == OpIsNull || e.Op == OpNotDistinct || e.binds() == bindsLike
}

func (e *Expr) binds() int {
	switch e.Op {
	case OpOr:
		return bindsOr
	case OpAnd:
		return bindsAnd
	case OpNot:
		if e.Args[0].Op != OpNot && e.Args[0].negatable() {
			return e.Args[0].binds()
		}
		return bindsNot
	case OpIsNull, OpNotDistinct:
		return bindsIs
	case OpEq, OpNe, OpLt, OpLe, OpGt, OpGe:
		return bindsComparison
	case OpIn:
		return bindsLike
	case OpCall:
		return operatorBinds(e.Func.Precedence, len(e.Args))
	}
	return bindsWhole
}

func operatorBinds(precedence function.Precedence, args int) int {
	switch {
	case precedence == function.PrecedenceNone || args > 2:
		return bindsWhole
	case args == 1:
		return bindsSign
	case precedence == function.PrecedenceLike:
		return bindsLike
	case precedence == function.PrecedenceSum:
		return bindsSum
	case precedence == function.PrecedenceProduct:
		return bindsProduct
	}
	return bindsOther
}

// expr writes e, in parentheses unless it binds at least as tightly as needed.
func (w *writer) expr(e *Expr, needed int) {
	if e == nil {
		return
	}
	e = e.visible()
	binds := e.binds()
	if binds < needed {
		w.text("(")
		defer w.text(")")
	}
	not := ""
	if e.Op == OpNot && binds != bindsNot {
		e, not = e.Args[0], "NOT "
	}
	switch e.Op {
	case OpColumn:
		if e.Table != "" {
			w.text(Column{Name: e.Table}.label(), ".")
		}
		w.text(Column{ID: e.Column, Name: e.Name}.label())
	case OpConst:
		w.constant(e.Value)
	case OpCall:
		w.call(e, not, binds)
	case OpCast, OpTryCast:
		w.text(map[Op]string{OpCast: "CAST(", OpTryCast: "TRY_CAST("}[e.Op])
		w.expr(e.Args[0], 0)
		w.text(" AS ", e.Type.String(), ")")
	case OpAnd:
		w.list(e.Args, " AND ", bindsAnd)
	case OpOr:
		w.list(e.Args, " OR ", bindsNot)
	case OpNot:
		w.text("NOT ")
		w.expr(e.Args[0], bindsWhole)
	case OpIsNull:
		w.expr(e.Args[0], bindsOther)
		w.text(" IS ", not, "NULL")
	case OpNotDistinct:
		w.list(e.Args, " IS "+"NOT "[len(not):]+"DISTINCT FROM ", bindsOther)
	case OpIn:
		w.in(e, not)
	case OpCase:
		w.choice(e.Args)
	case OpLet:
		w.let(e)
	case OpLocal:
		w.text(e.Name)
	case OpCoalesce:
		w.function("coalesce", e.Args)
	default:
		w.list(e.Args, comparisonSigns[e.Op], bindsOther)
	}
}

func (c Column) label() string {
	if c.Name == "" {
		return "#" + strconv.Itoa(int(c.ID))
	}
	return c.Name
}

func (w *writer) list(exprs []*Expr, separator string, needed int) {
	for i, e := range exprs {
		if i > 0 {
			w.text(separator)
		}
		w.expr(e, needed)
	}
}

func (w *writer) function(name string, args []*Expr) {
	w.text(name, "(")
	w.list(args, ", ", 0)
	w.text(")")
}

func (w *writer) call(e *Expr, not string, binds int) {
	switch binds {
	case bindsWhole:
		if !w.nestedCall(e) {
			w.function(e.Func.Name, e.Args)
		}
	case bindsSign:
		w.text(e.Func.Name)
		w.expr(e.Args[0], bindsWhole)
	default:
		w.expr(e.Args[0], max(binds, bindsOther))
		w.text(" ", not, strings.ToUpper(e.Func.Name), " ")
		w.expr(e.Args[1], binds+1)
	}
}

func (w *writer) in(e *Expr, not string) {
	const shown = 20
	w.expr(e.Args[0], bindsOther)
	w.text(" ", not, "IN (")
	for i, v := range e.List[:min(len(e.List), shown)] {
		if i > 0 {
			w.text(", ")
		}
		w.constant(v)
	}
	if len(e.List) > shown {
		w.text(", ... ", strconv.Itoa(len(e.List)-shown), " more")
	}
	w.text(")")
}

func (w *writer) choice(args []*Expr) {
	w.text("CASE")
	for ; len(args) > 1; args = args[2:] {
		w.text(" WHEN ")
		w.list(args[:2], " THEN ", 0)
	}
	if otherwise := args[0]; otherwise.Op != OpConst || !otherwise.Value.Null {
		w.text(" ELSE ")
		w.expr(otherwise, 0)
	}
	w.text(" END")
}
