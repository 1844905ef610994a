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
}

func newDigester(schema *arrow.Schema) *digester {
	d := &digester{}
	for _, field := range schema.Fields() {
		if id := field.Type.ID(); id == arrow.FLOAT32 || id == arrow.FLOAT64 {
			d.floats = append(d.floats, record.FloatDigest{})
		}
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
	for _, column := range batch.Columns() {
		hash, nullable := valueHasher(column), column.NullN() > 0
		for i, row := range d.rows {
			if nullable && column.IsNull(i) {
				d.rows[i] = mix(row, nullHash)
			} else {
				d.rows[i] = mix(row, hash(i))
			}
		}
	}
	for _, row := range d.rows {
		d.sum += row
	}
	next := 0
	for _, column := range batch.Columns() {
		switch column := column.(type) {
		case *array.Float64:
			addWeighted(&d.floats[next], column, column.Float64Values(), d.rows)
			next++
		case *array.Float32:
			addWeighted(&d.floats[next], column, column.Float32Values(), d.rows)
			next++
		}
	}
}

func addWeighted[T float32 | float64](total *record.FloatDigest, column arrow.Array, values []T, rows []uint64) {
	for i, row := range rows {
		if value := float64(values[i]); math.Abs(value) <= hugeFloat && column.IsValid(i) {
			weighted := float64(value * (0.5 + float64(row>>11)/(1<<53)))
			total.Sum += weighted
			total.Magnitude += math.Abs(weighted)
		}
	}
}

// mix is one round of SplitMix64 over a state and a value.
func mix(state, value uint64) uint64 {
	x := bits.RotateLeft64(state, 23) + value + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func valueHasher(column arrow.Array) func(i int) uint64 {
	switch column := column.(type) {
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
			hashers[member] = func(i int) uint64 { return xxh3.HashString(strconv.FormatFloat(reals.Value(i), 'e', 8, 64)) }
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
