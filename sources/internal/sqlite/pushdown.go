package sqlite

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// A condition given to SQLite only saves work. It must keep every row that the
// filter keeps, and may keep more, since the scan applies the filter itself
// afterwards. It also keeps every irregular value, such as text among numbers
// or a date that is not in ISO form, whose meaning SQLite does not share.

const (
	// SQLite limits the depth of an expression, and a statement should stay readable.
	maxPushedNodes   = 100
	maxPushedFilters = 32
	maxPushedList    = 1024

	isoDayPattern = "'[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'"
)

// pushed is a condition for SQLite, which is right for the regular values of its columns.
type pushed struct {
	// terms come from the query's filters. keyTerms come from runtime filters, and are never shown.
	terms, keyTerms []string
	columns         []*column
	// keepsText says that text and blobs pass the terms anyway, as they sort after numbers.
	keepsText bool
}

func (p *pushed) String() string {
	alternatives := []string{strings.Join(slices.Concat(p.terms, p.keyTerms), " AND ")}
	for _, c := range p.columns {
		if irregular := c.irregular(); irregular != "" && (!p.keepsText || len(p.keyTerms) > 0) {
			alternatives = append(alternatives, irregular)
		}
	}
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return "(" + strings.Join(alternatives, " OR ") + ")"
}

// irregular is a condition for the values that are not stored in the usual way for the type.
func (c *column) irregular() string {
	switch {
	case c.regular:
		return ""
	case c.isMoment():
		return c.sql + " NOT GLOB " + isoDayPattern + " OR " + c.sql + " >= x''"
	case c.typ != types.Text:
		return c.sql + " >= ''"
	case c.storesOnlyText():
		return c.sql + " >= x''"
	}
	return c.sql + " < '' OR " + c.sql + " >= x''"
}

// storesOnlyText reports whether SQLite turns numbers into text on their way into the column.
func (c *column) storesOnlyText() bool { return c.inTable && c.affinity == catalog.AffinityText }

// pushdown turns a scan's filters into conditions for SQLite.
type pushdown struct {
	table   *table
	columns map[expr.ColumnID]*column
	// conditions on one column are merged, so that SQLite sees one range of it.
	conditions []*pushed
	// rowids are those that the filters leave, and keyRowids those that the runtime filters leave.
	rowids, keyRowids rowidRange
}

// addFilter reports whether SQLite can use the filter, and whether it narrows the range of rowids.
func (p *pushdown) addFilter(filter *expr.Expr) (usable, narrows bool) {
	nodes := 0
	filter.Walk(func(*expr.Expr) { nodes++ })
	if nodes > maxPushedNodes || len(p.conditions) == maxPushedFilters {
		return false, false
	}
	for _, term := range filter.Conjuncts() {
		sql := p.translate(term)
		if sql == "" {
			continue
		}
		var columns []*column
		for _, id := range term.Columns() {
			columns = append(columns, p.columns[id])
		}
		c, op, value := p.comparison(term)
		condition := p.conditionOn(columns...)
		condition.terms = append(condition.terms, sql)
		condition.keepsText = condition.keepsText && c != nil && c.typ.IsNumeric() &&
			(op == expr.OpGt || op == expr.OpGe)
		usable = true
		if c != nil && c.isRowid && c.typ == types.BigInt && op != expr.OpNe {
			narrows = true
			if op != expr.OpLt && op != expr.OpLe {
				p.rowids.low = max(p.rowids.low, value.I64)
			}
			if op != expr.OpGt && op != expr.OpGe {
				p.rowids.high = min(p.rowids.high, value.I64)
			}
		}
	}
	return usable, narrows
}

// conditionOn gives the condition to which a term about some columns is added.
func (p *pushdown) conditionOn(columns ...*column) *pushed {
	for _, other := range p.conditions {
		if slices.Equal(other.columns, columns) && len(other.terms)+len(other.keyTerms) < maxPushedFilters {
			return other
		}
	}
	condition := &pushed{columns: columns, keepsText: true}
	p.conditions = append(p.conditions, condition)
	return condition
}

