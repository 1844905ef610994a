package capi

// #include "capi.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// The bits of daftui_kinds(x), an SQL aggregate that says what a column holds.
const (
	HoldsInteger   = C.HOLDS_INTEGER
	HoldsReal      = C.HOLDS_REAL
	HoldsText      = C.HOLDS_TEXT
	HoldsBlob      = C.HOLDS_BLOB
	HoldsEmptyText = C.HOLDS_EMPTY_TEXT
	// HoldsLongInteger is an integer too long for a double to hold all of its size.
	HoldsLongInteger = C.HOLDS_LONG_INTEGER
)

// ErrNoStatement says that SQL held only blanks and comments.
var ErrNoStatement = errors.New("the statement is empty")

// ErrZeroByte refuses a text that SQLite would take to end there.
var ErrZeroByte = errors.New("the statement holds a zero byte")

// Column is a column of a statement's result. Declared is empty for a computed one.
type Column struct{ Name, Declared string }

// Cursor is a prepared statement, for one goroutine at a time.
type Cursor struct {
	// Tail is the text after the statement.
	Tail string

	conn     *Conn
	state    *C.daftui_cursor
	ctx      context.Context
	unlisten func() bool

	resources Resources
	// reserved is what the statement holds of the account.
	reserved int64
	// failure is the first refusal of memory, or the first error of a temporary file.
	failure error
}

// Prepare compiles the first statement of sql. When ctx ends, so does any work on it.
func (c *Conn) Prepare(ctx context.Context, sql string) (*Cursor, error) {
	return c.PrepareWith(ctx, sql, c.options.Resources)
}

// PrepareWith is Prepare for a statement with resources of its own.
func (c *Conn) PrepareWith(ctx context.Context, sql string, resources Resources) (*Cursor, error) {
	if strings.IndexByte(sql, 0) >= 0 {
		return nil, ErrZeroByte
	}
	cursor := &Cursor{conn: c, ctx: ctx, resources: resources}
	cursor.state = (*C.daftui_cursor)(C.calloc(1, C.sizeof_daftui_cursor))
	cursor.state.owner = C.uintptr_t(cgo.NewHandle(cursor))
	cursor.state.granted = C.int64_t(resources.Prepaid)
	cursor.state.now = C.int64_t(c.options.Now.UnixMilli())
	c.state.Lock()
	c.cursors++
	c.state.Unlock()
	cursor.unlisten = context.AfterFunc(ctx, cursor.stop)

	text := C.CString(sql)
	defer C.free(unsafe.Pointer(text))
	var tail *C.char
	_, err := cursor.run(func() C.int { return C.daftui_prepare(cursor.state, c.db, text, &tail) })
	if err == nil && cursor.state.statement == nil {
		err = ErrNoStatement
	}
	if err != nil {
		cursor.Close()
		return nil, err
	}
	cursor.Tail = C.GoString(tail)
	return cursor, nil
}

// run makes one call into SQLite for the cursor, and turns any status but OK, ROW and DONE into an error.
func (c *Cursor) run(call func() C.int) (status C.int, err error) {
	conn := c.conn
	conn.turn.Lock()
	defer conn.turn.Unlock()
	if err := cmp.Or(c.ctx.Err(), conn.broken); err != nil {
		return 0, err
	}
	inTransaction := C.sqlite3_get_autocommit(conn.db) == 0
	conn.setRunning(c)
	status = call()
	conn.setRunning(nil)
	switch {
	case c.ctx.Err() != nil:
		err = c.ctx.Err()
	case c.failure != nil:
		err = c.failure
	case status == C.SQLITE_OK, status == C.SQLITE_ROW, status == C.SQLITE_DONE:
		return status, c.grant(int64(c.state.used))
	case status == C.SQLITE_NOMEM:
		err = statusError(status)
	default:
		err = conn.lastError()
	}
	C.sqlite3_reset(c.state.statement) // An interrupt lasts as long as any statement is under way.
	// SQLite rolls back when memory or a file fails it. The next statement would see a later commit.
	if inTransaction && C.sqlite3_get_autocommit(conn.db) != 0 {
		conn.broken = err
	}
	return status, err
}

func (c *Cursor) stop() {
	c.conn.state.Lock()
	defer c.conn.state.Unlock()
	if c.state == nil {
		return
	}
	C.daftui_stop(c.state)
	// Counting a whole table is one step, which only an interrupt ends. That
	// would end the connection's other statements too.
	if c.conn.running == c && c.conn.cursors == 1 {
		C.sqlite3_interrupt(c.conn.db)
	}
}

