package export

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
)

// longestBound keeps long values out of the footer.
const longestBound = 4 << 10

func boundBytes(s *metadata.EncodedStatistics, leaf *parquetLeaf, values []string) {
	if len(values) == 0 || leaf.order == schema.SortUNKNOWN {
		return
	}
	compare := strings.Compare
	if leaf.order == schema.SortSIGNED { // It is a decimal, whose first byte has the sign.
		s.Signed, compare = true, func(a, b string) int {
			if order := int(int8(a[0])) - int(int8(b[0])); order != 0 {
				return order
			}
			return strings.Compare(a, b)
		}
	}
	low, high := slices.MinFunc(values, compare), slices.MaxFunc(values, compare)
	if max(len(low), len(high)) <= longestBound {
		s.SetMin([]byte(low)).SetMax([]byte(high))
	}
}

// boundWords gives floats no bounds if one is NaN, as readers disagree on where that lies.
func boundWords(s *metadata.EncodedStatistics, physical parquet.Type, words []uint64) {
	if len(words) == 0 {
		return
	}
	var low, high uint64
	switch physical {
	case parquet.Types.Float:
		least, greatest := floatRange(words, func(word uint64) float64 {
			return float64(math.Float32frombits(uint32(word)))
		})
		if math.IsNaN(least) {
			return
		}
		low, high = uint64(math.Float32bits(float32(least))), uint64(math.Float32bits(float32(greatest)))
	case parquet.Types.Double:
		least, greatest := floatRange(words, math.Float64frombits)
		if math.IsNaN(least) {
			return
		}
		low, high = math.Float64bits(least), math.Float64bits(greatest)
	default:
		least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
		for _, word := range words {
			least, greatest = min(least, int64(word)), max(greatest, int64(word))
		}
		low, high = uint64(least), uint64(greatest)
	}
	s.Signed = true
	s.SetMin(binary.LittleEndian.AppendUint64(nil, low)[:physical.ByteSize()])
	s.SetMax(binary.LittleEndian.AppendUint64(nil, high)[:physical.ByteSize()])
}

// floatRange has -0 for a least value of zero and +0 for a greatest, as the format asks.
func floatRange(words []uint64, value func(uint64) float64) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, word := range words {
		least, greatest = min(least, value(word)), max(greatest, value(word))
	}
	if least == 0 {
		least = math.Copysign(0, -1)
	}
	return least, greatest + 0
}
