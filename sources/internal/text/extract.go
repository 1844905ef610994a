package text

import (
	"sync/atomic"
	"unsafe"

	"github.com/daftui/daftui/internal/memory"
)

// extract is the cells of the columns in use, which the survey has copied out of one piece. With it, the scan need
// not read and split the piece again. It only saves time: it is made while memory allows, and serves one scan.
type extract struct {
	account *memory.Account
	batches []extractBatch
	// taken says that it has been given to a scan, or freed.
	taken atomic.Bool
}

type extractBatch struct {
	rows    int
	block   []byte
	columns []extractColumn
}

type extractColumn struct {
	key string
	// ends has the offset in text after each cell, with nullBit for a NULL.
	ends []uint32
	text string
}

const nullBit = 1 << 31

// cellsOf is one column of a batch, as a parser's cells gives it.
type cellsOf struct {
	key    string
	values []string
	nulls  []int32
}

// hasRoom reports whether more may be kept between the survey and the scan. None of that can be spilled.
func hasRoom(account *memory.Account, more int64) bool {
	return account.Budget().Used()+more <= account.Budget().Limit()/8
}

// add copies a batch. If there is no room, it frees all, and takes no more.
func (e *extract) add(rows int, columns []cellsOf) {
	if e == nil || rows == 0 || e.taken.Load() {
		return
	}
	if len(columns) == 0 {
		e.batches = append(e.batches, extractBatch{rows: rows})
		return
	}
	const endBytes = 4
	allEnds := rows * len(columns)
	size := endBytes*allEnds + 1
	for _, c := range columns {
		for _, value := range c.values {
			size += len(value)
		}
	}
	var block []byte
	if hasRoom(e.account, int64(memory.BlockSize(size))) {
		block, _ = e.account.Alloc(size) // Without a block, the scan reads the file.
	}
	if block == nil {
		e.discard()
		return
	}
	batch := extractBatch{rows: rows, block: block}
	ends, rest := memory.View[uint32](block)[:allEnds], block[endBytes*allEnds:]
	for _, c := range columns {
		n := 0
		for i, value := range c.values {
			n += copy(rest[n:], value)
			ends[i] = uint32(n)
		}
		for _, row := range c.nulls {
			ends[row] |= nullBit
		}
		batch.columns = append(batch.columns, extractColumn{c.key, ends[:rows], unsafe.String(&rest[0], n)})
		ends, rest = ends[rows:], rest[n:]
	}
	e.batches = append(e.batches, batch)
}

// take reports whether the caller is now the one to read the extract, and to free it.
func (e *extract) take() bool { return e != nil && !e.taken.Swap(true) }

func (e *extract) free() {
	for _, batch := range e.batches {
		e.account.Free(batch.block)
	}
	e.batches = nil
}

// discard frees an extract that no scan has taken.
func (e *extract) discard() {
	if e.take() {
		e.free()
	}
}

// cells is a parser's, for the column of a key. A batch lacks one that has only NULLs in it.
func (b *extractBatch) cells(key string, rows []int32, out *cellBuffer) ([]string, []int32) {
	var c extractColumn
	for _, other := range b.columns {
		if other.key == key {
			c = other
		}
	}
	out.reset(len(rows))
	for i, row := range rows {
		if c.ends == nil || c.ends[row]&nullBit != 0 {
			out.values[i], out.nulls = "", append(out.nulls, int32(i))
			continue
		}
		start := uint32(0)
		if row > 0 {
			start = c.ends[row-1] &^ nullBit
		}
		out.values[i] = c.text[start:c.ends[row]]
	}
	return out.values, out.nulls
}
