package format

// Encoding is a way to lay out a page's values.
type Encoding int32

// The encodings, with the numbers that files use.
const (
	Plain                Encoding = 0
	PlainDictionary      Encoding = 2
	RLE                  Encoding = 3
	BitPacked            Encoding = 4
	DeltaBinaryPacked    Encoding = 5
	DeltaLengthByteArray Encoding = 6
	DeltaByteArray       Encoding = 7
	RLEDictionary        Encoding = 8
	ByteStreamSplit      Encoding = 9
)

// IsDictionary reports whether a data page of this encoding holds codes.
func (e Encoding) IsDictionary() bool { return e == PlainDictionary || e == RLEDictionary }

// PageKind says what a page holds.
type PageKind int32

// The kinds of page, with the numbers that files use.
const (
	DataPage PageKind = iota
	IndexPage
	DictionaryPage
	DataPageV2
)

// PageHeader describes the page that follows it. No size in it is negative.
type PageHeader struct {
	Kind            PageKind
	Bytes, RawBytes int
	// Values counts NULLs too.
	Values   int
	Encoding Encoding

	Checksum    uint32
	HasChecksum bool

	// In a DataPage the levels are compressed with the values.
	DefinitionEncoding, RepetitionEncoding Encoding
	// In a DataPageV2 they come first, and are never compressed.
	DefinitionBytes, RepetitionBytes int
	Stored                           bool
}

// ParsePageHeader parses the header at the start of data, and gives its length.
func ParsePageHeader(data []byte) (PageHeader, int, error) {
	t := &thrift{data: data}
	var h PageHeader
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			h.Kind = PageKind(t.int32(f))
		case 2:
			h.RawBytes = t.size(f)
		case 3:
			h.Bytes = t.size(f)
		case 4:
			h.Checksum, h.HasChecksum = uint32(t.int(f)), true
		case 5, 7:
			if t.is(f, wireStruct) {
				t.pageDetails(&h)
			}
		case 8:
			if t.is(f, wireStruct) {
				t.pageDetailsV2(&h)
			}
		default:
			t.skip(f)
		}
	}
	return h, t.at, t.err
}

func (t *thrift) size(f field) int {
	n := t.int32(f)
	if n < 0 {
		t.fail(errMalformed)
	}
	return int(n)
}

// pageDetails reads the header of a data page or of a dictionary page, which begin alike.
func (t *thrift) pageDetails(h *PageHeader) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			h.Values = t.size(f)
		case 2:
			h.Encoding = Encoding(t.int32(f))
		case 3:
			h.DefinitionEncoding = Encoding(t.int32(f))
		case 4:
			h.RepetitionEncoding = Encoding(t.int32(f))
		default:
			t.skip(f)
		}
	}
}

func (t *thrift) pageDetailsV2(h *PageHeader) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			h.Values = t.size(f)
		case 4:
			h.Encoding = Encoding(t.int32(f))
		case 5:
			h.DefinitionBytes = t.size(f)
		case 6:
			h.RepetitionBytes = t.size(f)
		case 7:
			h.Stored = !t.bool(f)
		default:
			t.skip(f)
		}
	}
}
