package window

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// sequence is one task's cursors over the sorted rows.
type sequence struct {
	*sorted
	env     operator.Env
	cursors []*cursor
	// held is what calls keep on the Go heap.
	held map[*call]int64
	// err is the first failure of any cursor or function. After it, all values read as zero.
	err error
}

func newSequence(env operator.Env, rows *sorted) *sequence {
	return &sequence{sorted: rows, env: env, held: map[*call]int64{}}
}

func (s *sequence) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// hold charges the budget for the most that a call has kept.
func (s *sequence) hold(c *call, bytes int64) {
	if more := bytes - s.held[c]; more > 0 {
		err := s.env.Account.Reserve(more)
		if s.fail(err); err == nil {
			s.held[c] = bytes
		}
	}
}

func (s *sequence) close() {
	for _, bytes := range s.held {
		s.env.Account.Release(bytes)
	}
	for _, c := range s.cursors {
		c.reader.Close()
	}
}

// cursor reads some columns of any row. It is quick while it stays within a page.
type cursor struct {
	of         *sequence
	reader     *exchange.Reader
	blank      []*vector.Vector
	columns    []*vector.Vector
	first, end int64
	// copied is the last text that copyTo gave, from copiedRow.
	copied    string
	copiedRow int64
}

func (s *sequence) cursor(columns ...int) *cursor {
	c := &cursor{of: s, reader: exchange.NewReader(s.env.Account, columns)}
	for _, column := range columns {
		c.blank = append(c.blank, vector.New(s.schema[column], 1))
	}
	s.cursors = append(s.cursors, c)
	return c
}

// seek gives a row's index in c.columns.
func (c *cursor) seek(row int64) int {
	if row < c.first || row >= c.end {
		c.load(row)
	}
	return int(row - c.first)
}

func (c *cursor) load(row int64) {
	s := c.of
	if s.fail(s.env.Context.Err()); s.err == nil {
		after, _ := slices.BinarySearch(s.starts, row+1)
		batch, err := c.reader.Read(s.pages[after-1])
		if s.fail(err); err == nil {
			c.columns, c.first, c.end = batch.Columns, s.starts[after-1], s.starts[after]
			return
		}
	}
	c.columns, c.first, c.end = c.blank, row, row+1
}

func (c *cursor) value(column int, row int64) types.Value {
	at := c.seek(row)
	return c.columns[column].Value(at)
}

// integer reads a NULL as zero.
func (c *cursor) integer(column int, row int64) (value int64, known bool) {
	at := c.seek(row)
	if c.columns[column].IsNull(at) {
		return 0, false
	}
	return c.columns[column].I64[at], true
}

// copyTo sets out[i]. A cursor copies from one column only. Rows that ask for the same text share one copy of it.
func (c *cursor) copyTo(out *vector.Vector, i, column int, row int64) {
	if c.copied != "" && row == c.copiedRow {
		out.Str[i] = c.copied
		return
	}
	at := c.seek(row)
	if copyValue(out, i, c.columns[column], at); out.Layout == types.LayoutString {
		c.copied, c.copiedRow = out.Str[i], row
	}
}

// argument reads one of a call's arguments. It has no cursor if that is a constant.
type argument struct {
	cursor   *cursor
	constant types.Value
}

func (s *sequence) argument(c *call, n int) argument {
	if c.args[n] == notStored {
		return argument{constant: c.Args[n].Value}
	}
	return argument{cursor: s.cursor(c.args[n])}
}

func (a *argument) integer(row int64) (value int64, known bool) {
	if a.cursor == nil {
		return a.constant.I64, !a.constant.Null
	}
	return a.cursor.integer(0, row)
}

func (a *argument) copyTo(out *vector.Vector, i int, row int64) {
	if a.cursor == nil {
		out.Set(i, a.constant)
	} else {
		a.cursor.copyTo(out, i, 0, row)
	}
}

// letReread gives a folder of text the means to read rows again, so that it need not keep long values.
func (s *sequence) letReread(folder *aggregate.Folder, args []int) {
	if len(args) == 0 || s.schema[args[0]].Layout() != types.LayoutString {
		return
	}
	sides := [...]*cursor{s.cursor(args[0]), s.cursor(args[0])}
	folder.Reread = func(side int, row int64) string {
		at := sides[side].seek(row)
		return sides[side].columns[0].Str[at]
	}
}

// flagCursor reads one of the flags.
type flagCursor struct {
	*cursor
	flag flag
}

func (s *sequence) flagCursor(f flag) *flagCursor { return &flagCursor{s.cursor(s.flagColumn(f)), f} }

func (s *sorted) flagColumn(f flag) int { return len(s.schema) - len(allFlags) + int(f) }

// nextSet finds the first row after a row in which the flag is set, or else the end.
func (c *flagCursor) nextSet(after int64) int64 {
	for row := after + 1; row < c.of.rows() && c.of.err == nil; row = c.end {
		if row < c.first || row >= c.end {
			if p := c.of.pieceOf(row); p.surveyed && p.last[c.flag] < row {
				return p.next[c.flag]
			}
			c.load(row)
		}
		if found := slices.Index(c.columns[0].Bool[row-c.first:], true); found >= 0 {
			return row + int64(found)
		}
	}
	return c.of.rows()
}
