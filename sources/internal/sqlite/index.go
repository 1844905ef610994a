package sqlite

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/planner/catalog"
)

// index is a B-tree in which a table's rows can be searched: an index, or the table itself by its rowid.
type index struct {
	catalog.Index
	keys []indexKey
	// isRowid marks the table itself.
	isRowid bool
}

// indexKey is a column or an expression of an index.
type indexKey struct {
	// field is -1 for an expression.
	field                 int
	expression, collation string
}

// Traits gives the planner the table's costs and indexes.
func (t *table) Traits() catalog.Traits {
	traits := catalog.Traits{RowCost: 60, ValueCost: 12, SearchCost: 2000}
	for _, ix := range t.indexes {
		// The rowid is listed only as the primary key.
		if !ix.isRowid || ix.Primary {
			traits.Indexes = append(traits.Indexes, ix.Index)
		}
	}
	return traits
}

// loadIndexes reads a real table's indexes, with that of the primary key first.
func (t *table) loadIndexes(ctx context.Context) error {
	rows, err := t.snapshot.query(ctx, `SELECT l.name, l."unique", l.origin = 'pk', k.cid, k.name, k."desc", k.coll,
			(SELECT sql FROM sqlite_master WHERE type = 'index' AND name = l.name AND (l.partial OR k.cid < -1))
		FROM pragma_index_list(`+quoteText(t.name)+`) l, pragma_index_xinfo(l.name) k
		WHERE k."key" ORDER BY l.origin <> 'pk', l.name, k.seqno`)
	if err != nil {
		return err
	}
	var ix *index
	for _, row := range rows {
		declaredKeys, where := splitIndex(row[7].Text)
		if ix == nil || ix.Name != row[0].Text {
			ix = &index{Index: catalog.Index{Name: row[0].Text, Unique: row[1].Int != 0, Primary: row[2].Int != 0}}
			ix.Where, t.indexes = where, append(t.indexes, ix)
		}
		key := indexKey{field: -1, collation: strings.ToLower(row[6].Text)}
		var shown string
		if c := t.findColumn(row[4].Text); c != nil && row[3].Int >= 0 {
			key.field, shown = slices.Index(t.columns, c), c.sql
		} else if len(ix.keys) < len(declaredKeys) {
			key.expression = keySuffix().ReplaceAllString(declaredKeys[len(ix.keys)], "")
			shown = key.expression
		}
		if key.collation != binaryCollation {
			shown += " COLLATE " + strings.ToUpper(key.collation)
		}
		if row[5].Int != 0 {
			shown += " DESC"
		}
		listed := catalog.IndexKey{Field: key.field, SQL: shown, Collation: key.collation, Descending: row[5].Int != 0}
		ix.keys, ix.Keys = append(ix.keys, key), append(ix.Keys, listed)
	}
	for _, ix := range t.indexes {
		if first := ix.keys[0].field; first >= 0 && ix.Where == "" {
			c := t.columns[first]
			c.indexed, c.unique = true, c.unique || ix.Unique && len(ix.keys) == 1
		}
	}
	t.hasIndexes = len(t.indexes) > 0
	return nil
}

// addRowid makes the rowid a column, hidden unless the table declares it. It is also an index of its own, and the last
// key of every other.
func (t *table) addRowid() {
	if t.rowid == "" {
		return
	}
	field := slices.IndexFunc(t.columns, func(c *column) bool { return c.isRowid })
	if field < 0 {
		c := &column{declaration: declaration{name: t.rowid, declared: "INTEGER", sql: t.rowid, hidden: true}}
		c.markRowid()
		field, t.columns = len(t.columns), append(t.columns, c)
	}
	t.rowidField = field
	own := &index{isRowid: true, Index: catalog.Index{
		Name: "rowid", Primary: !t.columns[field].hidden, Unique: true,
		Keys: []catalog.IndexKey{{Field: field, SQL: t.rowid}},
	}}
	t.indexes = slices.Insert(t.indexes, 0, own)
	for _, ix := range t.indexes {
		ix.keys = append(ix.keys, indexKey{field: field, collation: binaryCollation})
	}
}

// isKey reports whether a column, or a stand-in for one or for an expression, is a key of an index.
func (t *table) isKey(key indexKey, c *column) bool {
	if key.field < 0 {
		return c.isExpression && c.name == key.expression
	}
	return !c.isExpression && c.name == t.columns[key.field].name
}

// rowKey lists the columns that identify a row of a real table, or none if the rowid has no name.
func (t *table) rowKey() (names []string) {
	if t.rowid != "" {
		return []string{t.rowid}
	}
	if t.key != nil {
		for _, key := range t.indexes[0].keys {
			names = append(names, t.columns[key.field].sql)
		}
	}
	return names
}

// through makes a statement use an index.
func (t *table) through(ix *index, sql statement) statement {
	if ix.isRowid || t.root == 0 {
		return t.inRowidOrder(sql)
	}
	sql.from += " INDEXED BY " + quoteName(ix.Name)
	return sql
}

var (
	keySuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\s*\bCOLLATE\s+[^\s()]+)?(\s*\b(ASC|DESC))?$`)
	})
	// token matches a comment, a quoted name or text, a word, or any other character.
	token = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(\*/|$)|('[^']*')+|("[^"]*")+|` + "(`[^`]*`)+" +
			`|\[[^\]]*\]|[\w$\x{80}-\x{10FFFF}]+|\s+|.`)
	})
)

func isBlank(token string) bool {
	return strings.TrimSpace(token) == "" || strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*")
}

// splitIndex gives the keys and the condition of a CREATE INDEX, without comments. No pragma has their text.
func splitIndex(sql string) (keys []string, where string) {
	if sql == "" {
		return nil, ""
	}
	var part strings.Builder
	depth, pastKeys := 0, false
	for _, word := range token().FindAllString(sql, -1) {
		if word == ")" {
			depth--
		}
		switch {
		case isBlank(word):
			part.WriteByte(' ')
		case pastKeys:
			part.WriteString(word)
		case word == "(" && depth == 0:
			part.Reset()
		case word == "," && depth == 1, word == ")" && depth == 0:
			keys, pastKeys = append(keys, strings.TrimSpace(part.String())), depth == 0
			part.Reset()
		default:
			part.WriteString(word)
		}
		if word == "(" {
			depth++
		}
	}
	where = strings.TrimSpace(part.String())
	return keys, strings.TrimSpace(where[min(len("WHERE"), len(where)):])
}

// words cuts SQL into tokens that are equal however a name is spelt.
func words(sql string) []string {
	var list []string
	for _, word := range token().FindAllString(sql, -1) {
		switch {
		case isBlank(word):
		case word[0] == '\'':
			list = append(list, word)
		default:
			list = append(list, strings.ToLower(strings.Trim(word, "\"`[]")))
		}
	}
	return list
}
