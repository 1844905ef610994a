package join

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Side is the rows of one side of a join, in pages.
type Side struct {
	Schema []types.Type
	Pages  []*exchange.Page
	// Columns has the position in Schema of each of the side's columns.
	Columns []int
	// Consume says that the pages have no other reader, and may be freed.
	Consume bool
}

// Positions finds some of the side's columns in its pages.
func (s Side) Positions(columns []int) []int {
	positions := make([]int, len(columns))
	for i, c := range columns {
		positions[i] = s.Columns[c]
	}
	return positions
}

func (s Side) rows() int64 {
	rows, _ := exchange.Size(s.Pages)
	return rows
}

func (s Side) release() {
	if s.Consume {
		exchange.Free(s.Pages)
	}
}

// Piece is the probe rows of one task: some whole pages, or a part of one.
type Piece struct {
	pages       []*exchange.Page
	first, rows int
}

// Cut makes many pieces for each worker, however few the rows are, since each row may match thousands.
func Cut(pages []*exchange.Page, workers int) (pieces []Piece) {
	const piecesPerWorker = 16
	size := int(Side{Pages: pages}.rows())
	if workers > 1 {
		size = size/(piecesPerWorker*workers) + 1
	}
	for len(pages) > 0 {
		taken, rows := 1, pages[0].Rows()
		for ; taken < len(pages) && rows+pages[taken].Rows() <= size; taken++ {
			rows += pages[taken].Rows()
		}
		for first := 0; first < rows; first += size {
			pieces = append(pieces, Piece{pages[:taken], first, min(size, rows-first)})
		}
		pages = pages[taken:]
	}
	return pieces
}

// Each passes some columns of the piece to emit.
func (p Piece) Each(env operator.Env, columns []int, emit operator.Emit) error {
	if len(p.pages) > 1 {
		return env.Each(p.pages, columns, emit)
	}
	return env.Each(p.pages, columns, func(b *vector.Batch) error {
		return emit(new(vector.Batch).Slice(b, p.first, p.rows))
	})
}
