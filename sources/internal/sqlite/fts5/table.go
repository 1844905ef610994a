// Package fts5 gives SQLite's connections the full-text tables of FTS5.
//
// go-sqlite3 compiles FTS5 only under a build tag, which a plain go build lacks. So the connections get a module of
// that name, which passes each look-up on to SQLite's own FTS5 as ncruces/go-sqlite3 has it, translated to Go. That
// second SQLite opens no file and takes no lock. It is shown the pages that the first one's transaction sees.
package fts5

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Modules are the names of those whose tables Open takes.
var Modules = []string{"fts5", "fts5vocab"}

type table struct {
	conn *sqlite3.Conn
	name string
	// columns are in quotes. A full-text table ends with two hidden ones: one of its own name, and rank.
	columns []string
	visible int
	// byTrigrams says that the index also serves LIKE and GLOB.
	byTrigrams bool
	plans      []plan
	// cursors has the open ones, by their ids.
	cursors map[int64]*cursor
	lastID  int64
}

// plan is the parts of the statement that reads the table.
type plan struct {
	// columns are the indexes of those that it selects.
	columns []int
	clauses string
}

// sized is a file as the library wants it.
type sized struct{ *io.SectionReader }

func (s sized) Size() (int64, error) { return s.SectionReader.Size(), nil }

var opened atomic.Int64

// Open opens a table of the database that file holds.
func Open(file *io.SectionReader, name string) (_ capi.VirtualTable, err error) {
	fileName := fmt.Sprint("daftui-", opened.Add(1))
	readervfs.Create(fileName, sized{file})
	defer readervfs.Delete(fileName)
	t := &table{name: quote(name), cursors: map[int64]*cursor{}}
	t.conn, err = sqlite3.OpenFlags("file:"+fileName+"?vfs=reader", sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, plain(err)
	}
	if err := t.load(name); err != nil {
		t.Close()
		return nil, plain(err)
	}
	return t, nil
}

func (t *table) load(name string) error {
	// The view behind a table of external content may be written in any way that the first SQLite takes.
	_, err := t.conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
	err = errors.Join(err, fts5.Register(t.conn), t.conn.Exec("PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = ON"))
	if err != nil {
		return err
	}
	rows, _, err := t.conn.Prepare(`SELECT c.name, c.hidden, t.sql LIKE '%trigram%'
		FROM sqlite_schema AS t, pragma_table_xinfo(t.name) AS c WHERE t.type = 'table' AND t.name = ?`)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := rows.BindText(1, name); err != nil {
		return err
	}
	for rows.Step() {
		t.columns, t.byTrigrams = append(t.columns, quote(rows.ColumnText(0))), rows.ColumnBool(2)
		if !rows.ColumnBool(1) {
			t.visible++
		}
	}
	return rows.Err()
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// plain leaves out what the library puts before SQLite's message.
func plain(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: "))
}

func (t *table) Declaration() string {
	columns := slices.Clone(t.columns)
	for i := t.visible; i < len(columns); i++ {
		columns[i] += " HIDDEN"
	}
	return "CREATE TABLE x(" + strings.Join(columns, ", ") + ")"
}

// Plan passes on the constraints that FTS5 can use. It leaves ORDER BY rank to the first SQLite, whose sorts keep to
// the query's memory limit.
func (t *table) Plan(demand capi.Demand) (chosen capi.Plan, possible bool) {
	// The costs are in FTS5's own proportions, so that joins are ordered alike.
	const wholeTable, oneRow, matchShare, rangeShare = 1e6, 10, 1e-3, 0.6
	chosen.Cost = wholeTable
	conditions := []string{"1"}
	for i, c := range demand.Constraints {
		matches := c.Operator == "MATCH" || c.Operator == "=" && c.Column >= t.visible
		pattern := c.Operator == "LIKE" || c.Operator == "GLOB"
		switch {
		case matches && !c.Usable:
			return chosen, false
		case !c.Usable || c.Operator == "":
			continue
		case matches, pattern && t.byTrigrams && c.Column != capi.RowID:
			chosen.Cost = max(chosen.Cost*matchShare, oneRow)
		case c.Column != capi.RowID || pattern:
			continue
		case c.Operator == "=":
			chosen.Cost = oneRow
		default:
			chosen.Cost = max(chosen.Cost*rangeShare, oneRow)
		}
		chosen.Arguments = append(chosen.Arguments, i)
		conditions = append(conditions, t.column(c.Column)+" "+c.Operator+" ?")
	}
	p := plan{clauses: " FROM " + t.name + " WHERE " + strings.Join(conditions, " AND ")}
	if len(demand.Order) == 1 && demand.Order[0].Column == capi.RowID {
		if chosen.Ordered = true; demand.Order[0].Descending {
			p.clauses += " ORDER BY rowid DESC"
		}
	}
	for i := range t.columns {
		if demand.Used>>min(i, 63)&1 != 0 && i != t.visible {
			p.columns = append(p.columns, i)
		}
	}
	chosen.Number, t.plans = len(t.plans), append(t.plans, p)
	return chosen, true
}

func (t *table) column(index int) string {
	if index == capi.RowID {
		return "rowid"
	}
	return t.columns[index]
}

func (t *table) Open() capi.VirtualCursor {
	t.lastID++
	t.cursors[t.lastID] = &cursor{table: t, id: t.lastID}
	return t.cursors[t.lastID]
}

// Call finds the row by its first argument. As in FTS5, the column of the table's name holds the id of the cursor.
func (t *table) Call(function string, args []capi.Value) (capi.Value, error) {
	c := t.cursors[args[0].Int]
	if c == nil || c.statement == nil {
		return capi.Value{}, fmt.Errorf("unable to use function %s in the requested context", function)
	}
	return c.call(call{function, args[1:]})
}

func (t *table) Close() { _ = t.conn.Close() } // It was only read.
