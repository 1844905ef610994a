package join

import (
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

const (
	// A text column of a table this small is its own dictionary.
	maxDictionaryRows = 2048
	maxValuesPerTask  = 1024
	leastCodedRows    = 16 << 10
)

// codedColumn is a dictionary for a text column of the build side, so that later
// operators can work on codes. Without codes, a row's code is its number.
type codedColumn struct {
	dictionary *vector.Dictionary
	codes      []uint32
}

// codeColumns finds the text columns that have few values. It returns what is left of spare.
func (t *Table) codeColumns(spare int64) (int64, error) {
	t.coded = make([]codedColumn, len(t.rows.Columns))
	for i, column := range t.rows.Columns {
		isOutput := slices.ContainsFunc(t.spec.output, func(o origin) bool { return o.build == i })
		switch size := 4 * int64(t.size); {
		case column.Layout != types.LayoutString:
		case t.size <= maxDictionaryRows:
			t.coded[i].dictionary = vector.NewDictionary(column.Str)
		case isOutput && t.spec.RepeatsBuildRows && 2*size < spare &&
			numberValues(column.Str[:maxDictionaryRows], make([]uint32, maxDictionaryRows)) != nil:
			spare -= size
			if err := t.codeColumn(&t.coded[i], column.Str); err != nil {
				return 0, err
			}
		}
		// Rows that come out many times are worth knowing by their numbers, however many they are.
		if t.coded[i].dictionary == nil && column.Layout == types.LayoutString && t.spec.RepeatsBuildRows {
			t.coded[i].dictionary = vector.NewDictionary(column.Str)
		}
	}
	return spare, nil
}

// codeColumn lets each task number its own values, as a dictionary may repeat them.
func (t *Table) codeColumn(out *codedColumn, column []string) error {
	codes, err := allocate[uint32](&t.index, t.size)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var values []string
	few := true
	err = t.parallel.Shares(t.size, leastCodedRows, func(first, end int) error {
		own := numberValues(column[first:end], codes[first:end])
		mu.Lock()
		before := uint32(len(values))
		values, few = append(values, own...), few && own != nil
		mu.Unlock()
		for row := first; row < end; row++ {
			codes[row] += before
		}
		return nil
	})
	if few {
		*out = codedColumn{vector.NewDictionary(values), codes}
	}
	return err
}

// numberValues writes each row's code and gives the values, or nil if they are many.
func numberValues(column []string, codes []uint32) (values []string) {
	numbers := map[string]uint32{}
	for row, text := range column {
		code, known := numbers[text]
		if !known {
			if code = uint32(len(values)); code == maxValuesPerTask {
				return nil
			}
			numbers[text], values = code, append(values, text)
		}
		codes[row] = code
	}
	return values
}

// gather makes out the given rows of a build column.
func (t *Table) gather(out *vector.Vector, column int, rows []int32) {
	from, coded := t.rows.Columns[column], t.coded[column]
	if coded.dictionary == nil {
		out.Gather(from, rows)
		return
	}
	out.Reset(from.Type, len(rows))
	out.Dict, out.Codes = coded.dictionary, vector.Resize(out.Codes, len(rows))
	if coded.codes != nil {
		vector.GatherSlice(out.Codes, coded.codes, rows)
	} else {
		for i, row := range rows {
			out.Codes[i] = uint32(row)
		}
	}
	for i, code := range out.Codes {
		out.Str[i] = coded.dictionary.Values[code]
	}
	out.GatherNulls(0, from.Valid, rows)
}
