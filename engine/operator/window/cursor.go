package window

import (
	"slices"

	"github.com/daftui/daftui/engine/exchange"
	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// sequence is sorted rows in pages, numbered from zero.
type sequence struct {
	env    operator.Env
	schema []types.Type
	pages  []*exchange.Page
	// starts has each page's first row, and last the number of rows.
	starts  []int64
	cursors []*cursor
	// held is what calls keep on the Go heap.
	held map[*call]int64
	// err is the first failure of any cursor or function. After it, all values read as zero.
	err error
}

func newSequence(env operator.Env, pages []*exchange.Page, schema []types.Type) *sequence {
	s := &sequence{env: env, schema: schema, pages: pages, starts: []int64{0}, held: map[*call]int64{}}
	for i, page := range pages {
		s.starts = append(s.starts, s.starts[i]+int64(page.Rows()))
	}
	return s
}

func (s *sequence) rows() int64 { return s.starts[len(s.pages)] }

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

func (c *cursor) copyTo(out *vector.Vector, i, column int, row int64) {
	at := c.seek(row)
	copyValue(out, i, c.columns[column], at)
}

// nextSet finds the first row after a row in which the cursor's one flag is set, or else the end.
func (c *cursor) nextSet(after int64) int64 {
	for row := after + 1; row < c.of.rows() && c.of.err == nil; row = c.end {
		at := c.seek(row)
		if found := slices.Index(c.columns[0].Bool[at:], true); found >= 0 {
			return row + int64(found)
		}
	}
	return c.of.rows()
}

// span is the rows from start up to end.
type span struct{ start, end int64 }

func (s span) size() int64 { return max(s.end-s.start, 0) }

// place is the current row, with its partition and its peers.
type place struct {
	rows             *sequence
	row              int64
	partition, peers span
	// group counts the groups of peers before this one in the partition.
	group                       int64
	partitionStarts, peerStarts *cursor
}

func newPlace(rows *sequence) *place {
	return &place{rows: rows, row: -1, partitionStarts: rows.cursor(len(rows.schema) - 2), peerStarts: rows.peerCursor()}
}

func (s *sequence) peerCursor() *cursor { return s.cursor(len(s.schema) - 1) }

func (p *place) advance() {
	if p.row++; p.row == p.partition.end {
		p.partition, p.group = span{p.row, p.partitionStarts.nextSet(p.row)}, -1
	}
	if p.row == p.peers.end {
		p.peers = span{p.row, p.peerStarts.nextSet(p.row)}
		p.group++
	}
}

func (p *place) beginsPartition() bool { return p.row == p.partition.start }
