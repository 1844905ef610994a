package assembly

import (
	"unsafe"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/sources/internal/parquet/column"
	"github.com/daftui/daftui/sources/internal/parquet/page"
	"github.com/daftui/daftui/sources/internal/parquet/variant"
)

// node is a plan with the buffers to run it.
type node struct {
	*Plan
	reader   *Reader
	children []*node
	guide    *column.Stripe
	convert  Converter

	// Entries has the guide's entry for each slot that was asked for. It and offsets may be another's.
	entries, offsets []int32
	// Wanted has the slots to ask of a child.
	wanted, starts, located, ownOffsets []int32
	fields                              []*vector.Vector
	appenders                           []vector.ItemAppender
	out                                 vector.Vector
	buffer                              page.Buffer
	held                                column.Held

	keys keyMatcher

	// For a variant: one row of typed_value, and where the JSON of each row ends.
	decoder *variant.Decoder
	item    []byte
	ends    []int
}

func (r *Reader) newNode(plan *Plan) (n *node, err error) {
	n = &node{Plan: plan, reader: r, guide: r.stripe(plan.guide())}
	n.buffer.Account, n.held.Account = r.account, r.account
	r.nodes = append(r.nodes, n)
	for _, child := range plan.Children {
		made, err := r.newNode(child)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, made)
	}
	if plan.Op == Leaf {
		n.guide.ReadValues(plan.Leaf)
	}
	if plan.Op == Convert {
		n.convert, err = plan.NewConverter(r.account)
	}
	return n, err
}

// read gives a value for each of the slots, which ascend, apart from any that are none.
// The vector is lent until the next call.
func (n *node) read(slots []int32) (*vector.Vector, error) {
	if err := n.prepare(len(slots)); err != nil {
		return nil, err
	}
	switch n.Op {
	case Null:
		n.out.Fill(types.NullOf(n.Type), len(slots))
	case Leaf:
		return n.readLeaf(slots), nil
	case Convert:
		values, err := n.children[0].read(slots)
		if err != nil || len(slots) == 0 {
			n.out.Reset(n.Type, 0)
			return &n.out, err
		}
		return n.convert(values)
	case Struct:
		return &n.out, n.readStruct(slots)
	case List:
		return &n.out, n.readList(slots)
	case Index:
		return n.readIndex(slots)
	case Lookup:
		return n.readLookup(slots)
	case Variant:
		return &n.out, n.readVariant(slots)
	case Length:
		n.readLength(slots)
	case Present:
		n.out.Fill(types.BoolValue(true), len(slots))
		n.markNulls(slots)
		n.out.ZeroNulls()
	}
	return &n.out, nil
}

// prepare loads the guide, and charges the account for the node's slices.
func (n *node) prepare(slots int) error {
	const entryBytes, slotBytes = 12, 8
	entries := 0
	if n.guide != nil {
		if err := n.guide.Load(n.reader.first, n.reader.rows); err != nil {
			return err
		}
		entries = len(n.guide.Repetition)
	}
	return n.held.AtLeast(int64(entries)*entryBytes + int64(slots)*(slotBytes+column.SlotBytes(n.Type)))
}

func (n *node) readLeaf(slots []int32) *vector.Vector {
	values, anyNone := *n.guide.Values, hasNone(slots)
	if len(slots) == values.Rows && !anyNone { // As slots ascend, these are all entries in order.
		return values.Pick(nil, &n.out)
	}
	if n.out.Reset(n.Type, len(slots)); len(slots) == 0 {
		return &n.out
	}
	n.locate(slots)
	rows, hasNulls := n.entries, values.Valid != nil || anyNone
	if anyNone { // The first entry stands in for none, and is then made NULL.
		n.wanted = vector.Resize(n.wanted, len(slots))
		rows = n.wanted
		for i, entry := range n.entries {
			rows[i] = entry &^ (entry >> 31)
		}
	}
	values.Valid = nil // The levels say the same.
	if values.CopyTo(&n.out, 0, rows); hasNulls {
		n.markEntries()
	}
	if anyNone {
		n.out.ZeroNulls()
	}
	if anyNone && n.out.Dict != nil {
		nullCode := uint32(len(n.out.Dict.Values) - 1)
		for i, entry := range n.entries {
			n.out.Codes[i] = min(n.out.Codes[i]|uint32(entry>>31), nullCode)
		}
	}
	return &n.out
}

// readFields reads all children into n.fields, and readies n.out with its NULLs.
func (n *node) readFields(slots []int32) error {
	n.fields = n.fields[:0]
	for _, child := range n.children {
		if err := n.checkChild(child); err != nil {
			return err
		}
		field, err := child.read(slots)
		if err != nil {
			return err
		}
		n.fields = append(n.fields, field)
	}
	n.out.Reset(n.Type, len(slots))
	n.markNulls(slots)
	return nil
}

