package rowdiff

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/internal/types"
)

// A stored row has its position, n, and for each column i its spelling, ti. Two values count as equal if their
// spellings are. NULL is spelt as nothing, and any other value begins with valueMark, so that = matches NULLs too.
// Numbers are spelt by their value whatever their type, and floating-point ones are rounded. Two that are rounded
// apart may still be close, so an inexact column also has the number itself, fi.
const (
	valueMark = '='
	// floatDigits and tolerance are about what two digests allow.
	floatDigits = 9
	tolerance   = 1e-9
	// A spelling is cut at longBytes, and a hash of the whole follows.
	longBytes = 200
)

// spelt gives a result's rows as they are stored.
type spelt struct {
	rows    export.Rows
	side    int
	columns []column
	schema  *arrow.Schema
	count   int64
}

func newSpelt(rows export.Rows, side int, columns []column) *spelt {
	fields := []arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}
	for i, c := range columns {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("t", i), Type: arrow.BinaryTypes.Binary})
		if c.inexact {
			fields = append(fields, arrow.Field{Name: fmt.Sprint("f", i), Type: arrow.PrimitiveTypes.Float64})
		}
	}
	return &spelt{rows: rows, side: side, columns: columns, schema: arrow.NewSchema(fields, nil)}
}

func (s *spelt) Schema() *arrow.Schema { return s.schema }

func (s *spelt) Next() (arrow.Record, error) {
	batch, err := s.rows.Next()
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	built := array.NewRecordBuilder(memory.DefaultAllocator, s.schema)
	defer built.Release()
	built.Reserve(int(batch.NumRows()))
	positions, field := built.Field(0).(*array.Int64Builder), 1
	for range batch.NumRows() {
		s.count++
		positions.Append(s.count)
	}
	for _, c := range s.columns {
		values, texts := batch.Column(c.at[s.side]), built.Field(field).(*array.BinaryBuilder)
		if field++; c.inexact {
			appendInexact(texts, built.Field(field).(*array.Float64Builder), values)
			field++
		} else {
			appendExact(texts, values)
		}
	}
	return built.NewRecord(), nil
}

func appendExact(texts *array.BinaryBuilder, values arrow.Array) {
	isNull, spell := export.NullTest(values), spellAlike(values)
	var text []byte
	for row := range values.Len() {
		if text = text[:0]; !isNull(row) {
			text = spell(append(text, valueMark), row)
		}
		if len(text) > longBytes {
			hash := xxh3.Hash128(text).Bytes()
			text = append(text[:longBytes], hash[:]...)
		}
		texts.Append(text)
	}
}

func appendInexact(texts *array.BinaryBuilder, numbers *array.Float64Builder, values arrow.Array) {
	isNull, numberAt := export.NullTest(values), asFloats(values)
	var text []byte
	for row := range values.Len() {
		number := math.NaN()
		if text = text[:0]; !isNull(row) {
			number = numberAt(row)
			text = appendRounded(append(text, valueMark), number)
		}
		if texts.Append(text); math.IsNaN(number) || math.IsInf(number, 0) {
			numbers.AppendNull()
		} else {
			numbers.Append(number)
		}
	}
}

func asFloats(values arrow.Array) func(row int) float64 {
	if doubles, is := values.(*array.Float64); is {
		return doubles.Value
	}
	spell := export.Spell(values)
	var text []byte
	return func(row int) float64 {
		text = spell(text[:0], row)
		return parseFloat(text)
	}
}

// parseFloat reads what was spelt from a number.
func parseFloat(text []byte) float64 {
	number, _ := strconv.ParseFloat(string(text), 64)
	return number
}

func appendRounded(dst []byte, number float64) []byte {
	if number == 0 { // Also if it is -0.
		return append(dst, '0')
	}
	return strconv.AppendFloat(dst, number, 'g', floatDigits, 64)
}

// spellAlike is export.Spell without the trailing zeros of decimals, and with floating-point values rounded.
func spellAlike(values arrow.Array) export.Speller {
	spell := export.Spell(values)
	switch values := values.(type) {
	case *array.Float32, *array.Float64:
		numberAt := asFloats(values)
		return func(dst []byte, row int) []byte { return appendRounded(dst, numberAt(row)) }
	case *array.Decimal128:
		if values.DataType().(arrow.DecimalType).GetScale() > 0 {
			return func(dst []byte, row int) []byte {
				return bytes.TrimSuffix(bytes.TrimRight(spell(dst, row), "0"), []byte("."))
			}
		}
	case *array.SparseUnion:
		members := make([]export.Speller, values.NumFields())
		for i := range members {
			members[i] = spellAlike(values.Field(i))
		}
		return func(dst []byte, row int) []byte { return members[values.ChildID(row)](dst, row) }
	}
	if holdsFloats(values.DataType()) {
		return roundInside(spell)
	}
	return spell
}

func holdsFloats(kind arrow.DataType) bool {
	nested, is := kind.(arrow.NestedType)
	return arrow.IsFloating(kind.ID()) ||
		is && slices.ContainsFunc(nested.Fields(), func(field arrow.Field) bool { return holdsFloats(field.Type) })
}

// roundInside rounds the numbers with a fraction in the JSON text of a nested value, and leaves its strings alone.
func roundInside(spell export.Speller) export.Speller {
	stringOrFraction := regexp.MustCompile(`"(\\.|[^"\\])*"|\d+\.\d+(e[-+]?\d+)?`)
	return func(dst []byte, row int) []byte {
		return append(dst, stringOrFraction.ReplaceAllFunc(spell(nil, row), func(found []byte) []byte {
			if found[0] == '"' {
				return found
			}
			return appendRounded(nil, parseFloat(found))
		})...)
	}
}

// readValue gives the value that a stored column has in a row. number is the column fi, if there is one.
func readValue(text *array.Binary, number *array.Float64, row int) *string {
	if number != nil && number.IsValid(row) {
		return new(string(types.AppendFloat(nil, number.Value(row), 64)))
	}
	spelling := string(text.Value(row))
	switch {
	case spelling == "":
		return nil
	case len(spelling) > longBytes:
		spelling = spelling[:longBytes] + "…"
	}
	return new(strings.ToValidUTF8(spelling[1:], "\uFFFD"))
}
