package syntax

// Expr is an expression, or one of the constructs that stand where an expression could, such as a star.
type Expr interface {
	Node
	expr()
}

// ColumnRef is [[schema.]table.]name.
type ColumnRef struct {
	Place
	Qualifier []string
	Name      string
	// DoubleQuoted says that the reference starts with a name in double quotes.
	DoubleQuoted bool
	// AsList is the other reading of a name in brackets, such as [1] or [a, b], if it has one.
	AsList Expr
}

// Star is [table.]* or struct.*, followed by any number of EXCLUDE, REPLACE and RENAME.
type Star struct {
	Place
	Qualifier []string
	// Of is the struct, if it is more than a dotted name.
	Of      Expr
	Changes []*StarChange
}

// StarChange is one entry of EXCLUDE (column), RENAME (column AS name) or REPLACE (item).
type StarChange struct {
	Place
	// Column is the one that is excluded or renamed. NewName is empty if it is excluded.
	Column  *ColumnRef
	NewName string
	// Replacement takes the place of the column that its alias names.
	Replacement *Item
}

// LiteralKind is the form of a literal.
type LiteralKind uint8

// The forms of a literal, with what its Text holds.
const (
	Null    LiteralKind = iota
	Boolean             // "true" or "false"
	Integer             // the decimal digits of a number that fits 32 bits
	Number              // any other number, as it was written
	String              // the text, without quotes and escapes
	Blob                // the bytes
)

// Literal is a value that is written out.
type Literal struct {
	Place
	Kind LiteralKind
	Text string
}

// Parameter is ?, $1, :name or the like.
type Parameter struct {
	Place
	// Name is its number or its name, without the mark that Spelling has.
	Name, Spelling string
	// Value is nil until the parameter is given one.
	Value *Literal
	// Typed is how the user typed a number or a boolean, which may have been meant as text.
	Typed string
}

// Unary is operator operand.
type Unary struct {
	Place
	Operator string
	Operand  Expr
}

// Binary is left operator right. An operator that is a word has its sign here:
// LIKE is ~~, ILIKE is ~~*, GLOB is ~~~ and REGEXP is ~. NOT puts ! before the sign.
type Binary struct {
	Place
	Operator    string
	Left, Right Expr
}

// And is term AND term AND ...
type And struct {
	Place
	Terms []Expr
}

// Or is term OR term OR ...
type Or struct {
	Place
	Terms []Expr
}

// Not is NOT operand.
type Not struct {
	Place
	Operand Expr
}

// IsNull is operand IS [NOT] NULL.
type IsNull struct {
	Place
	Operand Expr
	Negated bool
}

// Truth is TRUE, FALSE or UNKNOWN.
type Truth string

// The truth values.
const (
	True    Truth = "TRUE"
	False   Truth = "FALSE"
	Unknown Truth = "UNKNOWN"
)

// IsTruth is operand IS [NOT] {TRUE | FALSE | UNKNOWN}.
type IsTruth struct {
	Place
	Operand Expr
	Negated bool
	Truth   Truth
}

// IsDistinct is left IS [NOT] DISTINCT FROM right.
type IsDistinct struct {
	Place
	Left, Right Expr
	Negated     bool
}

// Between is subject [NOT] BETWEEN [SYMMETRIC] low AND high.
type Between struct {
	Place
	Subject, Low, High Expr
	Negated, Symmetric bool
}

// InList is subject [NOT] IN (items).
type InList struct {
	Place
	Subject Expr
	Negated bool
	Items   []Expr
}

// QuantifiedList is subject operator {ANY | ALL} (ARRAY[items]).
type QuantifiedList struct {
	Place
	Subject  Expr
	Operator string
	All      bool
	Items    []Expr
}

// QuantifiedSubquery is subject operator {ANY | ALL} (query). IN (query) is = ANY (query).
type QuantifiedSubquery struct {
	Place
	Subject  Expr
	Operator string
	All      bool
	Query    *Query
}

// Subquery is (query) as a value.
type Subquery struct {
	Place
	Query *Query
}