// addKeys pushes a runtime filter: all its keys if they are few, or else their range.
func (p *pushdown) addKeys(c *column, keys *kernel.RuntimeFilter) {
	if c.typ != types.BigInt || !keys.Ranged {
		return
	}
	if c.isRowid {
		p.keyRowids = p.keyRowids.intersect(rowidRange{keys.Min, keys.Max})
	}
	term := c.sql + " BETWEEN " + integerLiteral(keys.Min) + " AND " + integerLiteral(keys.Max)
	if list := fewKeys(keys); list != nil {
		term = c.sql + " IN (" + strings.Join(list, ", ") + ")"
	} else if c.isRowid {
		return
	}
	condition := p.conditionOn(c)
	condition.keyTerms = append(condition.keyTerms, term)
}

func fewKeys(keys *kernel.RuntimeFilter) []string {
	var list []string
	for w, word := range keys.Bitmap {
		for ; word != 0; word &= word - 1 {
			if len(list) == maxPushedList {
				return nil
			}
			list = append(list, integerLiteral(keys.Min+int64(w<<6+bits.TrailingZeros64(word))))
		}
	}
	return list
}

// translate gives a condition that is true wherever e is, or nothing.
func (p *pushdown) translate(e *expr.Expr) string {
	switch e.Op {
	case expr.OpAnd, expr.OpOr:
		var parts []string
		for _, arg := range e.Args {
			if part := p.translate(arg); part != "" {
				parts = append(parts, part)
			} else if e.Op == expr.OpOr {
				return ""
			}
		}
		if e.Op == expr.OpOr {
			return "(" + strings.Join(parts, " OR ") + ")"
		}
		return strings.Join(parts, " AND ")
	case expr.OpColumn:
		return p.suffixed(e, " <> 0")
	case expr.OpIsNull:
		return p.suffixed(e.Args[0], " IS NULL")
	case expr.OpNot:
		if inner := e.Args[0]; inner.Op == expr.OpIsNull {
			return p.suffixed(inner.Args[0], " IS NOT NULL")
		}
		return p.suffixed(e.Args[0], " <> 1")
	case expr.OpIn:
		return p.translateIn(e)
	case expr.OpCall:
		return p.translateLike(e)
	}
	if c, op, value := p.comparison(e); c != nil {
		return p.compare(c, op, value)
	}
	return ""
}

// column gives the column that e is, if conditions on it can be pushed.
func (p *pushdown) column(e *expr.Expr) *column {
	if e.Op != expr.OpColumn {
		return nil
	}
	if c := p.columns[e.Column]; c.typ != types.Blob && c.typ != types.Null {
		return c
	}
	return nil
}

func (p *pushdown) suffixed(e *expr.Expr, suffix string) string {
	if c := p.column(e); c != nil {
		return c.sql + suffix
	}
	return ""
}

var (
	operators = map[expr.Op]string{
		expr.OpEq: " = ", expr.OpNe: " <> ", expr.OpLt: " < ", expr.OpLe: " <= ", expr.OpGt: " > ", expr.OpGe: " >= ",
	}
	mirrored = map[expr.Op]expr.Op{
		expr.OpLt: expr.OpGt, expr.OpLe: expr.OpGe, expr.OpGt: expr.OpLt, expr.OpGe: expr.OpLe,
	}
)

// comparison takes apart a comparison of a column with a constant. The column is nil if e is not one.
func (p *pushdown) comparison(e *expr.Expr) (*column, expr.Op, types.Value) {
	if operators[e.Op] == "" {
		return nil, 0, types.Value{}
	}
	left, op, right := e.Args[0], e.Op, e.Args[1]
	if left.Op == expr.OpConst {
		left, op, right = right, cmp.Or(mirrored[op], op), left
	}
	if right.Op != expr.OpConst || right.Value.Null {
		return nil, 0, types.Value{}
	}
	return p.column(left), op, right.Value
}

func (p *pushdown) compare(c *column, op expr.Op, value types.Value) string {
	if c.typ == types.BigInt && p.table.asStored && !c.regular {
		// The planner writes n > 2.5 as n >= 3 for integers. A stray 2.7 must still reach the scan.
		if op == expr.OpGe && value.I64 > math.MinInt64 {
			op, value = expr.OpGt, types.IntValue(value.I64-1)
		} else if op == expr.OpLe && value.I64 < math.MaxInt64 {
			op, value = expr.OpLt, types.IntValue(value.I64+1)
		}
	}
	if exact := c.exactLiteral(value); exact != "" {
		if c.typ != types.Text || op == expr.OpEq {
			return c.sql + operators[op] + exact
		}
		if name := p.inByteOrder(c); name != "" {
			return name + operators[op] + exact
		}
		return ""
	}
	below, above := c.around(value)
	switch {
	case below == "" || op == expr.OpNe:
		return ""
	case op == expr.OpEq:
		return c.sql + " >= " + below + " AND " + c.sql + " < " + above
	case op == expr.OpGt, op == expr.OpGe:
		return c.sql + " >= " + below
	}
	return c.sql + " < " + above
}

