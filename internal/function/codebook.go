package function

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// CodebookEntryBytes is about what a codebook takes for each text, beside the text's own bytes.
const CodebookEntryBytes = 64

// Codebook numbers texts while a query runs, so that equal texts, and only those, have equal codes. Codes are given in
// the order of arrival, and say nothing of the texts' order. It is safe for concurrent use.
type Codebook struct {
	// Reserve, if set, is asked for the memory of new texts.
	Reserve func(bytes int64) error

	mu sync.Mutex
	// slots is a table for linear probing. A slot holds the low half of a hash above a code plus one.
	slots []uint64
	// texts is only appended to. The empty text comes first, because the slot of a NULL holds zero in either form.
	texts      []string
	room       []byte
	dictionary *vector.Dictionary
	owed       int64
}

// NewCodebook makes a codebook that has only the empty text.
func NewCodebook() *Codebook {
	b := &Codebook{slots: make([]uint64, 64)}
	b.code("")
	return b
}

func (b *Codebook) code(text string) int64 {
	hash, mask := xxh3.HashString(text)<<32, uint64(len(b.slots)-1)
	place := hash >> 32 & mask
	for ; b.slots[place] != 0; place = (place + 1) & mask {
		if slot := b.slots[place]; (slot^hash)>>32 == 0 && b.texts[uint32(slot)-1] == text {
			return int64(uint32(slot) - 1)
		}
	}
	b.texts, b.dictionary = append(b.texts, b.keep(text)), nil
	if b.slots[place] = hash | uint64(len(b.texts)); 2*len(b.texts) > len(b.slots) {
		b.grow()
	}
	return int64(len(b.texts) - 1)
}

// keep copies a text, without an allocation for each.
func (b *Codebook) keep(text string) string {
	const mostRoom = 64 << 10
	if len(text) >= len(b.room) {
		b.room = make([]byte, len(text)+min(4*len(b.slots), mostRoom))
	}
	kept := unsafe.String(&b.room[0], copy(b.room, text))
	b.room, b.owed = b.room[len(text):], b.owed+CodebookEntryBytes+int64(len(text))
	return kept
}

func (b *Codebook) grow() {
	slots := make([]uint64, 2*len(b.slots))
	mask := uint64(len(slots) - 1)
	for _, slot := range b.slots {
		if slot != 0 {
			place := slot >> 32
			for slots[place&mask] != 0 {
				place++
			}
			slots[place&mask] = slot
		}
	}
	b.slots, b.texts = slots, slices.Grow(b.texts, len(b.texts))
}

// Code gives the code of a text, or NULL for NULL.
func (b *Codebook) Code(text types.Value) types.Value {
	if text.Null {
		return types.NullOf(types.BigInt)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return types.Value{Type: types.BigInt, I64: b.code(text.Str)}
}

// Text undoes Code.
func (b *Codebook) Text(code types.Value) types.Value {
	if code.Null {
		return types.NullOf(types.Text)
	}
	return types.TextValue(b.current().Values[code.I64])
}

// current has every text that has a code so far.
func (b *Codebook) current() *vector.Dictionary {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.dictionary == nil {
		b.dictionary = vector.NewDictionary(b.texts[:len(b.texts):len(b.texts)])
	}
	return b.dictionary
}

// Encoder is Code as a function. A query cannot call it.
func (b *Codebook) Encoder() *Bound {
	return b.bound("text_to_code", types.Text, types.BigInt, func(c *Call) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		for i, text := range c.Args[0].Str[:c.Rows] {
			c.Out.I64[i] = b.code(text)
		}
		owed := b.owed
		if b.owed = 0; owed == 0 || b.Reserve == nil {
			return nil
		}
		return b.Reserve(owed)
	})
}

// Decoder is Text as a function. A query cannot call it.
func (b *Codebook) Decoder() *Bound {
	return b.bound("code_to_text", types.BigInt, types.Text, func(c *Call) error {
		out, dictionary := c.Out, b.current()
		out.Dict, out.Codes = dictionary, vector.Resize(out.Codes, c.Rows)
		for i, code := range c.Args[0].I64[:c.Rows] {
			out.Str[i], out.Codes[i] = dictionary.Values[code], uint32(code)
		}
		return nil
	})
}

func (b *Codebook) bound(name string, from, to types.Type, kernel Kernel) *Bound {
	return &Bound{
		Name: name, Traits: Traits{Recodes: true}, Params: []types.Type{from}, Result: to, Strict: true,
		NewKernel: func() Kernel { return kernel },
	}
}
