package parquet

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/assembly"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
	"github.com/daftui/daftui/sources/internal/store"
)

// scan is a read of a table.
type scan struct {
	table   *table
	request catalog.ScanRequest
	// columns has the table's column for each of the request's.
	columns []*tableColumn
	// width counts them, and a nested one once for each leaf.
	width int
	// work has the pieces of each task.
	work    [][]piece
	tasks   []catalog.Task
	summary catalog.ScanSummary
	// ahead reads the files. It has a need for each piece, from firstNeeds[task] on.
	ahead      *store.Prefetcher
	firstNeeds []int

	rowsRead, rowsDeleted, bytesRead atomic.Int64
	// lateSkips counts the row groups that top-N pushdown, or a min or max, ruled out while the scan ran.
	lateSkips atomic.Int64

	// counts has an entry for each filter, and kept the rows that passed all in each file of a partition.
	counts []catalog.FilterCounts
	keptMu sync.Mutex
	kept   map[*file]int64
}

// piece is consecutive rows of one row group.
type piece struct {
	file        *file
	group       int
	first, rows int64
	// Bit i of settled says that filter i holds for every row.
	settled uint64
	// isLater says that the scan also has an earlier piece of the row group.
	isLater bool
	// located is set if a page index has ruled out other rows of the row group.
	located *pageLocations
}

func (p piece) end() int64 { return p.first + p.rows }

func (p piece) rowGroup() *format.RowGroup { return &p.file.footer.RowGroups[p.group] }

// follows reports whether p lies later in the row group of another piece. Going on from that one saves
// decompressing a large page from its start.
func (p piece) follows(last piece) bool {
	return last.file == p.file && last.group == p.group && last.end() <= p.first
}

func (t *table) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	s := &scan{table: t, request: request, kept: map[*file]int64{}}
	s.counts = make([]catalog.FilterCounts, len(request.Filters))
	for _, field := range request.Fields {
		c := t.field(field)
		if err := c.unreadable(); err != nil {
			return nil, err
		}
		s.columns, s.width = append(s.columns, c), s.width+t.mostLeaves(c)
	}
	s.summary.Leaves, s.summary.AllLeaves = s.leavesRead()
	pieces, err := s.prune(ctx)
	if err == nil && request.SampleRows <= 0 {
		pieces, err = s.narrow(ctx, pieces)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case request.SampleRows > 0:
		pieces = samplePieces(pieces, request.SampleRows)
	case request.Threshold != nil:
		s.bestFirst(request.Threshold, pieces)
	case request.Extremes != nil:
		s.extremesFirst(pieces)
	case request.Limit > 0 && len(request.RuntimeFilters) == 0:
		pieces = limitPieces(pieces, request.Limit, len(request.Filters))
	}
	s.work = s.cut(pieces)
	s.describeTasks()
	s.ahead = s.planRequests(ctx)
	s.summary.ReaderBytes = s.readerBytes(pieces) + s.ahead.ReaderBytes()
	return s, nil
}

// prune lists the row groups that may hold a wanted row. A sample takes all, so
// that the share of rows that it keeps is the table's.
func (s *scan) prune(ctx context.Context) ([]piece, error) {
	pruner, ranges := s.newPruner(), &groupRanges{columns: s.columns}
	s.summary.Unpushed = pruner.Unpushed()
	var pieces []piece
	for _, f := range s.table.files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		before := len(pieces)
		for i := range f.footer.RowGroups {
			group := &f.footer.RowGroups[i]
			if group.Rows == 0 {
				continue
			}
			p, mayMatch := piece{file: f, group: i, rows: group.Rows}, true
			if s.request.SampleRows <= 0 {
				mayMatch, p.settled = pruner.Judge(ranges.at(p))
			}
			if mayMatch {
				pieces = append(pieces, p)
			} else {
				s.summary.RowGroupsSkipped++
			}
		}
		s.summary.Files++
		s.summary.FileBytes += f.Size
		if len(pieces) == before && f.footer.Rows > 0 {
			s.summary.FilesSkipped++
			s.summary.FilesSkippedByPartition += int64(types.BoolToInt(!pruner.MayMatchPartition(ranges)))
		}
	}
	return pieces, nil
}

// planRequests tells the prefetcher which chunks each piece will read.
func (s *scan) planRequests(ctx context.Context) *store.Prefetcher {
	var needs []store.Need
	for _, pieces := range s.work {
		s.firstNeeds = append(s.firstNeeds, len(needs))
		for _, p := range pieces {
			need := store.Need{File: &p.file.Info, Content: p.file.content, Partly: p.rows < p.rowGroup().Rows}
			for i := 0; i < len(s.columns) && p.file.isRemote; i++ {
				for chunk := range p.file.stored(s.columns[i]).chunks(p.rowGroup()) {
					need.Ranges = append(need.Ranges, p.ranges(chunk)...)
				}
			}
			needs = append(needs, need)
		}
	}
	return store.NewPrefetcher(ctx, s.table.store, &s.request, needs)
}

