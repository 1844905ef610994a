package engine

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/stages/record"
)

// Digests are kept in users' records and compared with later ones, so nothing
// here may change what a given result hashes to.
const (
	nullHash = 0x6e756c6c6e756c6c
	// A float above hugeFloat is hashed by its leading bits, so that sums stay finite.
	hugeFloat = 1e280
)

// digester sums the hashes of rows, which makes their order irrelevant. A
// number hashes by its value, whatever its width or scale.
type digester struct {
	sum    uint64
	floats []record.FloatDigest
	rows   []uint64
	// count is the rows so far.
	count   uint64
	columns []sequence
}

func newDigester(schema *arrow.Schema) *digester {
	d := &digester{columns: make([]sequence, schema.NumFields())}
	for _, field := range schema.Fields() {
		d.floats = append(d.floats, make([]record.FloatDigest, countFloats(field.Type))...)
	}
	return d
}

func (d *digester) digest() *record.Digest {
	sums := record.Digest{Hash: fmt.Sprintf("%016x", d.sum), Floats: d.floats}
	return sums.Sealed()
}

func (d *digester) add(batch arrow.Record) {
	d.rows = slices.Grow(d.rows[:0], int(batch.NumRows()))[:batch.NumRows()]
	clear(d.rows)
	for c, column := range batch.Columns() {
		hash, s := hasher(column), &d.columns[c]
		for i, row := range d.rows {
			value := hash(i)
			d.rows[i], s.hash = mix(row, value), mix(s.hash, value)
		}
		s.addFloats(column, d.count)
	}
	d.count += uint64(len(d.rows))
	for _, row := range d.rows {
		d.sum += row
	}
	totals := d.floats
	for _, column := range batch.Columns() {
		if n := countFloats(column.DataType()); n > 0 {
			add := floatAdder(column, totals[:n])
			for i, row := range d.rows {
				add(i, row)
			}
			totals = totals[n:]
		}
	}
}

// countFloats is the number of a type's leaves that are floats. Each has a weighted sum of its own.
func countFloats(kind arrow.DataType) (n int) {
	if arrow.IsFloating(kind.ID()) {
		return 1
	}
	if nested, is := kind.(arrow.NestedType); is && kind.ID() != arrow.SPARSE_UNION {
		for _, field := range nested.Fields() {
			n += countFloats(field.Type)
		}
	}
	return n
}

// floatAdder gives a function that adds the floats in a value to their totals, with a weight made from a hash.
// An element's position goes into its weight, so the order of a list counts.
func floatAdder(column arrow.Array, totals []record.FloatDigest) func(i int, hash uint64) {
	var add func(i int, hash uint64)
	switch column := column.(type) {
	case *array.Float64:
		add = func(i int, hash uint64) { addWeighted(&totals[0], column.Value(i), hash) }
	case *array.Float32:
		add = func(i int, hash uint64) { addWeighted(&totals[0], float64(column.Value(i)), hash) }
	case array.ListLike:
		addElement := floatAdder(column.ListValues(), totals)
		add = func(i int, hash uint64) {
			start, end := column.ValueOffsets(i)
			for at := start; at < end; at++ {
				addElement(int(at), mix(hash, uint64(at-start)))
			}
		}
	case *array.Struct:
		var fields []func(int, uint64)
		for f := range column.NumField() {
			if n := countFloats(column.Field(f).DataType()); n > 0 {
				fields, totals = append(fields, floatAdder(column.Field(f), totals[:n])), totals[n:]
			}
		}
		add = func(i int, hash uint64) {
			for _, addField := range fields {
				addField(i, hash)
			}
		}
	}
	if column.NullN() == 0 {
		return add
	}
	return func(i int, hash uint64) {
		if column.IsValid(i) {
			add(i, hash)
		}
	}
}

func addWeighted(total *record.FloatDigest, value float64, hash uint64) {
	if math.Abs(value) <= hugeFloat {
		weighted := float64(value * (0.5 + float64(hash>>11)/(1<<53)))
		total.Sum += weighted
		total.Magnitude += math.Abs(weighted)
	}
}

