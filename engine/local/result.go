package local

import (
	"slices"
	"sync"

	"github.com/daftui/daftui/engine/operator"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/stages"
)

// maxRecordText bounds the text in one record of several rows, as records wait outside the budget.
const maxRecordText = 2 << 20

func (x *stageRun) resultSink(root stages.Node) sink {
	q := x.query
	var first sync.Once
	return x.inOrder(expr.Types(root.Info().Columns), sink{meter: x.meter(root), open: func(w *worker) (operator.Emit, error) {
		var send operator.Emit
		send = func(b *vector.Batch) error {
			if b.Rows > 1 && textBytes(b) > maxRecordText {
				return inHalves(b, send)
			}
			rows, err := toArrow(q.schema, b)
			if err != nil {
				return err
			}
			first.Do(q.recorder.noteFirstRow)
			defer w.enter(w.enter(nil))
			select {
			case q.results <- rows:
				return nil
			case <-w.ctx.Done():
				return w.ctx.Err()
			}
		}
		return send, nil
	}})
}

func textBytes(b *vector.Batch) (total int) {
	for _, column := range b.Columns {
		if column.Layout == types.LayoutString {
			for _, text := range column.Str {
				total += len(text)
			}
		}
	}
	return total
}

func inHalves(b *vector.Batch, emit operator.Emit) error {
	half := vector.NewBatch(len(b.Columns))
	for rows := range slices.Chunk(vector.AllRows(b.Rows), (b.Rows+1)/2) {
		half.Gather(b, rows)
		if err := emit(half); err != nil {
			return err
		}
	}
	return nil
}
