package window

import (
	"slices"
	"sort"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/aggregate"
	"github.com/daftui/daftui/internal/types"
)

// piece is the sorted rows of one task. Pieces let workers share one large partition, as in a parallel prefix sum.
// First each piece is surveyed on its own: where partitions and groups of peers begin, and each aggregate over its last
// partition. One serial pass over those summaries then tells each piece where its first row stands. So a task can begin
// in the middle of a partition, and a frame that covers a whole piece takes its total without reading it.
type piece struct {
	span
	pages []*exchange.Page

	// The rest is set only where there are several pieces.
	surveyed bool
	// first and last are the rows with each flag set, or none; next is the first past the piece, or the end of all
	// rows.
	first, last, next [len(allFlags)]int64
	// tail is the first row of the last partition that lies in the piece, and tailGroups counts the groups of peers
	// that begin from there on.
	tail, tailGroups int64
	// totals has each call's aggregate over the tail, or nil.
	totals []*aggregate.Running
	// before is where the row before the piece stands.
	before standing
}

const none = -1

// standing is the start of a row's partition and of its peers, and the number of their group within the partition.
type standing struct{ partition, peers, group int64 }

// survey summarizes the pieces in parallel, and then tells each what lies before and after it.
func (s *sorted) survey(env operator.Env, parallel exchange.Parallel) error {
	if s.Tasks() <= 1 {
		return nil
	}
	err := parallel.Run(len(s.pieces), func(i int) error { return s.pieces[i].survey(newSequence(env, s)) })
	if err != nil {
		return err
	}
	var at standing
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.before, p.surveyed = at, true; p.last[beginsPartition] != none {
			at = standing{partition: p.tail, group: -1}
		}
		if at.group += p.tailGroups; p.last[beginsPeers] != none {
			at.peers = p.last[beginsPeers]
		}
	}
	next := [len(allFlags)]int64{s.rows(), s.rows()}
	for i := range slices.Backward(s.pieces) {
		s.pieces[i].next = next
		for _, f := range allFlags {
			if first := s.pieces[i].first[f]; first != none {
				next[f] = first
			}
		}
	}
	return nil
}

func (p *piece) survey(rows *sequence) error {
	defer rows.close()
	p.first, p.last, p.tail = [...]int64{none, none}, [...]int64{none, none}, p.start
	flags := rows.cursor(rows.flagColumn(beginsPartition), rows.flagColumn(beginsPeers))
	for row := p.start; row < p.end && rows.err == nil; row = flags.end {
		flags.seek(row)
		for _, f := range allFlags {
			p.noteFlags(f, row, flags.columns[f].Bool)
		}
		if p.last[beginsPartition] >= row {
			p.tail, p.tailGroups = p.last[beginsPartition], 0
		}
		for _, set := range flags.columns[beginsPeers].Bool[max(p.tail-row, 0):] {
			p.tailGroups += int64(types.BoolToInt(set))
		}
	}
	for i := range rows.spec.calls {
		p.totals = append(p.totals, p.total(rows, &rows.spec.calls[i]))
	}
	return rows.err
}

func (p *piece) noteFlags(f flag, firstRow int64, flags []bool) {
	for i, set := range slices.Backward(flags) {
		if !set {
			continue
		}
		if p.last[f] = firstRow + int64(i); p.first[f] == none {
			p.first[f] = firstRow + int64(slices.Index(flags, true))
		}
		return
	}
}

// total is a call's aggregate over the tail. If that fails, as by overflow, it is nil: the query must fail only if some
// frame really holds those rows.
func (p *piece) total(rows *sequence, c *call) *aggregate.Running {
	folder, columns, found := c.totalFolder(rows.schema)
	if !found {
		return nil
	}
	rows.letReread(&folder, columns)
	total, args := &aggregate.Running{}, rows.cursor(columns...)
	for row := p.tail; row < p.end && rows.err == nil; row = args.end {
		first := args.seek(row)
		if folder.AddRows(total, args.columns, args.first, first, first+int(args.end-row)) != nil {
			return nil
		}
	}
	return total
}

func (s *sorted) pieceOf(row int64) *piece {
	return &s.pieces[sort.Search(len(s.pieces)-1, func(i int) bool { return s.pieces[i].end > row })]
}

// totalFrom gives a piece's total of a call, and the piece's end, if that total begins at row and ends by limit.
func (s *sorted) totalFrom(c *call, row, limit int64) (total *aggregate.Running, end int64) {
	if p := s.pieceOf(row); p.surveyed && p.tail == row && p.end <= limit {
		return p.totals[c.number], p.end
	}
	return nil, row
}

// groupUpTo finds the last group of peers, up to the wanted one, whose start in a partition the pieces have noted.
func (s *sorted) groupUpTo(partition span, wanted int64) (row, group int64) {
	row = partition.start
	for i := range s.pieces {
		p := &s.pieces[i]
		if p.surveyed && p.start > partition.start && p.start < partition.end && p.before.group <= wanted {
			row, group = p.before.peers, p.before.group
		}
	}
	return row, group
}
