package variant

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// The low two bits of a value's first byte are its basic type. The other six are its header.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The headers of primitives.
const (
	headerNull = iota
	headerTrue
	headerFalse
	headerInt8
	headerInt16
	headerInt32
	headerInt64
	headerDouble
	headerDecimal4
	headerDecimal8
	headerDecimal16
	headerDate
	headerTimestampTZ
	headerTimestamp
	headerFloat
	headerBinary
	headerString
	headerTime
	headerTimestampTZNanos
	headerTimestampNanos
	headerUUID
)

// integers are the primitives that are one little-endian integer, by their header.
var integers = [...]struct {
	bytes int
	typ   types.Type
}{
	headerInt8: {1, types.BigInt}, headerInt16: {2, types.BigInt},
	headerInt32: {4, types.BigInt}, headerInt64: {8, types.BigInt},
	headerDate: {4, types.Date}, headerTime: {8, types.Time},
	headerTimestamp: {8, types.Timestamp}, headerTimestampTZ: {8, types.TimestampTZ},
	headerTimestampNanos: {8, types.TimestampNS}, headerTimestampTZNanos: {8, types.TimestampTZNS},
}

// unsigned reads a little-endian integer of up to eight bytes.
func unsigned(bytes string) (n uint64) {
	for i := len(bytes) - 1; i >= 0; i-- {
		n = n<<8 | uint64(bytes[i])
	}
	return n
}

func signed(bytes string) int64 {
	unused := 64 - 8*len(bytes)
	return int64(unsigned(bytes)<<unused) >> unused
}

// cut splits off n bytes. If there are fewer, it fails and gives nothing.
func (d *Decoder) cut(data string, n int) (first, rest string) {
	if n > len(data) {
		d.fail(errDamaged)
		return "", ""
	}
	return data[:n], data[n:]
}

// take is cut for bytes of a value, which may be read only once.
func (d *Decoder) take(data string, n int) (first, rest string) {
	if d.unread -= n; d.unread < 0 {
		d.fail(errDamaged)
	}
	return d.cut(data, n)
}

// table is integers of one width.
type table struct {
	bytes string
	width int
}

func (t table) at(i int) int { return int(unsigned(t.bytes[i*t.width:][:t.width])) }

// dictionary is the keys that a variant's metadata lists.
type dictionary struct {
	size    int
	offsets table
	text    string
}

func (d *Decoder) readKeys(metadata string) {
	header, rest := d.cut(metadata, 1)
	if version := unsigned(header) & 15; d.err == nil && version != 1 {
		d.fail(fmt.Errorf("a variant has version %d of the encoding, and only version 1 is known", version))
	}
	width := int(unsigned(header)>>6) + 1
	size, rest := d.cut(rest, width)
	d.keys = dictionary{size: int(unsigned(size)), offsets: table{width: width}}
	if d.keys.size > 0 {
		d.keys.offsets.bytes, d.keys.text = d.cut(rest, (d.keys.size+1)*width)
	}
}

func (d *Decoder) key(id int) string {
	if keys := &d.keys; id < keys.size {
		if start, end := keys.offsets.at(id), keys.offsets.at(id+1); start <= end && end <= len(keys.text) {
			return keys.text[start:end]
		}
	}
	d.fail(errDamaged)
	return ""
}

// container is an object or an array, which has no ids.
type container struct {
	size         int
	ids, offsets table
	values       string
}

func (d *Decoder) readContainer(value string) (c container) {
	first, rest := d.take(value, 1)
	header := int(unsigned(first) >> 2)
	c.offsets.width = header&3 + 1
	isLarge := header >> 2 & 1
	if unsigned(first)&3 == basicObject {
		c.ids.width, isLarge = header>>2&3+1, header>>4&1
	}
	size, rest := d.take(rest, 1+3*isLarge)
	c.size = int(unsigned(size))
	c.ids.bytes, rest = d.take(rest, c.size*c.ids.width)
	if c.offsets.bytes, c.values = d.take(rest, (c.size+1)*c.offsets.width); d.err != nil {
		return container{}
	}
	return c
}

// child is a container's bytes from one of its values on. They need not lie in order, and each tells its own end.
func (d *Decoder) child(c *container, i int) member {
	_, value := d.cut(c.values, c.offsets.at(i))
	if value == "" {
		d.fail(errDamaged)
	}
	return member{value: value, typed: nested.Null}
}

// pushMembers puts the members of a binary object on the stack.
func (d *Decoder) pushMembers(object string) {
	if object[0]&3 != basicObject {
		d.fail(errDamaged)
	}
	c := d.readContainer(object)
	for i := 0; i < c.size && d.err == nil; i++ {
		m := d.child(&c, i)
		m.key = d.key(c.ids.at(i))
		d.members = append(d.members, m)
	}
}

func (d *Decoder) writeBinary(value string, depth int) {
	switch value[0] & 3 {
	case basicObject:
		first := len(d.members)
		d.pushMembers(value)
		d.writeMembers(first, depth)
	case basicArray:
		c := d.readContainer(value)
		d.writeRaw("[")
		for i := 0; i < c.size && d.err == nil; i++ {
			if i > 0 {
				d.writeRaw(",")
			}
			d.write(d.child(&c, i), depth+1)
		}
		d.writeRaw("]")
	case basicShortString:
		text, _ := d.take(value, 1+int(value[0]>>2))
		d.writeScalar(types.TextValue(text[min(1, len(text)):]))
	default:
		_, data := d.take(value, 1)
		d.writeScalar(d.primitive(int(value[0]>>2), data))
	}
}

func (d *Decoder) primitive(header int, data string) types.Value {
	next := func(n int) (bytes string) {
		bytes, data = d.take(data, n)
		return bytes
	}
	switch header {
	case headerNull:
		return types.NullOf(types.Null)
	case headerTrue, headerFalse:
		return types.BoolValue(header == headerTrue)
	case headerDouble:
		return types.DoubleValue(math.Float64frombits(unsigned(next(8))))
	case headerFloat:
		return types.Value{Type: types.Real, F64: float64(math.Float32frombits(uint32(unsigned(next(4)))))}
	case headerString:
		return types.TextValue(next(int(unsigned(next(4)))))
	case headerBinary:
		return types.Value{Type: types.Blob, Str: next(int(unsigned(next(4))))}
	case headerDecimal4, headerDecimal8, headerDecimal16:
		return d.decimal(int(unsigned(next(1))), next(4<<(header-headerDecimal4)))
	case headerUUID:
		high, low := bits.ReverseBytes64(unsigned(next(8))), bits.ReverseBytes64(unsigned(next(8)))
		return types.Value{Type: types.UUID, I128: types.Int128{Hi: int64(high ^ 1<<63), Lo: low}}
	}
	if header >= len(integers) {
		d.fail(fmt.Errorf("a variant holds a value of the unknown type number %d", header))
		return types.Value{}
	}
	return types.Value{Type: integers[header].typ, I64: signed(next(integers[header].bytes))}
}

func (d *Decoder) decimal(scale int, bytes string) types.Value {
	if scale > types.MaxPrecision {
		d.fail(errDamaged)
	}
	v := types.Value{Type: types.Decimal(types.MaxPrecision, scale)}
	if len(bytes) > 8 {
		v.I128 = types.Int128{Lo: unsigned(bytes[:8]), Hi: signed(bytes[8:])}
	} else {
		v.I128 = types.Widen(signed(bytes))
	}
	return v
}
