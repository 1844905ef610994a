package format

// This file reads what a footer says beyond the needs of a scan, for people who want to see it.

import "strconv"

// EncodingSet has a bit for each Encoding.
type EncodingSet uint16

var (
	encodingNames = []string{
		"PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT",
	}
	codecNames    = []string{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}
	physicalNames = []string{
		"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY",
	}
)

// nameOf gives the name that the format has for a number, or else the number.
func nameOf[N ~int32](names []string, number N) string {
	if number < 0 || int(number) >= len(names) {
		return strconv.Itoa(int(number))
	}
	return names[number]
}

func (e Encoding) String() string { return nameOf(encodingNames, e) }
func (c Codec) String() string    { return nameOf(codecNames, c) }
func (p Physical) String() string { return nameOf(physicalNames, p) }

// Names lists the encodings in the order of their numbers.
func (s EncodingSet) Names() (names []string) {
	for e := Encoding(0); s>>e != 0; e++ {
		if s>>e&1 != 0 {
			names = append(names, e.String())
		}
	}
	return names
}

// HasDictionary reports whether some pages hold dictionary codes.
func (s EncodingSet) HasDictionary() bool { return s&(1<<PlainDictionary|1<<RLEDictionary) != 0 }

// GroupDetails is a row group as its writer described it. Here and in ChunkDetails, nil is what the writer left out.
type GroupDetails struct {
	Rows, RawBytes, Bytes *int64
	Chunks                []ChunkDetails
}

// ChunkDetails is a chunk as its writer described it.
type ChunkDetails struct {
	Path, Encodings                                       []string
	Codec                                                 *Codec
	Values, Bytes, RawBytes, Nulls, Distinct              *int64
	FileOffset, DataOffset, IndexOffset, DictionaryOffset *int64
	BloomOffset, BloomBytes                               *int64
	// OldMin and OldMax are the deprecated bounds.
	OldMin, OldMax, Min, Max []byte
	MinIsExact, MaxIsExact   *bool
	// Pairs are keys and values.
	Pairs [][2][]byte
}

// ParseDetails parses a FileMetaData structure. The result points into data.
func ParseDetails(data []byte) (groups []GroupDetails, _ error) {
	t := &thrift{data: data}
	for f := (field{}); t.next(&f); {
		if f.id == 4 {
			t.structs(f, func(int) { groups = append(groups, t.groupDetails()) })
		} else {
			t.skip(f)
		}
	}
	return groups, t.err
}

func (t *thrift) groupDetails() (g GroupDetails) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			t.structs(f, func(int) { g.Chunks = append(g.Chunks, t.chunkDetails()) })
		case 2:
			g.RawBytes = new(t.int(f))
		case 3:
			g.Rows = new(t.int(f))
		case 6:
			g.Bytes = new(t.int(f))
		default:
			t.skip(f)
		}
	}
	return g
}

func (t *thrift) chunkDetails() (c ChunkDetails) {
	for f := (field{}); t.next(&f); {
		switch {
		case f.id == 2:
			c.FileOffset = new(t.int(f))
		case f.id == 3 && f.wire == wireStruct:
			t.columnDetails(&c)
		default:
			t.skip(f)
		}
	}
	return c
}

func (t *thrift) columnDetails(c *ChunkDetails) {
	numbers := [...]**int64{
		5: &c.Values, 6: &c.RawBytes, 7: &c.Bytes, 9: &c.DataOffset, 10: &c.IndexOffset, 11: &c.DictionaryOffset,
		14: &c.BloomOffset, 15: &c.BloomBytes,
	}
	for f := (field{}); t.next(&f); {
		switch {
		case f.id == 2:
			for n, element := t.list(f); n > 0 && t.err == nil; n-- {
				c.Encodings = append(c.Encodings, Encoding(t.int32(element)).String())
			}
		case f.id == 3:
			for n, element := t.list(f); n > 0 && t.err == nil; n-- {
				c.Path = append(c.Path, string(t.binary(element)))
			}
		case f.id == 4:
			c.Codec = new(Codec(t.int32(f)))
		case f.id == 8:
			t.structs(f, func(int) {
				key, value := t.keyValue()
				c.Pairs = append(c.Pairs, [2][]byte{key, value})
			})
		case f.id == 12 && f.wire == wireStruct:
			t.statisticsDetails(c)
		case f.id >= 0 && f.id < len(numbers) && numbers[f.id] != nil:
			*numbers[f.id] = new(t.int(f))
		default:
			t.skip(f)
		}
	}
}

func (t *thrift) statisticsDetails(c *ChunkDetails) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			c.OldMax = t.binary(f)
		case 2:
			c.OldMin = t.binary(f)
		case 3:
			c.Nulls = new(t.int(f))
		case 4:
			c.Distinct = new(t.int(f))
		case 5:
			c.Max = t.binary(f)
		case 6:
			c.Min = t.binary(f)
		case 7:
			c.MaxIsExact = new(t.bool(f))
		case 8:
			c.MinIsExact = new(t.bool(f))
		default:
			t.skip(f)
		}
	}
}