// inByteOrder spells a text column so that SQLite orders it by bytes, as we do. It gives nothing for a view:
// if a DISTINCT there takes two texts as equal, the condition could change which of them is kept.
func (p *pushdown) inByteOrder(c *column) string {
	switch {
	case !p.table.snapshot.isUTF8 || !c.inTable:
		return ""
	case c.collation == binaryCollation:
		return c.sql
	}
	return c.sql + " COLLATE BINARY"
}

// exactLiteral spells value, if SQLite stores it in only one way and reads the literal as just that.
func (c *column) exactLiteral(value types.Value) string {
	switch {
	case c.typ == types.BigInt:
		return integerLiteral(value.I64)
	case c.typ == types.Boolean:
		return integerLiteral(int64(types.BoolToInt(value.Bool)))
	case c.typ == types.Double && math.Abs(value.F64) < 1e15 && value.F64 == math.Trunc(value.F64):
		return integerLiteral(int64(value.F64))
	case c.typ == types.Text && isPlainText(value.Str):
		// A column with another affinity would turn the literal into a number, if it looks like one.
		if c.storesOnlyText() || !looksLikeNumber(value.Str) {
			return quoteText(value.Str)
		}
	}
	return ""
}

// looksLikeNumber reports whether a column's affinity might turn text into a number.
func looksLikeNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

// around gives two literals: every stored value that is read as value is at least below, and less than above.
func (c *column) around(value types.Value) (below, above string) {
	switch {
	case c.typ == types.Double:
		if size := math.Abs(value.F64); size > 1e-290 && size < 1e290 {
			return realText(value.F64 - size*1e-14), realText(value.F64 + size*1e-14)
		}
	case c.typ.Kind == types.KindDecimal:
		if units := value.Unscaled(); math.Abs(units.Float64()) < safeUnits/10 {
			tenths, scale := int64(units.Lo)*10, int(value.Type.Scale)+1
			below = string(types.AppendDecimal(nil, types.Widen(tenths-5), scale))
			return below, string(types.AppendDecimal(nil, types.Widen(tenths+5), scale))
		}
	case c.isMoment():
		first, last := value.I64, value.I64
		if c.typ != types.Date {
			// A zone, or a time of 24:00, moves a timestamp off the day that is written.
			day, _ := types.SplitTimestamp(value.I64)
			first, last = day-2, day+1
		}
		if first >= types.DaysFromCivil(1, 1, 1) && last < types.DaysFromCivil(9999, 12, 31) {
			return dayLiteral(first), dayLiteral(last + 1)
		}
	}
	return "", ""
}

func (p *pushdown) translateIn(e *expr.Expr) string {
	c := p.column(e.Args[0])
	if c == nil || len(e.List) > maxPushedList {
		return ""
	}
	var list []string
	for _, value := range e.List {
		if value.Null {
			continue
		}
		exact := c.exactLiteral(value)
		if exact == "" {
			return ""
		}
		list = append(list, exact)
	}
	return c.sql + " IN (" + strings.Join(list, ", ") + ")"
}

// translateLike pushes a pattern's fixed start as a range. SQLite's own LIKE ignores letter case.
func (p *pushdown) translateLike(e *expr.Expr) string {
	prefix := strings.TrimRightFunc(e.LikePrefix(), func(r rune) bool { return r >= 0x7f })
	if prefix == "" {
		return ""
	}
	c := p.column(e.Args[0])
	if c == nil || c.typ != types.Text {
		return ""
	}
	last := len(prefix) - 1
	from := p.compare(c, expr.OpGe, types.TextValue(prefix))
	to := p.compare(c, expr.OpLt, types.TextValue(prefix[:last]+string(rune(prefix[last]+1))))
	if from == "" || to == "" {
		return ""
	}
	return from + " AND " + to
}
