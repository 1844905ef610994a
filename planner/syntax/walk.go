package syntax

import (
	"reflect"
	"strconv"
)

// The functions here go by reflection, so that a new construct or field cannot be forgotten in them.

var placeType = reflect.TypeFor[Place]()

// Walk visits n and the nodes below it, parents first. It skips what lies below a node for which visit gives false.
func Walk(n Node, visit func(Node) bool) { walk(reflect.ValueOf(n), visit) }

func walk(v reflect.Value, visit func(Node) bool) {
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), visit)
	case reflect.Pointer:
		if v.IsNil() || v.Type().Elem() == placeType {
			return
		}
		if n, isNode := v.Interface().(Node); !isNode || visit(n) {
			walk(v.Elem(), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	default:
	}
}

// Fingerprint is a text that two trees share exactly if they say the same, wherever they stand.
func Fingerprint(n Node) string { return string(fingerprint(nil, reflect.ValueOf(n))) }

func fingerprint(out []byte, v reflect.Value) []byte {
	if ref, isRef := reflect.TypeAssert[*ColumnRef](v); isRef && ref != nil {
		// Quotes do not change what a name means.
		return strconv.AppendQuote(fingerprint(out, reflect.ValueOf(ref.Qualifier)), ref.Name)
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if !v.IsNil() {
			out = fingerprint(out, v.Elem())
		}
	case reflect.Struct:
		out = append(out, v.Type().Name()...)
		for i := 0; i < v.NumField() && v.Type() != placeType; i++ {
			out = fingerprint(out, v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			out = fingerprint(append(out, ','), v.Index(i))
		}
	case reflect.String:
		out = strconv.AppendQuote(out, v.String())
	case reflect.Bool:
		out = strconv.AppendBool(out, v.Bool())
	case reflect.Int:
		out = strconv.AppendInt(out, v.Int(), 10)
	default:
		out = strconv.AppendUint(out, v.Uint(), 10)
	}
	return append(out, ';')
}

// Cover is the place from the first of some nodes to the last, of which there is at least one.
func Cover[N Node](nodes []N) Place {
	place := nodes[0].Span()
	for _, n := range nodes[1:] {
		place.Start, place.End = min(place.Start, n.Span().Start), max(place.End, n.Span().End)
	}
	return place
}

// BareName is the name in a column reference without a qualifier, and "" for any other expression.
func BareName(e Expr) string {
	if ref, isRef := e.(*ColumnRef); isRef && len(ref.Qualifier) == 0 {
		return ref.Name
	}
	return ""
}

// RowItems lists the parts of (a, b), or else the expression alone.
func RowItems(e Expr) []Expr {
	if row, isRow := e.(*Row); isRow && len(row.Items) > 0 {
		return row.Items
	}
	return []Expr{e}
}
