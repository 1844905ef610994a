package parquet

import (
	"context"
	"math/bits"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// deletedRows is what one reader knows of the rows that a log has deleted.
type deletedRows struct {
	account *memory.Account
	// opened is of the last file that had any.
	file   *file
	opened fileset.DeletedRows
	// marks has a bit for each row of the current piece, or is nil if its file has no deleted rows.
	marks []uint64
}

// start marks the deleted rows of a piece.
func (d *deletedRows) start(ctx context.Context, p piece) (err error) {
	d.account.Free(memory.Bytes(d.marks))
	if d.marks = nil; p.file.deleted == nil {
		return nil
	}
	if d.file != p.file {
		// The last file's are closed only afterwards, so that what the two share is not loaded again.
		opened, err := p.file.deleted.Open(ctx, d.account)
		if err != nil {
			return err
		}
		d.close()
		d.file, d.opened = p.file, opened
	}
	if d.marks, err = memory.Make[uint64](d.account, vector.Words(int(p.rows))); err != nil {
		return err
	}
	return d.opened.Mark(ctx, p.rowGroup().First+p.first, p.rows, d.marks)
}

// live lists, in into, the rows that are left of n from a row of the piece on. It gives nil if all are.
func (d *deletedRows) live(first int64, n int, into []int32) []int32 {
	if d.marks == nil {
		return nil
	}
	rows := into[:0]
	for row := 0; row < n; {
		at := first + int64(row)
		width := min(64-int(at&63), n-row)
		for left := ^d.marks[at>>6] >> (at & 63) & (1<<width - 1); left != 0; left &= left - 1 {
			rows = append(rows, int32(row+bits.TrailingZeros64(left)))
		}
		row += width
	}
	if len(rows) == n {
		return nil
	}
	return rows
}

func (d *deletedRows) close() {
	if d.opened != nil {
		d.opened.Close()
	}
	d.account.Free(memory.Bytes(d.marks))
	*d = deletedRows{account: d.account}
}