// Exists is EXISTS (query).
type Exists struct {
	Place
	Query *Query
}

// Case is CASE [subject] WHEN ... THEN ... [ELSE ...] END.
type Case struct {
	Place
	Subject Expr
	Whens   []When
	Else    Expr
}

// When is WHEN test THEN result.
type When struct{ Test, Result Expr }

// Cast is CAST(value AS type), TRY_CAST(value AS type), value::type or type 'literal'.
type Cast struct {
	Place
	Value Expr
	Type  TypeName
	Try   bool
}

// TypeName is name [(sizes)], with the name in lower case.
type TypeName struct {
	Place
	Name  string
	Sizes []int
	// IntervalUnits lists the units of INTERVAL '3' MONTH or INTERVAL '1:30' HOUR TO MINUTE, largest first.
	IntervalUnits []string
	// Parts are those of a type named "list", "struct" or "map".
	Parts []TypePart
}

// Collate is operand COLLATE name.
type Collate struct {
	Place
	Operand Expr
	Name    []string
}

// Call is name([DISTINCT] args [ORDER BY ...]) [WITHIN GROUP (...)] [FILTER (...)] [OVER ...].
// Forms with a grammar of their own, such as EXTRACT(year FROM d), are calls too.
type Call struct {
	Place
	Qualifier []string
	// Name is in lower case.
	Name string
	Args []Expr
	// Keyword says that the name is a word of the grammar, such as COALESCE.
	Keyword bool
	// Star is the * of count(*).
	Star, Distinct bool
	OrderBy        []*SortKey
	// WithinGroup says that OrderBy was written as WITHIN GROUP (ORDER BY ...).
	WithinGroup bool
	Filter      Expr
	// IgnoreNulls is the place of IGNORE NULLS, if the call has it.
	IgnoreNulls *Place
	Over        *Window
}

// NamedArg is name => value, among the arguments of a call.
type NamedArg struct {
	Place
	// Name is in lower case unless it was quoted, and Spelling is as it was written.
	Name, Spelling string
	Value          Expr
}

// ValueFunction is a function that takes no parentheses, such as CURRENT_DATE. Name is in lower case.
type ValueFunction struct {
	Place
	Name string
}

// Grouping is GROUPING(args).
type Grouping struct {
	Place
	Args []Expr
}

// Row is (a, b, ...).
type Row struct {
	Place
	Items []Expr
}

// Array is ARRAY[a, b, ...].
type Array struct {
	Place
	Items []Expr
}

// All is the ALL of GROUP BY ALL and ORDER BY ALL.
type All struct{ Place }

// GroupingKind is the word before a list of grouping sets.
type GroupingKind uint8

// The empty grouping set, (), is a Rollup of no items.
const (
	Rollup GroupingKind = iota
	Cube
	Sets
)

// GroupingSets is ROLLUP (items), CUBE (items) or GROUPING SETS (items).
type GroupingSets struct {
	Place
	Kind  GroupingKind
	Items []Expr
}

func (*ColumnRef) expr()          {}
func (*Star) expr()               {}
func (*Literal) expr()            {}
func (*Parameter) expr()          {}
func (*Unary) expr()              {}
func (*Binary) expr()             {}
func (*And) expr()                {}
func (*Or) expr()                 {}
func (*Not) expr()                {}
func (*IsNull) expr()             {}
func (*IsTruth) expr()            {}
func (*IsDistinct) expr()         {}
func (*Between) expr()            {}
func (*InList) expr()             {}
func (*QuantifiedList) expr()     {}
func (*QuantifiedSubquery) expr() {}
func (*Subquery) expr()           {}
func (*Exists) expr()             {}
func (*Case) expr()               {}
func (*Cast) expr()               {}
func (*Collate) expr()            {}
func (*Call) expr()               {}
func (*NamedArg) expr()           {}
func (*ValueFunction) expr()      {}
func (*Grouping) expr()           {}
func (*Row) expr()                {}
func (*Array) expr()              {}
func (*All) expr()                {}
func (*GroupingSets) expr()       {}
