package sqlite

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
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

	isoDayPattern = "'[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*'"
)

// pushed is a condition for SQLite, which is right for the regular values of its columns.
type pushed struct {
	// terms come from the query's filters. keyTerms come from runtime filters, and are never shown.
	terms, keyTerms []string
	columns         []*column
	// keepsText says that text and blobs pass the terms anyway, as they sort after numbers.
	keepsText bool
	// listsValues says that some term leaves the column one value, or a list of them.
	listsValues bool
	// needsIrregular says that an irregular value may pass the filter although SQLite finds the terms false for it.
	needsIrregular bool
	// bare leaves out the irregular values, where an index has shown that there are none.
	bare bool
	// finer are further terms for a bare condition. They help only a search in an index.
	finer []string
}

func (p *pushed) String() string {
	if p.bare {
		return strings.Join(slices.Concat(p.terms, p.keyTerms, p.finer), " AND ")
	}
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
	if c.isTextMoment() {
		return c.sql + " NOT GLOB " + isoDayPattern + " OR " + c.sql + " >= x''"
	}
	return strings.Join(c.irregularRanges(), " OR ")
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
	// named are the columns of the term that is being translated. standIns are all that operand has made.
	named, standIns []*column
}

func (s *scan) newPushdown() *pushdown {
	p := &pushdown{table: s.table, columns: map[expr.ColumnID]*column{}, rowids: allRowids, keyRowids: allRowids}
	for i, c := range s.request.Columns {
		p.columns[c.ID] = s.table.columns[s.request.Fields[i]]
	}
	return p
}

