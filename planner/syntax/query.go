// Package syntax is the tree of a query as it was written, with one type for each construct of the grammar.
// Names are not resolved yet, and every node knows its place in the user's text.
// It is not offered to other programs.
package syntax

// Place is where a construct stands, in bytes of the user's text.
type Place struct {
	// Start and End enclose the whole construct.
	Start, End int
	// At is the token that an error points at, such as the operator of a + b.
	At int
}

// Span gives the place of a node.
func (p Place) Span() Place { return p }

// Node is any part of the tree.
type Node interface{ Span() Place }

// Query is [WITH ...] body [ORDER BY ...] [LIMIT ...] [OFFSET ...].
type Query struct {
	Place
	With          []*CTE
	Recursive     bool
	Body          Body
	OrderBy       []*SortKey
	Limit, Offset Expr
	WithTies      bool
}

// CTE is name [(columns)] AS [MATERIALIZED] (query).
type CTE struct {
	Place
	Name         string
	Columns      []string
	Materialized bool
	Query        *Query
}

// Body is a *Select, a *Values or a *SetOperation.
type Body interface {
	Node
	body()
}

// Select is SELECT with its clauses, up to QUALIFY.
type Select struct {
	Place
	Distinct   bool
	DistinctOn []Expr
	Items      []*Item
	From       []Table
	Where      Expr
	GroupBy    []Expr
	// GroupDistinct is GROUP BY DISTINCT, which drops repeated grouping sets.
	GroupDistinct bool
	Having        Expr
	Windows       []*Window
	Qualify       Expr
}

// Item is value [AS alias] in a select list. Its value may be a *Star.
type Item struct {
	Place
	Value Expr
	Alias string
}

// Values is VALUES (...), (...).
type Values struct {
	Place
	Rows []*Row
}

// SetOperator is UNION, INTERSECT or EXCEPT.
type SetOperator string

// The set operators.
const (
	Union     SetOperator = "UNION"
	Intersect SetOperator = "INTERSECT"
	Except    SetOperator = "EXCEPT"
)

// SetOperation is left operator [ALL] [BY NAME] right.
type SetOperation struct {
	Place
	// Keywords is the operator, with its ALL or DISTINCT.
	Keywords    Place
	Operator    SetOperator
	All, ByName bool
	Left, Right *Query
}

func (*Select) body()       {}
func (*Values) body()       {}
func (*SetOperation) body() {}

// SortKey is value [ASC | DESC] [NULLS {FIRST | LAST}].
type SortKey struct {
	Place
	Value      Expr
	Descending bool
	Nulls      NullOrder
}

// NullOrder is what a sort key says about NULLs.
type NullOrder uint8

// Where the key says nothing, the dialect decides.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// Table is an item of FROM: a *NamedTable, a *File, a *TableFunction, a *DerivedTable, a *Join,
// or one of those in reshape.go.
type Table interface {
	Node
	table()
}

// Alias is AS name [(columns)]. Its zero value means that there is none.
type Alias struct {
	Name    string
	Columns []string
}

// NamedTable is [[catalog.]schema.]name, which may be a CTE.
type NamedTable struct {
	Place
	Catalog, Schema, Name string
	Alias                 Alias
	Sample                *Sample
}

// Sample is TABLESAMPLE BERNOULLI (percent).
type Sample struct {
	Place
	Percent Expr
}

// File is FROM 'path'.
type File struct {
	Place
	Path  string
	Alias Alias
}

// TableFunction is call(...) [WITH ORDINALITY].
type TableFunction struct {
	Place
	Call       *Call
	Ordinality bool
	Alias      Alias
}

// DerivedTable is [LATERAL] (query).
type DerivedTable struct {
	Place
	Lateral bool
	Query   *Query
	Alias   Alias
}

// JoinKind is the words before JOIN.
type JoinKind uint8

// A cross join is an inner join without a condition.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join is left [NATURAL | ASOF] kind JOIN right [ON condition | USING (columns) [AS name]].
type Join struct {
	Place
	// Clause is the part after the left side.
	Clause Place
	Kind   JoinKind
	// AsOf pairs a left row only with its nearest match.
	AsOf        bool
	Left, Right Table
	On          Expr
	Natural     bool
	Using       []string
	UsingAlias  string
	Alias       Alias
}

func (*NamedTable) table()    {}
func (*File) table()          {}
func (*TableFunction) table() {}
func (*DerivedTable) table()  {}
func (*Join) table()          {}

// Window is what follows OVER, or a definition in the WINDOW clause.
type Window struct {
	Place
	// Name is set in a definition. Base names the definition that this window builds on.
	Name, Base  string
	PartitionBy []Expr
	OrderBy     []*SortKey
	Frame       *Frame
}

// Frame is unit BETWEEN start AND end [EXCLUDE ...].
type Frame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// FrameUnit is RANGE, ROWS or GROUPS.
type FrameUnit uint8

// The units of a frame.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// Bound is one end of a frame. Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

// BoundKind says where one end of a frame lies.
type BoundKind uint8

// The ends of a frame.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Exclusion is what follows EXCLUDE in a frame.
type Exclusion uint8

// The rows that a frame can leave out.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)