// checkChild makes sure that a child's leaves have the slots that the node will ask for.
func (n *node) checkChild(child *node) error {
	if child.guide == nil {
		return nil
	}
	if err := child.guide.Load(n.reader.first, n.reader.rows); err != nil {
		return err
	}
	if n.Op == Lookup {
		return checkAgreement(n.guide, child.guide, n.Shape.Children[0])
	}
	return checkAgreement(n.guide, child.guide, n.Shape)
}

func (n *node) readStruct(slots []int32) error {
	if err := n.readFields(slots); err != nil {
		return err
	}
	encoded, err := n.room(n.fields...)
	if err != nil {
		return err
	}
	n.appenders = n.appenders[:0]
	for _, field := range n.fields {
		n.appenders = append(n.appenders, field.ItemAppender())
	}
	for row := range slots {
		start := len(encoded)
		if !n.out.IsNull(row) {
			for i, add := range n.appenders {
				encoded = add(encoded, n.fields[i], row, row+1)
			}
		}
		n.out.Str[row] = textFrom(encoded, start)
	}
	return nil
}

func (n *node) readList(slots []int32) error {
	n.findElements()
	n.listElements(slots)
	elements, err := n.children[0].read(n.wanted)
	if err != nil {
		return err
	}
	encoded, err := n.room(elements)
	if err != nil {
		return err
	}
	n.out.Reset(n.Type, len(slots))
	add, first := elements.ItemAppender(), 0
	for row, slot := range slots {
		start, end := len(encoded), first+int(n.offsets[slot+2]-n.offsets[slot+1])
		encoded, first = add(encoded, elements, first, end), end
		n.out.Str[row] = textFrom(encoded, start)
	}
	n.markNulls(slots)
	return nil
}

// readSpans is readList without the encoding: n.out has the span of each list in the elements that it gives.
func (n *node) readSpans(slots []int32) (elements *vector.Vector, err error) {
	if err := n.prepare(len(slots)); err != nil {
		return nil, err
	}
	n.findElements()
	n.listElements(slots)
	n.out.Reset(types.BigInt, len(slots))
	spans, offsets, first := n.out.I64, n.offsets, int32(0)
	for row, slot := range slots {
		count := offsets[slot+2] - offsets[slot+1]
		spans[row], first = vector.Span(first, count), first+count
	}
	return n.children[0].read(n.wanted)
}

// room gives an empty buffer that holds all values of the vectors as items.
func (n *node) room(vectors ...*vector.Vector) ([]byte, error) {
	const longestNumber, longestWide, marks = 9, 25, 2
	size := longestNumber // Appending a short integer touches as many bytes as a long one.
	for _, v := range vectors {
		switch {
		case v.Type == types.Blob:
			size += 2*textBytes(v) + marks*v.Len() // Each zero byte takes two.
		case v.Layout == types.LayoutString:
			size += textBytes(v) + marks*v.Len()
		case v.Layout == types.LayoutInt128:
			size += longestWide * v.Len()
		default:
			size += longestNumber * v.Len()
		}
	}
	err := n.buffer.Reserve(size, nil)
	return n.buffer.Bytes[:0], err
}

func textBytes(v *vector.Vector) (bytes int) {
	if v.Layout == types.LayoutString {
		for _, text := range v.Str {
			bytes += len(text)
		}
	}
	return bytes
}

// textFrom views the end of a buffer.
func textFrom(buffer []byte, start int) string {
	return unsafe.String(unsafe.SliceData(buffer[start:]), len(buffer)-start)
}

func (n *node) readLength(slots []int32) {
	n.findElements()
	n.out.Reset(n.Type, len(slots))
	for i, slot := range slots {
		n.out.I64[i] = int64(n.offsets[slot+2] - n.offsets[slot+1])
	}
	n.markNulls(slots)
}

func (n *node) readIndex(slots []int32) (*vector.Vector, error) {
	n.findElements()
	n.wanted = vector.Resize(n.wanted, len(slots))
	index := n.Argument.I64
	for i, slot := range slots {
		first, end := int64(n.offsets[slot+1]), int64(n.offsets[slot+2])
		place := index - 1
		if index < 0 {
			place = end - first + index
		}
		isOutside := types.BoolToInt(uint64(place) >= uint64(end-first))
		n.wanted[i] = int32(first+place) | int32(-isOutside)
	}
	return n.children[0].read(n.wanted)
}