// mix is one round of SplitMix64 over a state and a value.
func mix(state, value uint64) uint64 {
	x := bits.RotateLeft64(state, 23) + value + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// hasher is valueHasher for a column that may have NULLs.
func hasher(column arrow.Array) func(i int) uint64 {
	hash := valueHasher(column)
	if column.NullN() == 0 {
		return hash
	}
	return func(i int) uint64 {
		if column.IsNull(i) {
			return nullHash
		}
		return hash(i)
	}
}

func listHasher(column array.ListLike) func(i int) uint64 {
	element := hasher(column.ListValues())
	return func(i int) uint64 {
		start, end := column.ValueOffsets(i)
		hash := mix(0, uint64(end-start))
		for at := start; at < end; at++ {
			hash = mix(hash, element(int(at)))
		}
		return hash
	}
}

// structHasher leaves out the names of fields, as the names of columns are left out.
func structHasher(column *array.Struct) func(i int) uint64 {
	fields := make([]func(int) uint64, column.NumField())
	for f := range fields {
		fields[f] = hasher(column.Field(f))
	}
	return func(i int) (hash uint64) {
		for _, field := range fields {
			hash = mix(hash, field(i))
		}
		return hash
	}
}

func valueHasher(column arrow.Array) func(i int) uint64 {
	switch column := column.(type) {
	case array.ListLike:
		return listHasher(column)
	case *array.Struct:
		return structHasher(column)
	case *array.FixedSizeBinary: // A UUID hashes as its text does.
		var text []byte
		return func(i int) uint64 {
			text = types.AppendUUID(text[:0], column.Value(i))
			return xxh3.Hash(text)
		}
	case *array.Int8:
		return integerHasher(column.Int8Values())
	case *array.Int16:
		return integerHasher(column.Int16Values())
	case *array.Int32:
		return integerHasher(column.Int32Values())
	case *array.Int64:
		return integerHasher(column.Int64Values())
	case *array.Date32:
		return integerHasher(column.Date32Values())
	case *array.Time64:
		return integerHasher(column.Time64Values())
	case *array.Timestamp:
		if column.DataType().(*arrow.TimestampType).Unit == arrow.Nanosecond { // As microseconds with three places.
			return func(i int) uint64 { return hashDecimal(decimal128.FromI64(int64(column.Value(i))), 3) }
		}
		return integerHasher(column.TimestampValues())
	case *array.Decimal128:
		scale := column.DataType().(*arrow.Decimal128Type).Scale
		return func(i int) uint64 { return hashDecimal(column.Value(i), scale) }
	case *array.Float32:
		return func(i int) uint64 { return hashFloat(float64(column.Value(i))) }
	case *array.Float64:
		return func(i int) uint64 { return hashFloat(column.Value(i)) }
	case *array.SparseUnion:
		return unionHasher(column)
	case *array.String:
		return func(i int) uint64 { return xxh3.HashString(column.Value(i)) }
	case *array.Binary:
		return func(i int) uint64 { return xxh3.Hash(column.Value(i)) }
	}
	return func(i int) uint64 { return xxh3.HashString(column.ValueStr(i)) }
}

// unionHasher hashes each value of a column of mixed types as a column of its own type would, but for a real. That is
// hashed to nine digits, since it has no weighted sum.
func unionHasher(column *array.SparseUnion) func(int) uint64 {
	hashers := make([]func(int) uint64, column.NumFields())
	for member := range hashers {
		hashers[member] = valueHasher(column.Field(member))
		if reals, isReal := column.Field(member).(*array.Float64); isReal {
			hashers[member] = func(i int) uint64 {
				return xxh3.HashString(strconv.FormatFloat(reals.Value(i), 'e', 8, 64))
			}
		}
	}
	return func(i int) uint64 {
		if member := column.ChildID(i); column.Field(member).IsValid(i) {
			return hashers[member](i)
		}
		return nullHash
	}
}

func integerHasher[T ~int8 | ~int16 | ~int32 | ~int64](values []T) func(int) uint64 {
	return func(i int) uint64 { return hashDecimal(decimal128.FromI64(int64(values[i])), 0) }
}

// hashDecimal drops trailing zeros first, so that 1.50, 1.5 and 15e-1 hash alike.
func hashDecimal(value decimal128.Num, scale int32) uint64 {
	magnitude := value.Abs()
	high, low := uint64(magnitude.HighBits()), magnitude.LowBits()
	for ; scale > 0; scale-- {
		quotient, remainder := low/10, low%10
		if high != 0 {
			quotient, remainder = bits.Div64(high%10, low, 10)
		}
		if remainder != 0 {
			break
		}
		high, low = high/10, quotient
	}
	return mix(mix(uint64(scale)<<2|uint64(value.Sign()+1), high), low)
}

// hashFloat covers only what the weighted sums leave out.
func hashFloat(value float64) uint64 {
	switch {
	case math.IsNaN(value):
		return 1
	case math.Abs(value) > hugeFloat:
		return math.Float64bits(value) >> 32
	}
	return 0
}