func (s *scan) describeTasks() {
	s.tasks = make([]catalog.Task, len(s.work))
	var last piece
	for i, pieces := range s.work {
		task := &s.tasks[i]
		for j, p := range pieces {
			if j == 0 || p.file != last.file {
				task.Paths = append(task.Paths, p.file.Path)
			}
			s.summary.RowGroupsRead += int64(types.BoolToInt(!p.isLater))
			task.RowGroups, last = append(task.RowGroups, p.group), p
			task.Rows += p.rows
			task.Bytes += s.storedBytes(p)
		}
	}
}

// storedBytes is a piece's share of the chunks that the scan reads.
func (s *scan) storedBytes(p piece) int64 {
	var bytes int64
	for _, c := range s.columns {
		for chunk := range p.file.stored(c).chunks(p.rowGroup()) {
			bytes += plausible(chunk.Bytes)
		}
	}
	return int64(float64(bytes) * (float64(p.rows) / float64(p.rowGroup().Rows)))
}

// windowBytes is about the most text that one column has in a window.
const windowBytes = 384 << 10

// batchRows is at most wanted, and fewer for very many columns, whose vectors would fit no cache.
func (s *scan) batchRows(wanted int) int {
	const mostValues = 64 * vector.BatchRows
	return min(wanted, max(mostValues/max(s.width, 1)&^63, 64))
}

// windowRows is how many rows of a piece are decoded at a time: fewer where they are wide.
func (s *scan) windowRows(p piece, batchRows int) int {
	rows, group := int64(batchRows), p.rowGroup()
	for _, c := range s.columns {
		rows = min(rows, windowBytes/(rawBytes(p.file.stored(c), group)/group.Rows+1))
	}
	if rows > 64 && rows < int64(batchRows) {
		rows &^= 63
	}
	return int(max(rows, 1))
}

// readerBytes adds up the buffers of a reader, each at the size that its largest chunk needs.
func (s *scan) readerBytes(pieces []piece) int64 {
	var total int64
	for _, c := range s.columns {
		var most int64
		for _, p := range pieces {
			var need int64
			stored, group := p.file.stored(c), p.rowGroup()
			for chunk := range stored.chunks(group) {
				if need += chunkBuffers(p.file, c.Type, chunk); stored.plan != nil {
					need += assembly.LeafBytes(chunk.Values, group.Rows, s.batchRows(vector.BatchRows))
				}
			}
			most = max(most, need)
		}
		total += most + vectorBytes(c.Type, s.batchRows(vector.BatchRows))
	}
	return total
}

// vectorBytes is what a reader keeps on the Go heap for a column: a window, a pick
// from it and the output, with their codes and levels.
func vectorBytes(t types.Type, batchRows int) int64 {
	return int64(batchRows) * (3*column.SlotBytes(t) + 12)
}

// chunkBuffers estimates the blocks that reading a chunk takes. A footer does not
// give the sizes of pages: DuckDB makes a chunk one page, and others aim at 1 MiB.
func chunkBuffers(f *file, t types.Type, chunk *format.Chunk) int64 {
	const usualPage, mostPage = 1<<20 + 64<<10, 100 << 20
	block := func(n int64) int64 { return int64(memory.BlockSize(int(n))) }
	stored, raw := min(plausible(chunk.Bytes), f.Size), plausible(chunk.RawBytes)
	window := min(raw, windowBytes, (raw/max(chunk.Values, 1)+1)*vector.BatchRows)
	dictionary := min(2*plausible(chunk.DictionaryBytes), raw, 1<<20)
	output := min(raw, mostPage)
	if !strings.HasPrefix(f.footer.CreatedBy, "DuckDB") {
		output = min(raw, usualPage)
	}
	// Levels take a block, and text one more where a window spans two pages.
	total := block(min(chunk.Values/8, output)*int64(types.BoolToInt(chunk.Nulls != 0))) + dictionary
	if t.Layout() == types.LayoutString {
		total += block(dictionary) + block(window*int64(types.BoolToInt(output < raw)))
	}
	input := int64(float64(stored) * float64(output) / float64(raw+1))
	return total + page.BufferBytes(chunk.Codec, input, output, max(window, dictionary))
}

func (s *scan) Tasks() []catalog.Task { return s.tasks }

func (s *scan) Summary() catalog.ScanSummary {
	summary := s.summary
	summary.RowsRead, summary.BytesRead = s.rowsRead.Load(), s.bytesRead.Load()
	summary.RowsDeleted = s.rowsDeleted.Load()
	late := s.lateSkips.Load()
	summary.RowGroupsRead, summary.RowGroupsSkipped = summary.RowGroupsRead-late, summary.RowGroupsSkipped+late
	return summary
}
