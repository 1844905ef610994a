package format

// Parquet has no type for durations. Arrow's writers, such as pandas and Polars, store them as bare integers, and name
// their unit only in the Arrow schema that they put into the footer. That schema is a flatbuffer with one childless
// field for each of the file's leaves. It is walked here, because Arrow's own reader trusts the counts in it.

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
)

// durationUnits gives the Unit of each leaf as a byte, which is 0 unless the leaf is a duration.
// It gives "" for a schema that has no durations, or cannot be read.
func durationUnits(encoded []byte) string {
	const continuation, header, fields = "\xff\xff\xff\xff", 2, 1
	message, err := base64.StdEncoding.AppendDecode(nil, encoded)
	// The message comes after its length, which since Arrow 0.15 comes after a marker.
	text := strings.TrimPrefix(string(message), continuation)
	if err != nil || len(text) < 4 {
		return ""
	}
	b := flatbuffer{data: message[len(message)-len(text)+4:], fieldsLeft: len(text) / 4}
	schema := b.follow(b.member(b.target(0), header))
	if b.walk(b.follow(b.member(schema, fields)), 0); b.broken || !b.hasDurations {
		return ""
	}
	return string(b.units)
}

type flatbuffer struct {
	data []byte
	// fieldsLeft bounds the walk, as offsets can lead to one field many times.
	fieldsLeft           int
	broken, hasDurations bool
	units                []byte
}

func (b *flatbuffer) number(at, size int) int {
	var bytes [4]byte
	if at < 0 || at+size > len(b.data) {
		b.broken = true
		return 0
	}
	copy(bytes[:], b.data[at:at+size])
	return int(int32(binary.LittleEndian.Uint32(bytes[:])))
}

// member gives the place of a table's member, or 0 if it is left out.
func (b *flatbuffer) member(table, index int) int {
	layout := table - b.number(table, 4)
	if entry := 4 + 2*index; entry < b.number(layout, 2) && b.number(layout+entry, 2) != 0 {
		return table + b.number(layout+entry, 2)
	}
	return 0
}

func (b *flatbuffer) target(offset int) int { return offset + b.number(offset, 4) }

// follow gives the table or vector to which a member points, or 0 if the member is left out.
func (b *flatbuffer) follow(member int) int {
	if member == 0 {
		return 0
	}
	return b.target(member)
}

// walk visits a vector of fields, and gives its length.
func (b *flatbuffer) walk(fields, depth int) (length int) {
	const children = 5
	if fields == 0 {
		return 0
	}
	length = b.number(fields, 4)
	b.fieldsLeft -= length
	b.broken = b.broken || length < 0 || b.fieldsLeft < 0 || depth > maxNesting
	for i := 0; i < length && !b.broken; i++ {
		if field := b.target(fields + 4 + 4*i); b.walk(b.follow(b.member(field, children)), depth+1) == 0 {
			unit := b.unit(field)
			b.units, b.hasDurations = append(b.units, byte(unit)), b.hasDurations || unit != 0
		}
	}
	return length
}

func (b *flatbuffer) unit(field int) Unit {
	const typeKind, typeDetails, duration = 2, 3, 18
	if kind := b.member(field, typeKind); kind == 0 || b.number(kind, 1) != duration {
		return 0
	}
	unit := b.member(b.follow(b.member(field, typeDetails)), 0)
	if unit == 0 {
		return Millis
	}
	return [...]Unit{Seconds, Millis, Micros, Nanos}[b.number(unit, 2)&3]
}
