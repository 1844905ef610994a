package parquet

// Two columns that no file stores can say where each row is: the path of its file, and its position there.

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/prune"
)

func (t *table) addPlaceColumns(set *fileset.Set) error {
	for _, field := range set.PlaceFields() {
		if t.byName[strings.ToLower(field.Name)] != nil {
			return fileset.PlaceTaken(t.name, field.Name)
		}
		c := t.named(field.Name)
		c.Type, c.isPath, c.isPosition = field.Type, field.Type == types.Text, field.Type != types.Text
	}
	return nil
}

func positionRange(group *format.RowGroup) prune.Range {
	low, high := types.IntValue(group.First), types.IntValue(group.First+group.Rows-1)
	return prune.Range{MayBeValue: true, Bounded: true, Low: low, High: high}
}

// positions gives the windows of the column of positions.
type positions struct {
	// ofGroup is the position of the row group's first row.
	ofGroup int64
	values  vector.Vector
	window  column.Window
}

func (p *positions) Load(first int64, rows int) (*column.Window, error) {
	p.values.Reset(types.BigInt, rows)
	for i := range p.values.I64 {
		p.values.I64[i] = p.ofGroup + first + int64(i)
	}
	p.window = column.Window{Rows: rows, Values: &p.values}
	return &p.window, nil
}
