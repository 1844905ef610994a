package sqlite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/review"
)

// An index is advised only where a scan would use it: by the conditions that it can push down, and within the limits
// that search.go and walk.go set. How many rows it would find is known from how many each filter kept.

// wantedKey is a column or an expression by which an index could have found a scan's rows.
type wantedKey struct {
	name, sql string
	// fixed says that the key has one value or a list of them, so that an index can go on to its next key.
	fixed bool
	// share is the part of the rows that it keeps.
	share float64

	filters  []*expr.Expr
	restated review.Restated
	joinKeys int64
}

// Review implements catalog.Reviewer.
func (s *scan) Review(complete bool) *catalog.Remedy {
	t := s.table
	if t.root == 0 || t.split != nil || len(s.summary.Indexes) > 0 || len(s.tasks) == 0 {
		return nil
	}
	read, keptBySQLite := s.rowsRead.Load(), 1.0
	if !s.tasks[0].fromPages {
		if !complete || s.request.Limit > 0 || s.narrowsRowids() {
			return nil
		}
		read, keptBySQLite = t.rows.Rows, float64(read+1)/float64(t.rows.Rows+1)
	}
	if read < review.LeastRows {
		return nil
	}
	keys := s.wantedKeys(keptBySQLite < 0.5)
	remedy := s.bySearch(keys, keptBySQLite, min(read/indexShare, indexRows))
	if remedy == nil && keptBySQLite > 0.5 {
		remedy = s.byWalk(keys)
	}
	if remedy != nil {
		remedy.RowsRead = read
	}
	return remedy
}

// narrowsRowids reports whether the scan may have left out ranges of the table.
func (s *scan) narrowsRowids() bool {
	for i := range s.request.Columns {
		onIt := func(filter catalog.RuntimeFilter) bool { return filter.Column == i }
		reads := func(filter *expr.Expr) bool { return slices.Contains(filter.Columns(), s.request.Columns[i].ID) }
		isTested := slices.ContainsFunc(s.request.RuntimeFilters, onIt) || slices.ContainsFunc(s.request.Filters, reads)
		if s.isRowid(i) && (isTested || s.rowidThreshold != nil) {
			return true
		}
	}
	return false
}

// wantedKeys lists the keys that at least halved the rows, or all if SQLite applied them. The fixed ones come first,
// and of those the one that kept the least.
func (s *scan) wantedKeys(all bool) (keys []wantedKey) {
	for _, g := range review.Groups(s.request.Filters, s.counts) {
		if key, found := s.keyOf(g); found {
			keys = append(keys, key)
		}
	}
	for _, filter := range s.request.RuntimeFilters {
		c := s.newPushdown().operand(cmp.Or(filter.Value, expr.Ref(s.request.Columns[filter.Column])))
		if c != nil && !c.isRowid && c.in(filter.List) != "" && filter.Counts != nil {
			keys = append(keys, wantedKey{
				name: c.name, sql: c.sql, fixed: true, share: review.Share(filter.Counts),
				joinKeys: int64(len(filter.List)),
			})
		}
	}
	keys = slices.DeleteFunc(keys, func(key wantedKey) bool { return key.share > 0.5 && !all })
	slices.SortStableFunc(keys, func(a, b wantedKey) int {
		if a.fixed != b.fixed {
			return map[bool]int{true: -1, false: 1}[a.fixed]
		}
		return cmp.Compare(a.share, b.share)
	})
	return keys
}

// searchedBy gives the condition for SQLite by which an index could apply a filter, or nil.
func (s *scan) searchedBy(filter *expr.Expr) *pushed {
	push := s.newPushdown()
	if slices.Contains([]expr.Op{expr.OpNe, expr.OpNot, expr.OpColumn}, filter.Op) {
		return nil
	}
	if push.addFilter(filter); len(push.conditions) != 1 || len(push.conditions[0].columns) != 1 {
		return nil
	}
	return push.conditions[0]
}

