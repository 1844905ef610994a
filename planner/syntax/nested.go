package syntax

// Field is value.name, where the value is more than a dotted name.
type Field struct {
	Place
	Value Expr
	Name  string
}

// Subscript is value[index].
type Subscript struct {
	Place
	Value, Index Expr
}

// Slice is value[from:to]. A bound that is left out is nil.
type Slice struct {
	Place
	Value, From, To Expr
}

// Lambda is (parameters) -> body, as an argument of a function such as list_transform.
type Lambda struct {
	Place
	Parameters []string
	Body       Expr
}

// QuantifiedValue is subject operator {ANY | ALL} (list), where the list is not written out.
type QuantifiedValue struct {
	Place
	Subject  Expr
	Operator string
	All      bool
	List     Expr
}

// TypePart is a struct's field, or without a name a list's element or a map's key or value.
type TypePart struct {
	Name string
	Type TypeName
}

func (*Field) expr()           {}
func (*Subscript) expr()       {}
func (*Slice) expr()           {}
func (*Lambda) expr()          {}
func (*QuantifiedValue) expr() {}
