package fts5

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// cursor reads a table with a statement of the second SQLite, which selects the rowid, the plan's columns, and calls.
type cursor struct {
	table *table
	id    int64

	plan      int
	args      []capi.Value
	calls     []call
	statement *sqlite3.Stmt
	// steps counts the rows since the start.
	steps int
}

// call is an auxiliary function, with its arguments after the table.
type call struct {
	function string
	args     []capi.Value
}

func (c *cursor) Start(ctx context.Context, plan int, args []capi.Value) error {
	c.table.conn.SetInterrupt(ctx)
	if plan != c.plan {
		c.drop()
	}
	c.plan, c.args, c.steps = plan, args, 0
	return plain(c.rewind())
}

// rewind puts the statement before its first row, and prepares it if there is none.
func (c *cursor) rewind() (err error) {
	p := c.table.plans[c.plan]
	list, values := []string{"rowid"}, []capi.Value{}
	for _, index := range p.columns {
		list = append(list, c.table.columns[index])
	}
	for _, call := range c.calls {
		list = append(list, call.function+"("+c.table.name+strings.Repeat(", ?", len(call.args))+")")
		values = append(values, call.args...)
	}
	if c.statement == nil {
		c.statement, _, err = c.table.conn.Prepare("SELECT " + strings.Join(list, ", ") + p.clauses)
	} else {
		err = c.statement.Reset()
	}
	for i, value := range append(values, c.args...) {
		if err == nil {
			err = bind(c.statement, i+1, value)
		}
	}
	return err
}

func bind(statement *sqlite3.Stmt, number int, v capi.Value) error {
	switch v.Kind {
	case capi.Integer:
		return statement.BindInt64(number, v.Int)
	case capi.Real:
		return statement.BindFloat(number, v.Real)
	case capi.Text:
		return statement.BindText(number, v.Text)
	case capi.Blob:
		return statement.BindBlob(number, []byte(v.Text))
	default:
		return statement.BindNull(number)
	}
}

func (c *cursor) Next() (rowid int64, found bool, err error) {
	if !c.statement.Step() {
		return 0, false, plain(c.statement.Err())
	}
	c.steps++
	return c.statement.ColumnInt64(0), true, nil
}

func (c *cursor) Column(index int) capi.Value {
	if index == c.table.visible {
		return capi.Value{Kind: capi.Integer, Int: c.id}
	}
	if at := slices.Index(c.table.plans[c.plan].columns, index); at >= 0 {
		return c.value(1 + at)
	}
	return capi.Value{Kind: capi.Null}
}

func (c *cursor) value(at int) capi.Value {
	switch c.statement.ColumnType(at) {
	case sqlite3.INTEGER:
		return capi.Value{Kind: capi.Integer, Int: c.statement.ColumnInt64(at)}
	case sqlite3.FLOAT:
		return capi.Value{Kind: capi.Real, Real: c.statement.ColumnFloat(at)}
	case sqlite3.TEXT:
		return capi.Value{Kind: capi.Text, Text: c.statement.ColumnText(at)}
	case sqlite3.BLOB:
		return capi.Value{Kind: capi.Blob, Text: string(c.statement.ColumnRawBlob(at))}
	default:
		return capi.Value{Kind: capi.Null}
	}
}

// call computes a function for the current row. SQLite tells of a call only when it wants its value. So the first
// one adds it to the statement, which is then run again up to that row. That is nearly always the first.
func (c *cursor) call(wanted call) (capi.Value, error) {
	const mostCalls = 16 // More come only from arguments that change with the row.
	at := slices.IndexFunc(c.calls, func(known call) bool {
		return known.function == wanted.function && slices.Equal(known.args, wanted.args)
	})
	if at < 0 {
		c.drop()
		c.calls = append(c.calls[max(len(c.calls)+1-mostCalls, 0):], wanted)
		at = len(c.calls) - 1
		if err := c.catchUp(); err != nil {
			return capi.Value{}, plain(err)
		}
	}
	return c.value(1 + len(c.table.plans[c.plan].columns) + at), nil
}

func (c *cursor) catchUp() error {
	if err := c.rewind(); err != nil {
		return err
	}
	for range c.steps {
		if !c.statement.Step() {
			return cmp.Or(c.statement.Err(), errors.New("a full-text table gave other rows when it was read again"))
		}
	}
	return nil
}

func (c *cursor) drop() {
	_ = c.statement.Close() // Its error is that of its last step, which has been reported.
	c.statement = nil
}

func (c *cursor) Close() {
	delete(c.table.cursors, c.id)
	c.drop()
}
