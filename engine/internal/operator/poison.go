package operator

import (
	"unsafe"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// Poisoned is for tests. A batch is only lent, but one that is kept by mistake mostly still reads right, and the race
// detector cannot see that. So Poisoned lends next a copy of each batch, and overwrites the copy when next returns.
// A dictionary is lent for as long as batches keep coming with it, so its copy lasts until then.
func Poisoned(next Emit) Emit {
	var dictionaries []lentDictionary
	return func(b *vector.Batch) error {
		if dictionaries == nil {
			dictionaries = make([]lentDictionary, len(b.Columns))
		}
		lent := vector.NewBatch(len(b.Columns))
		lent.Gather(b, vector.AllRows(b.Rows))
		lent.Elements = b.Elements
		for i, column := range lent.Columns {
			if column.Dict = dictionaries[i].follow(column.Dict); column.Layout == types.LayoutString {
				defer memory.Spoil(copyTexts(column.Str))
			}
			defer spoilValues(*column)
		}
		return next(lent)
	}
}

// lentDictionary is a copy of the dictionary with the given id.
type lentDictionary struct {
	id   uint64
	copy *vector.Dictionary
	text []byte
}

func (l *lentDictionary) follow(d *vector.Dictionary) *vector.Dictionary {
	if d == nil || d.ID != l.id {
		memory.Spoil(l.text)
		*l = lentDictionary{}
	}
	if d != nil && l.copy == nil {
		values := append([]string{}, d.Values...)
		*l = lentDictionary{id: d.ID, text: copyTexts(values), copy: vector.NewDictionary(values)}
	}
	return l.copy
}

// copyTexts points texts at copies of themselves, and gives the bytes of those. Texts that shared bytes still do.
func copyTexts(texts []string) []byte {
	type place struct {
		start  *byte
		length int
	}
	var bytes []byte
	starts := map[place]int{}
	for _, text := range texts {
		at := place{unsafe.StringData(text), len(text)}
		if _, found := starts[at]; !found {
			starts[at], bytes = len(bytes), append(bytes, text...)
		}
	}
	for i, text := range texts {
		start := starts[place{unsafe.StringData(text), len(text)}]
		texts[i] = Text(bytes[start : start+len(text)])
	}
	return bytes
}

func spoilValues(v vector.Vector) {
	for _, bytes := range [][]byte{
		memory.Bytes(v.I64), memory.Bytes(v.F64), memory.Bytes(v.I128), memory.Bytes(v.Valid), memory.Bytes(v.Codes),
	} {
		memory.Spoil(bytes)
	}
	for i := range v.Bool {
		v.Bool[i] = !v.Bool[i]
	}
	for i := range v.Str {
		v.Str[i] = "poison"
	}
}
