package format

import (
	"errors"
	"fmt"
	"slices"
)

// Codec is a way to compress pages.
type Codec int32

// The codecs, with the numbers that files use.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

// Footer is a file's metadata.
type Footer struct {
	RowGroups []RowGroup
	Rows      int64
	CreatedBy string
	Calendar  Calendar
}

// RowGroup is a run of rows, with a chunk for each leaf of the schema.
type RowGroup struct {
	// First is how many rows of the file come before it.
	First, Rows int64
	Chunks      []Chunk
	// SortedBy is the leaf by which the rows ascend, or -1.
	SortedBy int
}

// Chunk is the pages of one column in one row group.
type Chunk struct {
	// Start and Bytes place the chunk in the file. RawBytes is its size before compression.
	Start, Bytes, RawBytes int64
	// DictionaryBytes is the compressed size of the dictionary page, if the footer tells.
	DictionaryBytes int64
	// Values counts NULLs too. Nulls and Distinct are -1 when not known.
	Values, Nulls, Distinct int64
	// Min and Max are plainly encoded, without a length, or nil.
	Min, Max []byte
	// Bloom is the chunk's Bloom filter. The other two make up its page index.
	Bloom, ColumnIndex, OffsetIndex Span
	Codec                           Codec
	// Encodings are those of all its pages, and of their levels.
	Encodings EncodingSet
	// SignedBounds says that Min and Max come from the old fields, which writers
	// filled by signed comparison whatever the type.
	SignedBounds bool
	// Encrypted and External chunks cannot be read.
	Encrypted, External bool
}

// ParseFooter parses a FileMetaData structure. The footer does not point into data. The
// schema does: it is for ParseSchema, whose result files with equal bytes there can share.
func ParseFooter(data []byte) (footer *Footer, schema []byte, err error) {
	t, footer := &thrift{data: data}, &Footer{}
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 2:
			start := t.at
			if t.is(f, wireList) {
				t.skip(f)
				schema = data[start:t.at]
			}
		case 4:
			t.structs(f, func(int) { footer.RowGroups = append(footer.RowGroups, t.rowGroup()) })
		case 3:
			footer.Rows = t.int(f)
		case 5:
			footer.Calendar = t.calendar(f)
		case 6:
			footer.CreatedBy = string(t.binary(f))
		default:
			t.skip(f)
		}
	}
	if t.err != nil {
		return nil, nil, t.err
	}
	if schema == nil {
		return nil, nil, errors.New("its footer has no schema")
	}
	return footer, schema, footer.countRows()
}

// maxRows keeps sums of row counts over millions of files from overflowing.
const maxRows = 1 << 40

// countRows checks the total against the row groups. Some old writers left it zero.
func (f *Footer) countRows() error {
	var rows int64
	for i, group := range f.RowGroups {
		if group.Rows < 0 || group.Rows > maxRows-rows {
			return fmt.Errorf("a row group claims %d rows", group.Rows)
		}
		f.RowGroups[i].First, rows = rows, rows+group.Rows
	}
	if f.Rows != 0 && f.Rows != rows {
		return fmt.Errorf("its footer claims %d rows, and its row groups %d", f.Rows, rows)
	}
	f.Rows = rows
	return nil
}

func (t *thrift) rowGroup() RowGroup {
	group := RowGroup{SortedBy: -1}
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			t.structs(f, func(left int) {
				const mostAhead = 1024 // The count may be damaged.
				if len(group.Chunks) == cap(group.Chunks) {
					group.Chunks = slices.Grow(group.Chunks, min(left, mostAhead))
				}
				group.Chunks = append(group.Chunks, Chunk{Nulls: -1, Distinct: -1})
				t.chunk(&group.Chunks[len(group.Chunks)-1])
			})
		case 3:
			group.Rows = t.int(f)
		case 4:
			first := true
			t.structs(f, func(int) {
				if leaf := t.ascendingLeaf(); first {
					group.SortedBy, first = leaf, false
				}
			})
		default:
			t.skip(f)
		}
	}
	group.copyBounds()
	return group
}

// copyBounds lets go of the footer's bytes, most of which no scan needs.
func (g *RowGroup) copyBounds() {
	size := 0
	for i := range g.Chunks {
		size += len(g.Chunks[i].Min) + len(g.Chunks[i].Max)
	}
	space := make([]byte, 0, size)
	for i := range g.Chunks {
		for _, bound := range [...]*[]byte{&g.Chunks[i].Min, &g.Chunks[i].Max} {
			if *bound != nil {
				space = append(space, *bound...)
				*bound = space[len(space)-len(*bound):]
			}
		}
	}
}

func (t *thrift) ascendingLeaf() int {
	leaf, descending := -1, false
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			leaf = int(t.int32(f))
		case 2:
			descending = t.bool(f)
		default:
			t.skip(f)
		}
	}
	if descending {
		return -1
	}
	return leaf
}

func (t *thrift) chunk(c *Chunk) {
	described := false
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			c.External = len(t.binary(f)) > 0
		case 3:
			if described = t.is(f, wireStruct); described {
				t.chunkMetadata(c)
			}
		case 4:
			c.OffsetIndex.Start = t.int(f)
		case 5:
			c.OffsetIndex.Bytes = t.int(f)
		case 6:
			c.ColumnIndex.Start = t.int(f)
		case 7:
			c.ColumnIndex.Bytes = t.int(f)
		case 8, 9:
			c.Encrypted = true
			t.skip(f)
		default:
			t.skip(f)
		}
	}
	if !described && !c.Encrypted {
		t.fail(errMalformed)
	}
}

func (t *thrift) chunkMetadata(c *Chunk) {
	var dictionary int64
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 2:
			n, element := t.list(f)
			for ; n > 0 && t.err == nil; n-- {
				c.Encodings |= 1 << uint32(t.int32(element))
			}
		case 4:
			c.Codec = Codec(t.int32(f))
		case 5:
			c.Values = t.int(f)
		case 6:
			c.RawBytes = t.int(f)
		case 7:
			c.Bytes = t.int(f)
		case 9:
			c.Start = t.int(f)
		case 11:
			dictionary = t.int(f)
		case 12:
			if t.is(f, wireStruct) {
				t.statistics(c)
			}
		case 14:
			c.Bloom.Start = t.int(f)
		case 15:
			c.Bloom.Bytes = t.int(f)
		default:
			t.skip(f)
		}
	}
	// Writers put zero for either offset when there is no such page.
	switch {
	case dictionary > 0 && c.Start == 0:
		c.Start = dictionary
	case dictionary > 0 && dictionary < c.Start:
		c.Start, c.DictionaryBytes = dictionary, c.Start-dictionary
	}
}

func (t *thrift) statistics(c *Chunk) {
	var oldMin, oldMax []byte
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			oldMax = t.binary(f)
		case 2:
			oldMin = t.binary(f)
		case 3:
			c.Nulls = t.int(f)
		case 4:
			c.Distinct = t.int(f)
		case 5:
			c.Max = t.binary(f)
		case 6:
			c.Min = t.binary(f)
		default:
			t.skip(f)
		}
	}
	if c.Min == nil || c.Max == nil {
		c.Min, c.Max, c.SignedBounds = oldMin, oldMax, true
	}
}