// addFilter reports whether SQLite can use the filter, and whether it narrows the range of rowids.
func (p *pushdown) addFilter(filter *expr.Expr) (usable, narrows bool) {
	nodes := 0
	filter.Walk(func(*expr.Expr) { nodes++ })
	if nodes > maxPushedNodes || len(p.conditions) == maxPushedFilters {
		return false, false
	}
	for _, term := range filter.Conjuncts() {
		p.named = nil
		sql := p.translate(term)
		if sql == "" {
			continue
		}
		c, op, value := p.comparison(term)
		condition := p.conditionOn(p.named...)
		condition.listsValues = condition.listsValues || op == expr.OpEq || term.Op == expr.OpIn ||
			term.Op == expr.OpIsNull
		condition.needsIrregular = condition.needsIrregular || !p.table.asStored && convertsIrregular(term, p.named)
		condition.terms = append(condition.terms, sql)
		condition.keepsText = condition.keepsText && c != nil && c.typ.IsNumeric() &&
			(op == expr.OpGt || op == expr.OpGe)
		if c != nil && c.isTextTimestamp() && op != expr.OpNe {
			condition.finer = append(condition.finer, c.compareSeconds(op, value.I64))
		}
		if c != nil && p.table.asStored && c.typ == types.BigInt && op == expr.OpNe && value.I64 == 0 {
			condition.finer = append(condition.finer, c.sql) // A partial index may say WHERE active.
		}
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

// convertsIrregular reports whether a term may be true for a value that is read in another form than it is stored in:
// an empty string as NULL, a word as a boolean, or a date that is not in ISO form.
func convertsIrregular(term *expr.Expr, columns []*column) (converts bool) {
	if term.Op == expr.OpNot && term.Args[0].Op == expr.OpIsNull {
		return false
	}
	term.Walk(func(e *expr.Expr) { converts = converts || e.Op == expr.OpIsNull && e.Args[0].Type != types.Text })
	isParsed := func(c *column) bool { return c.isMoment() || c.typ == types.Boolean }
	return converts || slices.ContainsFunc(columns, isParsed)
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
func (p *pushdown) addKeys(c *column, filter catalog.RuntimeFilter) {
	keys := filter.Keys
	ranged := c.typ == types.BigInt && keys.Ranged
	if ranged && c.isRowid {
		p.keyRowids = p.keyRowids.intersect(rowidRange{keys.Min, keys.Max})
	}
	term := c.in(filter.List)
	listed := term != ""
	if !listed && ranged && !c.isRowid {
		term = c.sql + " BETWEEN " + integerLiteral(keys.Min) + " AND " + integerLiteral(keys.Max)
	}
	if term != "" {
		condition := p.conditionOn(c)
		condition.keyTerms, condition.listsValues = append(condition.keyTerms, term), condition.listsValues || listed
	}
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
	case expr.OpCase:
		// The test for a number is left to the irregular values of the JSON value's stand-in.
		if j := jsonValueOf(e); j != nil && p.name(p.operand(j)) != nil {
			return p.translate(e.Args[2])
		}
		return ""
	case expr.OpIn:
		return p.translateIn(e)
	case expr.OpCall:
		return p.translatePattern(e)
	}
	if c, op, value := p.comparison(e); c != nil {
		return p.compare(c, op, value)
	}
	return p.translateLower(e)
}

// column is operand, and notes that the term which is being translated names the column.
func (p *pushdown) column(e *expr.Expr) *column { return p.name(p.operand(e)) }

func (p *pushdown) name(c *column) *column {
	if c != nil && !slices.Contains(p.named, c) {
		p.named = append(p.named, c)
	}
	return c
}

// operand gives the column that e is, if conditions on it can be pushed. For a column in a collation, and for an
// expression that an index holds, it gives a stand-in.
func (p *pushdown) operand(e *expr.Expr) *column {
	switch {
	case e.Type == types.Blob || e.Type == types.Null:
		return nil
	case e.Op == expr.OpColumn:
		c := p.columns[e.Column]
		if !c.isRowid && !isBuiltIn(c.collation) {
			return p.intern(c.collated(binaryCollation))
		}
		return c
	case e.Op == expr.OpCall && e.Func.Collation != "":
		return p.key(p.operand(e.Args[0]), e.Func.Collation)
	}
	return p.expression(e)
}

// key gives the stand-in for a text column in a collation.
func (p *pushdown) key(c *column, collation string) *column {
	if c == nil || c.typ != types.Text || c.isKey {
		return nil
	}
	// SQLite may apply a condition below a view's DISTINCT, and so change which of two equal texts is kept.
	if !c.inTable && (c.collation != collation || p.table.program.compound) {
		return nil
	}
	key := c.collated(collation).copy()
	key.isKey = true
	return p.intern(key)
}

// intern makes equal stand-ins one, so that their conditions are merged.
func (p *pushdown) intern(c *column) *column {
	for _, other := range p.standIns {
		if other.sql == c.sql && other.isKey == c.isKey && other.typ == c.typ {
			return other
		}
	}
	p.standIns = append(p.standIns, c)
	return c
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

// inByteOrder spells a text column so that SQLite orders it as the filter does. It gives nothing for a view's
// column in another collation: the condition could change which of two equal texts a DISTINCT there keeps.
func (p *pushdown) inByteOrder(c *column) string {
	switch {
	case !p.table.snapshot.isUTF8:
		return ""
	case c.isKey, c.collation == binaryCollation && !p.table.program.compound:
		return c.sql
	case !c.inTable:
		return ""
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

// compareSeconds is true wherever a timestamp compares so with micros. It is also true where SQLite cannot read it.
func (c *column) compareSeconds(op expr.Op, micros int64) string {
	const slack = 2 // For the fractions on either side.
	seconds := micros / types.MicrosPerSecond
	test := " BETWEEN " + integerLiteral(seconds-slack) + " AND " + integerLiteral(seconds+slack)
	switch op {
	case expr.OpGt, expr.OpGe:
		test = " >= " + integerLiteral(seconds-slack)
	case expr.OpLt, expr.OpLe:
		test = " <= " + integerLiteral(seconds+slack)
	}
	return "coalesce(unixepoch(" + c.sql + ")" + test + ", 1)"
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
	case c.storesNumbers:
		micros := float64(value.I64)
		if c.typ == types.Date {
			micros *= microsPerDay
		}
		if unit, _ := c.unit(); unit != nil {
			return unit.around(micros)
		}
	case c.isMoment():
		first, last := value.I64, value.I64
		if c.typ != types.Date {
			// A zone, or a time of 24:00, moves a timestamp off the day that is written.
			first, _ = types.SplitTimestamp(value.I64 - mostZoneMicros - 1)
			last, _ = types.SplitTimestamp(value.I64 + mostZoneMicros)
		}
		if first >= types.DaysFromCivil(1, 1, 1) && last < types.DaysFromCivil(9999, 12, 31) {
			return dayLiteral(first), dayLiteral(last + 1)
		}
	}
	return "", ""
}

func (p *pushdown) translateIn(e *expr.Expr) string {
	if c := p.column(e.Args[0]); c != nil {
		return c.in(e.List)
	}
	return ""
}

// in spells a test for a list of values, if each has an exact literal.
func (c *column) in(values []types.Value) string {
	if len(values) == 0 || len(values) > catalog.MaxListedKeys {
		return ""
	}
	var list []string
	for _, value := range values {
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

// translatePattern pushes a pattern's fixed start as a range.
func (p *pushdown) translatePattern(e *expr.Expr) string {
	if len(e.Args) != 2 || e.Args[1].Op != expr.OpConst || e.Args[0].Type != types.Text {
		return ""
	}
	c, prefix := p.operand(e.Args[0]), e.LikePrefix()
	startBefore := func(wildcards string) string {
		pattern := e.Args[1].Value.Str + "\x00"
		return pattern[:strings.IndexAny(pattern, wildcards+"\x00")]
	}
	isLike := e.Func.Pattern == function.PatternLike || e.Func.Pattern == function.PatternILike
	switch {
	case c == nil || !p.table.asStored:
	case e.Func.Pattern == function.PatternGlob:
		prefix = startBefore("*?[")
	case isLike && (prefix == "" || c.collation == noCaseCollation):
		// SQLite's LIKE ignores the case of ASCII letters, as NOCASE does, which compares them in lower case.
		c, prefix = p.key(c, noCaseCollation), types.FoldASCII(startBefore("%_"))
	}
	// The end of the range has the next character in the last place, which NOCASE must leave as it is.
	prefix = strings.TrimRightFunc(prefix, func(r rune) bool { return r >= 0x7f || r == 'A'-1 && c != nil && c.isKey })
	if prefix == "" || p.name(c) == nil {
		return ""
	}
	last := len(prefix) - 1
	from := p.bound(c, expr.OpGe, prefix)
	to := p.bound(c, expr.OpLt, prefix[:last]+string(rune(prefix[last]+1)))
	if from == "" || to == "" {
		return ""
	}
	return from + " AND " + to
}

// bound spells one end of a prefix's range. A DATE column would take '2024' for a number, so a character is added.
func (p *pushdown) bound(c *column, op expr.Op, text string) string {
	if c.exactLiteral(types.TextValue(text)) == "" {
		if op == expr.OpGe {
			last := len(text) - 1
			text = text[:last] + string(rune(text[last]-1))
		}
		text += map[expr.Op]string{expr.OpGe: "~", expr.OpLt: "!"}[op]
	}
	return p.compare(c, op, types.TextValue(text))
}
