package parquet

// Bloom filters and page indexes lie outside the footer, and say more than its statistics do. A Bloom filter can
// show that a row group lacks a value within its range. A page index has a range for each page: the rows between
// two boundaries of pages, of whatever columns, are judged just as a row group is. Either only saves time, so one
// that is damaged is not used.

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
	"github.com/daftui/daftui/sources/internal/prune"
	"github.com/daftui/daftui/sources/internal/store"
)

const (
	// trialGroups are looked up first. If that rules nothing out, the indexes of the others are left unread.
	trialGroups = 8
	// mostIndexBytes is the largest index that is read.
	mostIndexBytes = 4 << 20
	// A remote row group of fewer bytes arrives about as soon as its index would.
	leastRemoteIndexedBytes = 256 << 10
)

// pageLocations has the offset index of some chunks of a row group.
type pageLocations struct {
	of map[*format.Chunk][]format.PageLocation
}

func (l *pageLocations) pages(chunk *format.Chunk) []format.PageLocation {
	if l == nil {
		return nil
	}
	return l.of[chunk]
}

// testedColumns lists the columns by whose ranges rows can be ruled out.
func (s *scan) testedColumns(pruner *prune.Pruner) (columns []int) {
	for _, filter := range s.request.Filters {
		if pruner.Helps(filter) {
			for _, id := range filter.Columns() {
				columns = append(columns, expr.Position(s.request.Columns, id))
			}
		}
	}
	for _, filter := range s.request.RuntimeFilters {
		columns = append(columns, filter.Column)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// flatChunk gives the chunk of a column that has a value for each row, or nil.
func (p piece) flatChunk(c *tableColumn) *format.Chunk {
	stored := p.file.stored(c)
	if stored == nil || stored.plan != nil || stored.leaf == nil || c.refusal != nil {
		return nil
	}
	if chunk := &p.rowGroup().Chunks[stored.node.Leaf]; !chunk.Encrypted && !chunk.External {
		return chunk
	}
	return nil
}

// narrow replaces each row group by those of its parts that its indexes do not rule out.
func (s *scan) narrow(ctx context.Context, groups []piece) ([]piece, error) {
	tested := s.testedColumns(s.newPruner())
	var indexed []int
	for i, p := range groups {
		hasIndex := slices.ContainsFunc(tested, func(column int) bool {
			chunk := p.flatChunk(s.columns[column])
			return chunk != nil && (chunk.ColumnIndex.Start > 0 || p.file.hasBloomFilter(chunk))
		})
		if hasIndex && (!p.file.isRemote || s.storedBytes(p) >= leastRemoteIndexedBytes) {
			indexed = append(indexed, i)
		}
	}
	if len(indexed) == 0 {
		return groups, nil
	}
	parts := make([][]piece, len(groups))
	for i := range groups {
		parts[i] = groups[i : i+1]
	}
	var trial, others []int
	for n, i := range indexed {
		if n*trialGroups%len(indexed) < trialGroups {
			trial = append(trial, i)
		} else {
			others = append(others, i)
		}
	}
	gained, err := s.lookUp(ctx, tested, parts, trial)
	if gained && err == nil {
		_, err = s.lookUp(ctx, tested, parts, others)
	}
	return slices.Concat(parts...), err
}

// lookUp narrows the row groups at some places of parts, and reports whether any lost rows.
func (s *scan) lookUp(ctx context.Context, tested []int, parts [][]piece, places []int) (bool, error) {
	// One goroutine takes a run of local row groups. They are quickly done, and share a pruner and an open file.
	const localRun = 16
	if len(places) == 0 {
		return false, nil
	}
	run := localRun
	if parts[places[0]][0].file.isRemote {
		run = 1
	}
	runs := slices.Collect(slices.Chunk(places, run))
	files := make([]fileset.File, len(runs))
	for i := range runs {
		files[i].Path = parts[runs[i][0]][0].file.Path
	}
	var byBloom, byPages atomic.Int64
	err := fileset.Each(ctx, files, func(ctx context.Context, i int) error {
		r := &indexReader{scan: s, ctx: ctx, pruner: s.newPruner(), tested: tested}
		defer r.close()
		for _, place := range runs[i] {
			group := parts[place][0]
			if r.moveTo(group); !r.passesBloomFilters() {
				parts[place] = nil
				byBloom.Add(1)
			} else {
				parts[place] = r.wantedPages()
				byPages.Add(group.rows - countRows(parts[place]))
			}
		}
		return r.err
	})
	for _, place := range places {
		if len(parts[place]) == 0 {
			s.summary.RowGroupsSkipped++
		}
	}
	s.summary.RowGroupsSkippedByBloomFilter += byBloom.Load()
	s.summary.RowsSkippedByPageIndex += byPages.Load()
	return byBloom.Load()+byPages.Load() > 0, err
}

// indexReader judges one row group after another by its indexes. It is the prune.Rows of what it is judging.
type indexReader struct {
	groupRanges
	scan   *scan
	ctx    context.Context
	pruner *prune.Pruner
	tested []int
	piece  piece
	opened store.File
	// err is the first failure to read. From then on nothing is ruled out.
	err error

	blooms map[int]*bloomFilter
	// pages has, for columns with an index, the range of the page that holds the rows being judged.
	pages map[int]prune.Range
}

func (r *indexReader) moveTo(p piece) {
	if p.file != r.file {
		r.close()
	}
	r.piece, r.columns, r.blooms, r.pages = p, r.scan.columns, nil, nil
	r.at(p)
}

func (r *indexReader) close() {
	if r.opened != nil {
		r.opened.Close()
	}
	r.opened = nil
}

// read gives nil if the span is too long or not in the file.
func (r *indexReader) read(span format.Span) []byte {
	if r.err != nil || span.Start <= 0 || span.Bytes <= 0 || span.Bytes > min(mostIndexBytes, r.file.Size-span.Start) {
		return nil
	}
	if r.opened == nil {
		opened, err := r.file.open(r.ctx, r.scan.table.store)
		if r.err = err; err != nil {
			return nil
		}
		r.opened = opened
	}
	data := make([]byte, span.Bytes)
	if r.err = r.opened.ReadAt(r.ctx, data, span.Start); r.err != nil {
		return nil
	}
	r.scan.bytesRead.Add(span.Bytes)
	return data
}

func (r *indexReader) Range(column int) prune.Range {
	if values, isIndexed := r.pages[column]; isIndexed {
		return values
	}
	values := r.groupRanges.Range(column)
	if filter := r.blooms[column]; filter != nil {
		values.MayHold = filter.mayHold
	}
	return values
}

func (r *indexReader) passesBloomFilters() bool {
	r.blooms = map[int]*bloomFilter{}
	for _, column := range r.tested {
		c := r.columns[column]
		if chunk := r.piece.flatChunk(c); chunk != nil && r.file.hasBloomFilter(chunk) {
			r.blooms[column] = &bloomFilter{from: r, stored: r.file.stored(c), chunk: chunk}
		}
	}
	mayMatch, _ := r.pruner.Judge(r)
	r.blooms = nil
	return mayMatch
}

// locate reads the offset indexes of some columns. Writers put them side by side, so one read takes all.
func (r *indexReader) locate(into *pageLocations, columns []*tableColumn) {
	var chunks []*format.Chunk
	start, end := r.file.Size, int64(0)
	for _, c := range columns {
		chunk := r.piece.flatChunk(c)
		if chunk == nil || into.pages(chunk) != nil {
			continue
		}
		if span := chunk.OffsetIndex; span.Start > 0 && span.Bytes > 0 && span.Bytes <= r.file.Size-span.Start {
			chunks, start, end = append(chunks, chunk), min(start, span.Start), max(end, span.Start+span.Bytes)
		}
	}
	data := r.read(format.Span{Start: start, Bytes: end - start})
	for i := 0; i < len(chunks) && data != nil; i++ {
		span := chunks[i].OffsetIndex
		pages, err := format.ParseOffsetIndex(data[span.Start-start:][:span.Bytes], chunks[i], r.group.Rows)
		if err == nil {
			into.of[chunks[i]] = pages
		}
	}
}

// pageWalk is the pages of a column that are still to be judged.
type pageWalk struct {
	column     int
	locations  []format.PageLocation
	statistics []format.PageStatistics
}

func (r *indexReader) pageWalks(located *pageLocations) (walks []*pageWalk) {
	var columns []*tableColumn
	for _, column := range r.tested {
		if chunk := r.piece.flatChunk(r.columns[column]); chunk != nil && chunk.ColumnIndex.Start > 0 {
			columns = append(columns, r.columns[column])
		}
	}
	r.locate(located, columns)
	for _, column := range r.tested {
		chunk := r.piece.flatChunk(r.columns[column])
		if locations := located.pages(chunk); len(locations) > 1 {
			if statistics, err := format.ParseColumnIndex(r.read(chunk.ColumnIndex), len(locations)); err == nil {
				walks = append(walks, &pageWalk{column, locations, statistics})
			}
		}
	}
	return walks
}

// step moves a walk to the page that holds a row, and gives the row at which that page ends.
func (r *indexReader) step(w *pageWalk, row int64) (end int64) {
	if len(w.locations) > 1 && w.locations[1].FirstRow <= row {
		w.locations, w.statistics = w.locations[1:], w.statistics[1:]
	}
	if end = r.group.Rows; len(w.locations) > 1 {
		end = w.locations[1].FirstRow
	}
	if p := w.statistics[0]; w.locations[0].FirstRow == row {
		chunk := format.Chunk{Min: p.Min, Max: p.Max, Nulls: p.Nulls, Values: end - row}
		r.pages[w.column] = r.file.leafRange(r.file.stored(r.columns[w.column]), &chunk, &r.spare)
	}
	return end
}

// wantedPages gives the parts of the row group that the page indexes do not rule out.
func (r *indexReader) wantedPages() (parts []piece) {
	located := &pageLocations{of: map[*format.Chunk][]format.PageLocation{}}
	walks := r.pageWalks(located)
	if len(walks) == 0 {
		return []piece{r.piece}
	}
	r.pages = map[int]prune.Range{}
	for first, end := int64(0), int64(0); first < r.group.Rows; first = end {
		end = r.group.Rows
		for _, w := range walks {
			end = min(end, r.step(w, first))
		}
		switch mayMatch, _ := r.pruner.Judge(r); {
		case !mayMatch:
		case len(parts) > 0 && (parts[len(parts)-1].end() == first || r.file.isRemote):
			// Each part of a remote row group would fetch the dictionaries again, so it has only one.
			parts[len(parts)-1].rows = end - parts[len(parts)-1].first
		default:
			part := r.piece
			part.first, part.rows, part.isLater, part.located = first, end-first, len(parts) > 0, located
			parts = append(parts, part)
		}
	}
	if len(parts) == 1 && parts[0].rows == r.group.Rows {
		return []piece{r.piece}
	}
	if len(parts) > 0 {
		r.locate(located, r.columns)
	}
	return parts
}

// ranges gives the bytes of a chunk that reading a piece takes.
func (p piece) ranges(chunk *format.Chunk) []store.Range {
	pages, end := p.located.pages(chunk), chunk.Start+plausible(chunk.Bytes)
	if pages == nil {
		return []store.Range{{Offset: chunk.Start, Length: end - chunk.Start}}
	}
	// A reader takes in more than it needs, and looks at the first page's header before it goes elsewhere.
	between := func(from, to int64) store.Range {
		return store.Range{Offset: from, Length: min(to+page.InputBytes, end) - from}
	}
	last := end
	if i := format.PageOf(pages, p.end()-1) + 1; i < len(pages) {
		last = pages[i].Start
	}
	first := pages[format.PageOf(pages, p.first)].Start
	return []store.Range{between(chunk.Start, pages[0].Start), between(first, last)}
}
