package exchange

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

const (
	// minPageBytes is the least that a writer holds for each partition that it has written to.
	minPageBytes = 4 << 10
	// MaxPageBytes is the size of the largest page, unless a single row needs more.
	MaxPageBytes = 256 << 10
)

// Writer adds one worker's rows to an exchange. It holds an open page for each partition.
type Writer struct {
	exchange  *Exchange
	pageBytes int
	parts     []openPartition
	sketches  []*Sketch

	// Text seen so far decides how new pages are divided between values and text.
	rowsSeen, textSeen int64

	keys     []*vector.Vector
	hashes   []uint64
	targets  []int32
	ordered  []int32
	ends     []int32
	textSize []int
}

type openPartition struct {
	full     []*Page
	page     *Page
	textRoom int
}

// NewWriter makes a writer whose open pages together take about allowance bytes.
func (e *Exchange) NewWriter(allowance int64) *Writer {
	const leastRows = 16 // A page is read as a batch, so wide rows need larger ones.
	perPage := min(max(allowance/int64(len(e.partitions)), minPageBytes, 2*leastRows*int64(e.rowWidth)), MaxPageBytes)
	w := &Writer{exchange: e, pageBytes: floorPowerOfTwo(int(perPage)), parts: make([]openPartition, len(e.partitions))}
	if e.options.Measure {
		for k := range e.options.Keys {
			w.sketches = append(w.sketches, &Sketch{unsampled: k >= mostSampledKeys, thinned: len(e.options.Keys) > 2})
		}
	}
	return w
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// Push copies a batch into the exchange.
func (w *Writer) Push(b *vector.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	w.measureText(b)
	w.keys, w.hashes = w.keys[:0], w.hashes[:0]
	for _, key := range w.exchange.options.Keys {
		w.keys = append(w.keys, b.Columns[key])
	}
	if len(w.parts) > 1 {
		w.hashes = kernel.Hash(w.keys, b.Rows, w.hashes)
	}
	for i, sketch := range w.sketches {
		if len(w.keys) == 1 && len(w.hashes) > 0 {
			sketch.addHashed(w.keys[i], w.hashes)
		} else {
			sketch.Add(w.keys[i])
		}
	}
	if len(w.parts) == 1 {
		return w.append(&w.parts[0], b, vector.AllRows(b.Rows))
	}
	w.orderByPartition()
	start := int32(0)
	for i, end := range w.ends {
		if err := w.append(&w.parts[i], b, w.ordered[start:end]); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// orderByPartition is a counting sort of the batch's rows. Partitions take the
// top bits of a hash, and leave the low ones to hash tables.
func (w *Writer) orderByPartition() {
	if level := uint64(w.exchange.options.Level); level > 0 {
		for i, hash := range w.hashes {
			w.hashes[i] = kernel.Mix(hash + level)
		}
	}
	w.targets, w.ordered = vector.Resize(w.targets, len(w.hashes)), vector.Resize(w.ordered, len(w.hashes))
	w.ends = vector.Resize(w.ends, len(w.parts))
	targets, ordered, ends := w.targets, w.ordered, w.ends
	clear(ends)
	for i, hash := range w.hashes {
		targets[i] = int32(hash >> 32 * uint64(len(ends)) >> 32)
	}
	kernel.CountEach(ends, targets)
	total := int32(0)
	for i, count := range ends {
		ends[i] = total
		total += count
	}
	place := func(target int32) int32 {
		ends[target]++
		return ends[target] - 1
	}
	row := int32(0)
	for ; len(targets) >= 4; targets, row = targets[4:], row+4 { // Four at a time, as in CountEach.
		a, b, c, d := targets[0], targets[1], targets[2], targets[3]
		a, b, c, d = place(a), place(b), place(c), place(d)
		ordered[a], ordered[b], ordered[c], ordered[d] = row, row+1, row+2, row+3
	}
	for i, target := range targets {
		ordered[place(target)] = row + int32(i)
	}
}

// measureText leaves each row's bytes of text in textSize, which is empty if there is no text column.
func (w *Writer) measureText(b *vector.Batch) {
	w.textSize = w.textSize[:0]
	for _, column := range b.Columns {
		if column.Layout != types.LayoutString {
			continue
		}
		if len(w.textSize) == 0 {
			w.textSize = vector.Resize(w.textSize, b.Rows)
			clear(w.textSize)
		}
		total, sizes := 0, w.textSize
		for i, text := range column.Str[:len(sizes)] {
			sizes[i] += len(text)
			total += len(text)
		}
		w.textSeen += int64(total)
	}
	w.rowsSeen += int64(b.Rows)
}

func (w *Writer) append(part *openPartition, b *vector.Batch, rows []int32) error {
	for len(rows) > 0 {
		if part.page == nil {
			if err := w.open(part, rows); err != nil {
				return err
			}
		}
		n := min(len(rows), part.page.capacity-part.page.rows)
		if len(w.textSize) > 0 {
			for i, row := range rows[:n] {
				if w.textSize[row] > part.textRoom {
					n = i
					break
				}
				part.textRoom -= w.textSize[row]
			}
		}
		part.page.write(b, rows[:n])
		// A page that was enlarged for a long row ends at once, because only full pages can be spilled.
		if rows = rows[n:]; len(rows) > 0 || len(part.page.block) > 2*w.pageBytes {
			if err := w.finish(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// open starts a page that holds at least the first of rows. A partition's pages
// start small and double, so that a small exchange takes little memory.
func (w *Writer) open(part *openPartition, rows []int32) error {
	e, firstText := w.exchange, 0
	if len(w.textSize) > 0 {
		firstText = w.textSize[rows[0]]
	}
	if firstText > math.MaxInt32 {
		return fmt.Errorf("a row holds %d bytes of text, and the most is 2 GiB", firstText)
	}
	overhead := textStart(e.schema, 1)
	rowBytes := float64(e.rowWidth) + float64(len(e.schema))/8 + float64(w.textSeen)/float64(w.rowsSeen) + 1e-3
	wanted := max(minPageBytes<<min(2*len(part.full), 8), 2*int(rowBytes*float64(len(rows))))
	size := floorPowerOfTwo(max(minPageBytes, min(wanted, w.pageBytes, int(rowBytes*float64(e.store.batchRows)))))
	size = memory.BlockSize(max(size, overhead+firstText))
	capacity := min(max(1, int(float64(size-overhead)/rowBytes)), e.store.batchRows)
	for textStart(e.schema, capacity)+firstText > size {
		capacity = capacity * 7 / 8
	}

	block, err := e.account.Alloc(size)
	if tooSmall := (*memory.LimitError)(nil); errors.As(err, &tooSmall) {
		if err = w.finishAll(); err == nil { // Only full pages can be spilled.
			block, err = e.account.Alloc(size)
		}
	}
	if err != nil {
		return err
	}
	clear(block[:align(len(e.schema))])
	part.page = &Page{owner: e, capacity: capacity, block: block}
	part.textRoom = size - textStart(e.schema, capacity)
	return nil
}

func (w *Writer) finish(part *openPartition) error {
	page := part.page
	if page == nil {
		return nil
	}
	part.full, part.page = append(part.full, page), nil
	return w.exchange.store.admit(page)
}

func (w *Writer) finishAll() error {
	for i := range w.parts {
		if err := w.finish(&w.parts[i]); err != nil {
			return err
		}
	}
	return nil
}

// Close hands the writer's pages to the exchange.
func (w *Writer) Close() error {
	err := w.finishAll()
	w.exchange.adopt(w)
	return err
}

// Take ends the open page of a writer with one partition, and returns all pages
// written since the last Take. They are the caller's to free.
func (w *Writer) Take() ([]*Page, error) {
	part := &w.parts[0]
	err := w.finish(part)
	pages := part.full
	part.full = nil
	return pages, err
}

// write appends rows that are known to fit.
func (p *Page) write(b *vector.Batch, rows []int32) {
	schema := p.owner.schema
	text := p.block[textStart(schema, p.capacity):]
	walk := regionsOf(p.block, len(schema), p.capacity)
	for c, column := range b.Columns {
		values, valid := walk.next(schema[c].Layout())
		switch schema[c].Layout() {
		case types.LayoutInt64:
			copyRows(memory.View[int64](values)[p.rows:], column.I64, rows)
		case types.LayoutFloat64:
			copyRows(memory.View[float64](values)[p.rows:], column.F64, rows)
		case types.LayoutInt128:
			copyRows(memory.View[types.Int128](values)[p.rows:], column.I128, rows)
		case types.LayoutBool:
			copyRows(memory.View[bool](values)[p.rows:], column.Bool, rows)
		case types.LayoutString:
			p.textBytes = copyText(memory.View[span](values)[p.rows:], text, p.textBytes, column.Str, rows)
		}
		if column.Valid != nil {
			p.writeNulls(c, valid, column, rows)
		}
	}
	p.rows += len(rows)
}

// copyRows gathers rows, which ascend.
func copyRows[T any](to, from []T, rows []int32) {
	if n := len(rows); n > 0 && int(rows[n-1]-rows[0]) == n-1 {
		copy(to[:n], from[rows[0]:])
		return
	}
	vector.GatherSlice(to, from, rows)
}

func copyText(spans []span, text []byte, used int, from []string, rows []int32) int {
	spans = spans[:len(rows)]
	for i, row := range rows {
		value := from[row]
		kernel.CopyText(text[used:], value)
		spans[i] = span{uint32(used), uint32(len(value))}
		used += len(value)
	}
	return used
}

func (p *Page) writeNulls(c int, valid []uint64, from *vector.Vector, rows []int32) {
	for at := p.rows; len(rows) > 0; {
		n := min(64-at&63, len(rows))
		if nulls := vector.NullsAt(from.Valid, rows[:n]); nulls != 0 {
			if p.block[c] == 0 {
				p.block[c] = 1
				vector.AllSet(valid, 64*len(valid))
			}
			valid[at>>6] &^= nulls << (at & 63)
		}
		at, rows = at+n, rows[n:]
	}
}
