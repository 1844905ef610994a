package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

const writeBufferBytes = 256 << 10

// sink stands between Arrow's IPC writers and the output. Those writers drop some write errors and panic on others, so
// the sink hides errors from them and reports them itself. It also tells its position, which a pipe cannot.
type sink struct {
	out      *bufio.Writer
	position int64
}

func newSink(out io.Writer) *sink { return &sink{out: bufio.NewWriterSize(out, writeBufferBytes)} }

func (s *sink) Write(data []byte) (int, error) {
	_, _ = s.out.Write(data) // A bufio.Writer keeps its first error for Flush.
	s.position += int64(len(data))
	return len(data), nil
}

func (s *sink) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.ErrUnsupported
	}
	return s.position, nil
}

type batchWriter interface {
	Write(arrow.Record) error
	Close() error
}

func (s *sink) copy(writer batchWriter, rows Rows) error {
	err := Each(rows, func(batch arrow.Record) error {
		if err := writer.Write(batch); err != nil {
			return err
		}
		return s.out.Flush()
	})
	if err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return s.out.Flush()
}

func writeArrow(out io.Writer, rows Rows, stream bool) error {
	if err := checkDepth(rows.Schema()); err != nil {
		return err
	}
	s := newSink(out)
	if stream {
		return s.copy(ipc.NewWriter(s, ipc.WithSchema(rows.Schema())), rows)
	}
	writer, err := ipc.NewFileWriter(s, ipc.WithSchema(rows.Schema()))
	if err != nil {
		return err
	}
	return s.copy(writer, rows)
}

// checkDepth refuses a column that is too deep for Arrow's IPC writers and readers.
func checkDepth(schema *arrow.Schema) error {
	const mostLevels = 63
	for _, field := range schema.Fields() {
		if levelsOf(field.Type) > mostLevels {
			return fmt.Errorf("column %[1]q is nested more than %[2]d deep, where a map counts twice, "+
				"which is Arrow's limit; select CAST(%[1]q AS TEXT)", field.Name, mostLevels)
		}
	}
	return nil
}

func levelsOf(kind arrow.DataType) (levels int) {
	if nested, is := kind.(arrow.NestedType); is {
		for _, field := range nested.Fields() {
			levels = max(levels, 1+levelsOf(field.Type))
		}
	}
	return levels
}
