package export

import (
	"context"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/sync/semaphore"
)

// Text waits to be written outside the query's memory limit, and can be six times as large as its input if every byte
// needs an escape. So batches are cut into chunks of about chunkBytes, or of one row if that is larger, and the chunks
// that are in flight have at most flightBytes of input together.
const (
	maxTextWorkers = 8
	chunkBytes     = 256 << 10
	flightBytes    = maxTextWorkers * chunkBytes
)

// textFormat is a format whose batches can be encoded independently.
type textFormat struct {
	head, tail []byte
	// keyBytes is what each row repeats of the column names.
	keyBytes int
	// encode appends a batch; first says that no row came before it.
	encode func(dst []byte, batch arrow.Record, first bool) []byte
}

type chunk struct {
	text []byte
	// weight is the share of flightBytes that the chunk holds until it is written.
	weight int64
	err    error
	ready  chan struct{}
}

// writeText encodes batches on several goroutines, and writes each as soon as those before it are out.
func writeText(out io.Writer, rows Rows, format textFormat, workers int) error {
	workers = min(max(workers, 1), maxTextWorkers)
	idle, inOrder := make(chan *chunk, workers+1), make(chan *chunk, workers+1)
	for range cap(idle) {
		idle <- &chunk{ready: make(chan struct{}, 1)}
	}
	flight := semaphore.NewWeighted(flightBytes)
	written := make(chan error, 1)
	go func() {
		var err error
		for c := range inOrder {
			if <-c.ready; err == nil && c.err == nil {
				_, c.err = out.Write(c.text)
			}
			if err == nil {
				err = c.err
			}
			if c.err = err; cap(c.text) > flightBytes {
				c.text = nil
			}
			flight.Release(c.weight)
			idle <- c
		}
		written <- err
	}()

	head, first := format.head, true
	err := Each(rows, func(batch arrow.Record) error {
		step, weight := format.chunkSize(batch)
		for start := int64(0); start < batch.NumRows(); start += step {
			c := <-idle
			if c.err != nil {
				return c.err
			}
			_ = flight.Acquire(context.Background(), weight) // It fails only if the context ends.
			c.text, c.weight = append(c.text[:0], head...), weight
			go c.fill(format, batch.NewSlice(start, min(start+step, batch.NumRows())), first)
			inOrder <- c
			head, first = nil, false
		}
		return nil
	})
	close(inOrder)
	if writeErr := <-written; err == nil {
		err = writeErr
	}
	if rest := append(head, format.tail...); err == nil && len(rest) > 0 {
		_, err = out.Write(rest)
	}
	return err
}

// chunkSize says how many rows of a batch make one chunk, and about how many bytes of input that is.
func (f textFormat) chunkSize(batch arrow.Record) (rows, bytes int64) {
	// A BOOLEAN or a NULL takes a bit in a batch, and several bytes as text.
	rowBytes := expandedSize(batch)/max(batch.NumRows(), 1) + batch.NumCols() + int64(f.keyBytes) + 1
	rows = max(chunkBytes/rowBytes, 1)
	return rows, min(rows*rowBytes, flightBytes)
}

func (c *chunk) fill(format textFormat, batch arrow.Record, first bool) {
	defer func() { c.ready <- struct{}{} }()
	defer recoverAs(&c.err)
	defer batch.Release()
	c.text = format.encode(c.text, batch, first)
}

// spellers makes a speller for each column that also writes NULL.
func spellers(batch arrow.Record, null string, speller func(arrow.Array) Speller) []Speller {
	all := make([]Speller, batch.NumCols())
	for i, column := range batch.Columns() {
		all[i] = orNull(column, null, speller(column))
	}
	return all
}

func orNull(column arrow.Array, null string, spell Speller) Speller {
	if !mayHaveNulls(column) {
		return spell
	}
	isNull := NullTest(column)
	return func(dst []byte, row int) []byte {
		if isNull(row) {
			return append(dst, null...)
		}
		return spell(dst, row)
	}
}

// AsString gives a column's values as strings, without a copy if they are text already.
func AsString(column arrow.Array) func(row int) string {
	if text, ok := column.(interface{ Value(int) string }); ok {
		return text.Value
	}
	spell := Spell(column)
	var scratch []byte
	return func(row int) string {
		scratch = spell(scratch[:0], row)
		return string(scratch)
	}
}

// needsNoQuoting reports whether a column's values are never empty, and hold no quote, comma or control character.
func needsNoQuoting(column arrow.Array) bool {
	switch column.DataType().ID() {
	case arrow.BOOL, arrow.DATE32, arrow.TIME64, arrow.TIMESTAMP, arrow.INTERVAL_MONTH_DAY_NANO,
		arrow.FIXED_SIZE_BINARY:
		return true
	}
	return isNumber(column)
}
