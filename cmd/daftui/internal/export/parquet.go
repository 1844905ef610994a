package export

import (
	"io"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/internal/parquetfile"
)

// A row group's batches are held on the heap until it is written, outside the query's budget.
const (
	minRowGroupBytes = 4 << 20
	maxRowGroupBytes = 64 << 20
	rowGroupRows     = 120 << 10
)

// parquetWriter gathers one row group while workers encode the columns of earlier ones.
type parquetWriter struct {
	layout *parquetLayout
	file   *parquetfile.File
	open   *rowGroup
	bytes  int64
	// encoding has the groups that are not yet written, oldest first.
	// There are at most mostEncoding of them, of about groupBytes each.
	encoding     []*rowGroup
	mostEncoding int
	groupBytes   int64
	// encoders holds the idle encoders. There is one for each worker.
	encoders chan *chunkEncoder
}

type rowGroup struct {
	batches []arrow.Record
	rows    int
	chunks  []parquetfile.Chunk
	columns errgroup.Group
}

func writeParquet(out io.Writer, rows Rows, options Options) (note string, err error) {
	waiting, footer := &safefile.Spool{Dir: options.SpillDir}, &safefile.Spool{Dir: options.SpillDir}
	defer waiting.Close()
	defer footer.Close()
	rows, forms, err := chooseIntervalForms(rows, waiting)
	if err != nil {
		return "", err
	}
	layout, err := newParquetLayout(rows.Schema(), forms)
	if err != nil {
		return "", err
	}
	file, err := layout.newFile(out)
	if err != nil {
		return "", err
	}
	file.RowGroups = footer
	workers := max(options.Workers, 1)
	w := &parquetWriter{
		layout: layout, file: file, open: &rowGroup{}, encoders: make(chan *chunkEncoder, workers),
		groupBytes: maxRowGroupBytes, mostEncoding: 1 + 2*(workers-1)/max(len(layout.leaves), 1),
	}
	if limit := options.MemoryLimit; limit > 0 {
		w.groupBytes = min(max(limit/32, minRowGroupBytes), maxRowGroupBytes)
		w.mostEncoding = min(w.mostEncoding, int(max(limit/16/w.groupBytes-1, 1)))
	}
	for range workers {
		w.encoders <- &chunkEncoder{}
	}
	defer w.release()
	if err := Each(rows, w.add); err != nil {
		return "", err
	}
	w.encodeOpen()
	if err := w.writeUntil(0); err != nil {
		return "", err
	}
	return strings.Join(layout.notes, "; "), file.Close()
}

func (w *parquetWriter) add(batch arrow.Record) error {
	batch.Retain()
	w.open.batches, w.open.rows = append(w.open.batches, batch), w.open.rows+int(batch.NumRows())
	if w.bytes += expandedSize(batch); w.bytes < w.groupBytes && w.open.rows < rowGroupRows {
		return nil
	}
	if err := w.writeUntil(w.mostEncoding - 1); err != nil {
		return err
	}
	w.encodeOpen()
	return nil
}

func (w *parquetWriter) encodeOpen() {
	group := w.open
	if group.rows == 0 {
		return
	}
	w.encoding, w.open, w.bytes = append(w.encoding, group), &rowGroup{}, 0
	group.chunks = make([]parquetfile.Chunk, len(w.layout.leaves))
	// A goroutine for each column would take many MiB of stacks in a wide result.
	var next atomic.Int64
	for range min(len(group.chunks), cap(w.encoders)) {
		group.columns.Go(func() (err error) {
			defer recoverAs(&err)
			encoder := <-w.encoders
			defer func() { w.encoders <- encoder }()
			for i := int(next.Add(1)) - 1; i < len(group.chunks) && err == nil; i = int(next.Add(1)) - 1 {
				err = encoder.encode(&group.chunks[i], group.batches, &w.layout.leaves[i])
			}
			return err
		})
	}
}

// writeUntil writes the oldest groups until at most left of them are unwritten.
func (w *parquetWriter) writeUntil(left int) error {
	for len(w.encoding) > left {
		group := w.encoding[0]
		if err := group.columns.Wait(); err != nil {
			return err
		}
		if err := w.file.WriteRowGroup(group.rows, group.chunks); err != nil {
			return err
		}
		group.release()
		w.encoding = w.encoding[1:]
	}
	return nil
}

func (w *parquetWriter) release() {
	for _, group := range append(w.encoding, w.open) {
		group.release()
	}
}

func (g *rowGroup) release() {
	_ = g.columns.Wait() // An error here has been reported, or comes after one that was.
	for _, batch := range g.batches {
		batch.Release()
	}
	g.batches, g.chunks = nil, nil
}
