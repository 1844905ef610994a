package join

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// assembler makes batches of columns from the two sides of a join.
type assembler struct {
	origins []origin
	own     []vector.Vector
	mark    *vector.Vector
	batch   *vector.Batch
}

func newAssembler(origins []origin) assembler {
	return assembler{
		origins: origins, own: make([]vector.Vector, len(origins)), mark: &vector.Vector{},
		batch: vector.NewBatch(len(origins)),
	}
}

func (a *assembler) setMark(matched []bool) *vector.Vector {
	a.mark.Reset(types.Boolean, len(matched))
	copy(a.mark.Bool, matched)
	return a.mark
}

func (a *assembler) pairs(probe *vector.Batch, table *Table, rows pairs, whole bool) *vector.Batch {
	return a.assemble(probe, table, rows, len(rows.probe), whole)
}

func (a *assembler) probeRows(probe *vector.Batch, rows []int32) *vector.Batch {
	return a.assemble(probe, nil, pairs{probe: rows}, len(rows), len(rows) == probe.Rows)
}

func (a *assembler) buildRows(table *Table, rows []int32) *vector.Batch {
	return a.assemble(nil, table, pairs{build: rows}, len(rows), false)
}

// assemble gives NULLs for a side that is nil.
func (a *assembler) assemble(probe *vector.Batch, table *Table, rows pairs, n int, whole bool) *vector.Batch {
	for i, from := range a.origins {
		column := &a.own[i]
		switch {
		case from.probe >= 0 && probe != nil && whole:
			column = probe.Columns[from.probe]
		case from.probe >= 0 && probe != nil:
			column.Gather(probe.Columns[from.probe], rows.probe)
		case from.build >= 0 && table != nil:
			table.gather(column, from.build, rows.build)
		case from.probe < 0 && from.build < 0:
			column = a.mark
		default:
			column.Fill(types.NullOf(from.typ), n)
		}
		a.batch.Columns[i] = column
	}
	a.batch.Rows = n
	return a.batch
}