// keyOf gives the key by which an index could apply all of a group's filters.
func (s *scan) keyOf(g review.Group) (key wantedKey, found bool) {
	if len(g.Columns) != 1 {
		return key, false
	}
	key = wantedKey{share: g.Share, filters: g.Filters}
	key.restated = g.Restate(func(filter *expr.Expr) bool { return s.searchedBy(filter) != nil })
	for _, filter := range key.restated.Filters {
		condition := s.searchedBy(filter)
		if condition == nil && filter.Op == expr.OpNot && filter.Args[0].Op == expr.OpIsNull && len(g.Filters) > 1 {
			continue
		} else if condition == nil {
			return s.expressionKey(g)
		}
		c := condition.columns[0]
		if key.restated.Changed && !c.comparesAsWritten(filter) || !key.restated.Changed && c.isRowid {
			return s.expressionKey(g)
		}
		key.name, key.sql, key.fixed = c.name, c.sql, key.fixed || condition.listsValues
	}
	return key, key.sql != ""
}

// comparesAsWritten reports whether a comparison with a constant would mean the same if the user wrote it.
// The column's collation would apply to text, and so would its affinity.
func (c *column) comparesAsWritten(comparison *expr.Expr) bool {
	if !c.typ.IsNumeric() && !c.isMoment() && len(comparison.Args) == 2 {
		return c.collation == binaryCollation && c.exactLiteral(comparison.Args[1].Value) != ""
	}
	return true
}

// expressionKey gives the key of an index on the call that a group's one filter tests for equality.
func (s *scan) expressionKey(g review.Group) (key wantedKey, found bool) {
	push, filter := s.newPushdown(), g.Filters[0]
	call := jsonValueOf(filter)
	if call != nil {
		filter = filter.Args[2]
	}
	isEquality := filter.Op == expr.OpIn || filter.Op == expr.OpEq && filter.Args[1].Op == expr.OpConst
	if len(g.Filters) > 1 || !isEquality {
		return key, false
	}
	call = cmp.Or(call, filter.Args[0])
	if call.Op != expr.OpCall || !call.Func.Indexable || call.Args[0].Op != expr.OpColumn {
		return key, false
	}
	isLower := call.Func.LowersCase && filter.Op == expr.OpEq && push.columns[g.Columns[0]].storesOnlyText()
	sql := push.spell(call)
	key = wantedKey{name: sql, sql: sql, fixed: true, share: g.Share, filters: g.Filters}
	return key, (s.table.asStored || isLower) && !slices.Contains(words(sql), "?")
}

// bySearch gives the shortest index that would find at most so many rows. It prefers a key that has an index already.
func (s *scan) bySearch(keys []wantedKey, keptBySQLite float64, most int64) *catalog.Remedy {
	rows := float64(s.table.rows.Rows)
	for _, key := range keys {
		if key.restated.Changed && s.table.hasIndexOn(key.name) && rows*key.share <= float64(most) {
			return remedyOf([]wantedKey{key}, rows*key.share)
		}
	}
	var chosen []wantedKey
	for _, key := range keys {
		if slices.ContainsFunc(chosen, func(other wantedKey) bool { return other.sql == key.sql }) {
			continue
		}
		chosen, rows = append(chosen, key), rows*key.share
		if !key.fixed || rows <= fewRows {
			break
		}
	}
	if rows *= keptBySQLite; len(chosen) == 0 || rows > float64(most) {
		return nil
	}
	return s.table.withIndex(remedyOf(chosen, rows), chosen)
}