// Columns describes the result.
func (c *Cursor) Columns() []Column {
	c.conn.turn.Lock()
	defer c.conn.turn.Unlock()
	columns := make([]Column, C.sqlite3_column_count(c.state.statement))
	for i := range columns {
		columns[i].Name = C.GoString(C.sqlite3_column_name(c.state.statement, C.int(i)))
		columns[i].Declared = C.GoString(C.sqlite3_column_decltype(c.state.statement, C.int(i)))
	}
	return columns
}

// ReadOnly reports whether the statement leaves the database as it is.
func (c *Cursor) ReadOnly() bool { return C.sqlite3_stmt_readonly(c.state.statement) != 0 }

// Bound makes a Fill fail soon after so many steps of SQLite's virtual machine, or so many pages read.
func (c *Cursor) Bound(steps, pages int64) {
	c.state.most_steps, c.state.most_pages = C.int64_t(steps), C.int64_t(pages)
}

// Fill replaces what cells holds, which has room for every column, by up to
// maxRows further rows. No rows without done means that the next row needs a larger cells.Bytes.
func (c *Cursor) Fill(cells *Cells, maxRows int) (rows int, done bool, err error) {
	status, err := c.run(func() C.int {
		return C.daftui_fill(c.state, C.int(min(maxRows, cells.Stride)), C.int(cells.Stride),
			(*C.uint8_t)(unsafe.SliceData(cells.Kinds)), (*C.int64_t)(unsafe.SliceData(cells.Values)),
			(*C.char)(unsafe.Pointer(unsafe.SliceData(cells.Bytes))), C.int64_t(min(len(cells.Bytes), 1<<31-1)))
	})
	if err != nil {
		return 0, true, err
	}
	return int(c.state.rows), status == C.SQLITE_DONE, nil
}

func (c *Conn) setRunning(cursor *Cursor) {
	c.state.Lock()
	c.running = cursor
	c.state.Unlock()
}

// TakePagesRead is how many pages came from the file since the last call.
func (c *Cursor) TakePagesRead() int64 {
	pages := int64(c.state.pages)
	c.state.pages = 0
	return pages
}

// Close frees the statement.
func (c *Cursor) Close() {
	c.unlisten()
	c.conn.turn.Lock()
	defer c.conn.turn.Unlock()
	c.conn.state.Lock()
	defer c.conn.state.Unlock()
	C.sqlite3_finalize(c.state.statement)
	c.resources.Account.Release(c.reserved)
	cgo.Handle(c.state.owner).Delete()
	C.free(unsafe.Pointer(c.state))
	c.state = nil
	c.conn.cursors--
}

// Each runs a statement and passes each row to visit, which may read the cells until it returns.
func (c *Conn) Each(ctx context.Context, sql string, visit func(cells *Cells, row int)) error {
	cursor, err := c.Prepare(ctx, sql)
	if err != nil {
		return err
	}
	defer cursor.Close()
	return cursor.Each(visit)
}

// Each runs the statement and passes each row to visit, which may read the cells until it returns.
func (c *Cursor) Each(visit func(cells *Cells, row int)) error {
	const stride = 64
	n := stride * len(c.Columns())
	cells := &Cells{Stride: stride, Kinds: make([]Kind, n), Values: make([]int64, n), Bytes: make([]byte, 1024)}
	for {
		rows, done, err := c.Fill(cells, stride)
		for row := range rows {
			visit(cells, row)
		}
		if done {
			return err
		}
		if rows == 0 {
			c.state.used += C.int64_t(len(cells.Bytes)) // The copy of a long row counts as SQLite's does.
			if err := c.grant(int64(c.state.used)); err != nil {
				return err
			}
			cells.Bytes = make([]byte, 2*len(cells.Bytes))
		}
	}
}

// Query runs a statement with a small result.
func (c *Conn) Query(ctx context.Context, sql string) ([][]Value, error) {
	var rows [][]Value
	err := c.Each(ctx, sql, func(cells *Cells, row int) {
		values := make([]Value, len(cells.Kinds)/cells.Stride)
		for column := range values {
			values[column] = cells.Value(column, row)
		}
		rows = append(rows, values)
	})
	return rows, err
}

// Exec runs a statement and drops its result.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return c.Each(ctx, sql, func(*Cells, int) {})
}
