package column

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/encoding"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/parquet/page"
)

// dictionary is a chunk's dictionary page, decoded.
type dictionary struct {
	// values has size values, and then the NULL.
	values   vector.Vector
	size     uint32
	identity *vector.Dictionary
	text     page.Arena
	// reserved is what the account has been charged for values.
	reserved int64
}

// seek passes over the values before first.
func (r *Reader) seek(first int64) error {
	if first >= r.position+int64(r.left) {
		r.position, r.left = r.position+int64(r.left), 0
		if err := r.openPage(first); err != nil {
			return err
		}
	}
	for r.position < first {
		n := int(min(first-r.position, vector.BatchRows))
		if err := r.skip(n); err != nil {
			return err
		}
		r.position, r.left = r.position+int64(n), r.left-n
	}
	return nil
}

// skip passes over n values of the open page, NULLs included.
func (r *Reader) skip(n int) error {
	n, err := r.skipLevels(n)
	switch {
	case err != nil || n == 0 || r.onlyLevels:
		return err
	case r.form == codedValues:
		return r.codes.Skip(n)
	case r.form == plainValues && r.leaf.width > 0:
		return r.pages.Skip(n * r.leaf.width)
	}
	// Values of unknown size go a few at a time, so that long ones need little memory.
	const step = 64
	r.items = vector.Resize(r.items, step)
	for ; n > 0; n -= step {
		if r.form == plainValues {
			err = r.readByteArrays(r.items[:min(n, step)])
		} else {
			r.text.Reset()
			_, err = r.plainer.Read(min(n, step), r.text.Take)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// openPage opens the data page that holds the value at a position. Those before it
// are not decompressed.
func (r *Reader) openPage(holding int64) error {
	for {
		// Only once a data page has been met is it certain that no dictionary is passed over.
		if r.locations != nil && r.position > 0 {
			if to := r.locations[format.PageOf(r.locations, holding)]; to.FirstRow > r.position {
				r.position = to.FirstRow
				r.pages.MoveTo(to.Start)
			}
		}
		header, err := r.pages.Next()
		if err != nil {
			return err
		}
		switch header.Kind {
		case format.DictionaryPage:
			if r.onlyLevels {
				continue
			}
			if err := r.readDictionary(header); err != nil {
				return err
			}
		case format.DataPage, format.DataPageV2:
			switch end := r.position + int64(header.Values); {
			case end > r.total:
				return errors.New("its pages hold more values than the footer gives")
			case r.locations != nil && end < r.total && r.locations[format.PageOf(r.locations, end)].FirstRow != end:
				return errors.New("its pages do not match its page index")
			case end > holding:
				r.left = header.Values
				return r.openData(header)
			default:
				r.position = end
			}
		}
	}
}

func (r *Reader) openData(header *format.PageHeader) error {
	if err := r.pages.Open(&r.levelBytes); err != nil {
		return err
	}
	if err := r.openLevels(header); err != nil || r.onlyLevels {
		return err
	}
	if header.Encoding == format.Plain && r.leaf.conversion != fromBool {
		r.form, r.meanBytes = plainValues, r.pages.Left()/header.Values+1
		return nil
	}
	if r.pages.Left() == 0 && r.leaf.conversion != fromBool {
		r.form = plainValues // All rows must be NULL, and so the encoding is moot.
		return nil
	}
	if header.Encoding.IsDictionary() {
		return r.openCodes()
	}
	data, err := r.pages.Peek(r.pages.Left())
	if err != nil {
		return err
	}
	err = r.plainer.Reset(header.Encoding, r.leaf.node.Physical, r.leaf.width, data)
	if r.form = otherValues; r.plainer.CanView() && r.leaf.conversion == fromBytes {
		r.form = viewedValues
	}
	return err
}

func (r *Reader) openCodes() error {
	data, err := r.pages.Peek(1)
	switch {
	case err != nil:
		return err
	case r.dictionary.identity == nil:
		return errors.New("a page refers to a dictionary that is missing")
	case data[0] > encoding.MaxWidth:
		return errors.New("a page's dictionary codes have no valid width")
	}
	r.pages.Advance(1)
	r.form = codedValues
	r.codes.Stream(r.pages, int(data[0]), r.dictionary.size)
	return nil
}

// openLevels sets the level decoders on a copy of the levels, as the page moves on under them.
func (r *Reader) openLevels(header *format.PageHeader) (err error) {
	node := r.leaf.node
	middle, end := header.RepetitionBytes, header.RepetitionBytes+header.DefinitionBytes
	if header.Kind == format.DataPage {
		if middle, err = r.copyLevels(0, node.Repetition, header.RepetitionEncoding); err != nil {
			return err
		}
		if end, err = r.copyLevels(middle, node.Definition, header.DefinitionEncoding); err != nil {
			return err
		}
	}
	r.repetitions.Reset(r.levelBytes.Bytes[:middle], bits.Len32(node.Repetition), node.Repetition+1)
	r.definitions.Reset(r.levelBytes.Bytes[middle:end], bits.Len32(node.Definition), node.Definition+1)
	return nil
}

// copyLevels moves one kind of levels from the page to a position in r.levelBytes, and gives their end.
func (r *Reader) copyLevels(at int, highest uint32, how format.Encoding) (end int, err error) {
	width := bits.Len32(highest)
	size := (r.left*width + 7) / 8
	switch {
	case highest == 0:
		return at, nil
	case how == format.RLE:
		head, err := r.pages.Peek(4)
		if err != nil {
			return 0, err
		}
		size = int(binary.LittleEndian.Uint32(head))
		r.pages.Advance(4)
	case how != format.BitPacked:
		return 0, fmt.Errorf("a page's levels have the unknown encoding number %d", how)
	}
	levels, err := r.pages.Peek(size)
	if err != nil {
		return 0, err
	}
	r.pages.Advance(size)
	if levels = levels[:size]; how == format.BitPacked {
		levels = encoding.RepackLevels(nil, levels, r.left, width)
	}
	if err := r.levelBytes.Reserve(at+len(levels), r.levelBytes.Bytes[:at]); err != nil {
		return 0, err
	}
	return at + copy(r.levelBytes.Bytes[at:], levels), nil
}

func (r *Reader) readDictionary(header *format.PageHeader) error {
	d, n := &r.dictionary, header.Values
	if d.identity != nil {
		return errors.New("it has two dictionaries")
	}
	if err := r.pages.Open(&r.levelBytes); err != nil {
		return err
	}
	data, err := r.pages.Peek(r.pages.Left())
	if err != nil {
		return err
	}
	d.text.Reset()
	if data, err = r.dictionaryBytes(data, n); err != nil {
		return err
	}
	if size := int64(n+1) * SlotBytes(r.leaf.Type); size > d.reserved {
		if err := r.account.Reserve(size - d.reserved); err != nil {
			return err
		}
		d.reserved = size
	}
	d.values.Reset(r.leaf.Type, n+1)
	err = r.convert(&d.values, 0, n, data)
	d.values.SetNull(n)
	d.size, d.identity = uint32(n), vector.NewDictionary(d.values.Str)
	return err
}

// dictionaryBytes checks that data can hold n plain values, and puts them where they outlast the page.
func (r *Reader) dictionaryBytes(data []byte, n int) ([]byte, error) {
	least := r.leaf.width
	if least == 0 {
		least = 4
	}
	switch {
	case r.leaf.conversion == fromBool && n <= 2:
		var plainer encoding.Plainer
		if err := plainer.Reset(format.Plain, format.Boolean, 1, data); err != nil {
			return nil, err
		}
		return plainer.Read(n, r.dictionary.text.Take)
	case n*least > len(data) || r.leaf.conversion == fromBool:
		return nil, page.ErrShort
	case r.leaf.conversion == fromBytes:
		kept, err := r.dictionary.text.Take(len(data))
		copy(kept, data)
		return kept, err
	}
	return data, nil
}

// SlotBytes is the most that one value takes in a vector, apart from its text.
func SlotBytes(t types.Type) int64 {
	if layout := t.Layout(); layout == types.LayoutString || layout == types.LayoutInt128 {
		return 16
	}
	return 8
}