// byWalk gives the index from whose end a top-N, a min or a max would take its rows.
func (s *scan) byWalk(keys []wantedKey) *catalog.Remedy {
	top := s.request.Threshold
	if top != nil && (!top.Alone || !top.Complete) {
		return nil
	}
	if extremes := s.request.Extremes; top == nil && len(extremes) > 0 {
		top = &extremes[0]
		isOther := func(e catalog.Threshold) bool { return e.Column != top.Column }
		if slices.ContainsFunc(extremes, isOther) {
			return nil
		}
	}
	if top == nil || len(top.Order) == 0 {
		return nil
	}
	// The walk passes over the rows that the other filters drop.
	keys = slices.DeleteFunc(keys, func(key wantedKey) bool {
		return !key.fixed || key.joinKeys > 0 || key.filters[0].Op != expr.OpEq || key.restated.Changed
	})
	rows := float64(max(top.Rows, 1))
	for i, filter := range s.request.Filters {
		if !slices.ContainsFunc(keys, func(key wantedKey) bool { return slices.Contains(key.filters, filter) }) {
			rows /= review.Share(&s.counts[i])
		}
	}
	for _, filter := range s.request.RuntimeFilters {
		if filter.Counts != nil {
			rows /= review.Share(filter.Counts)
		}
	}
	for i, by := range top.Order {
		c := s.newPushdown().operand(by.Value)
		if c == nil || c.isRowid && i == 0 || rows > float64(s.table.walkLimit()/2) {
			return nil
		} else if c.isRowid {
			break
		}
		key := wantedKey{name: c.name, sql: c.sql}
		if by.Descending != top.Order[0].Descending {
			key.sql += " DESC"
		}
		keys = append(keys, key)
	}
	remedy := remedyOf(keys, rows)
	remedy.FirstRows = true
	return s.table.withIndex(remedy, keys)
}

func remedyOf(keys []wantedKey, rows float64) *catalog.Remedy {
	remedy := &catalog.Remedy{RowsNeeded: int64(rows)}
	for _, key := range keys {
		remedy.Columns, remedy.Filters = append(remedy.Columns, key.name), append(remedy.Filters, key.filters...)
		remedy.JoinKeys = max(remedy.JoinKeys, key.joinKeys)
		key.restated.Into(remedy)
	}
	return remedy
}

func (t *table) hasIndexOn(name string) bool {
	return slices.ContainsFunc(t.indexes, func(ix *index) bool {
		first := ix.keys[0]
		return ix.Where == "" && first.field >= 0 && t.columns[first.field].name == name &&
			(ix.isRowid || first.collation == t.columns[first.field].collation)
	})
}

// withIndex completes a remedy. It gives nil if the table has such an index, which the scan had a reason not to use.
func (t *table) withIndex(remedy *catalog.Remedy, keys []wantedKey) *catalog.Remedy {
	spelt := make([]string, len(keys))
	for i, key := range keys {
		spelt[i] = key.sql
	}
	if remedy.CreateIndex = t.createIndex(spelt); remedy.CreateIndex == "" {
		return nil
	}
	return remedy
}

// CreateIndex implements catalog.Indexable.
func (t *table) CreateIndex(fields []int) string {
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = t.columns[field].sql
	}
	return t.createIndex(keys)
}

// createIndex writes the statement for an index under a name that is free. It is empty for a view, and if an index
// begins with the keys already.
func (t *table) createIndex(keys []string) string {
	if t.root == 0 || slices.ContainsFunc(t.indexes, func(ix *index) bool { return t.beginsWith(ix, keys) }) {
		return ""
	}
	list := strings.Join(keys, ", ")
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	stem := strings.ToLower(strings.Join(strings.FieldsFunc(list, isGap), "_"))
	stem = strings.Join(append(strings.FieldsFunc(t.name, isGap), stem), "_")
	name := stem
	isTaken := func(e entry) bool { return strings.EqualFold(e.name, name) }
	for n := 2; slices.ContainsFunc(t.snapshot.entries, isTaken); n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	return "CREATE INDEX " + quoteName(name) + " ON " + quoteName(t.name) + " (" + list + ")"
}

func (t *table) beginsWith(ix *index, keys []string) bool {
	if ix.Where != "" || len(ix.keys) < len(keys) {
		return false
	}
	for i, wanted := range keys {
		has := ix.keys[i].expression
		if field := ix.keys[i].field; field >= 0 {
			has = t.columns[field].collated(ix.keys[i].collation).sql
		}
		if !slices.Equal(words(has), words(strings.TrimSuffix(wanted, " DESC"))) {
			return false
		}
	}
	return true
}
