package function

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
)

// array_agg(x) is computed as the concatenation of the lists [x]. That is a state that can be merged, so it groups by
// hashing and spills as a sum does. With ORDER BY, each element travels behind its sort key, and each group's elements
// are sorted once they are together. Many small sorts in the cache cost less than one sort of all rows.

func resolveArrayAgg(args []types.Type) *Aggregate {
	if len(args) != 1 {
		return nil
	}
	return &Aggregate{Params: args, Result: args[0]}
}

const keySizeBytes = 4

// Keyed makes a blob of a list of one element: the size of its sort key, the key, and the element.
// The arguments are as those of Ranked. It is NULL if the list is.
func Keyed(args []types.Type, directions []Direction) *Bound {
	pack := func(c *Call, element string) string {
		if c.isNull(0) {
			c.null()
			return ""
		}
		out := binary.LittleEndian.AppendUint32(c.buffer(), 0)
		for i, direction := range directions {
			out = c.appendSortKey(out, i+1, direction)
		}
		binary.LittleEndian.PutUint32(out, uint32(len(out)-keySizeBytes))
		return c.keep(append(out, element...))
	}
	return &Bound{Name: "keyed", Params: args, Result: blob, NewKernel: each1(pack)}
}

// SortedByKeys makes a list, of type t, from blobs of Keyed that were joined. Elements that tie keep their order.
func SortedByKeys(t types.Type) *Bound {
	// The key lies from start up to end, and the element follows it.
	type key struct{ start, end int }
	const bytesPerKey = 16
	kernel := withState(func(keys *[]key) func() Kernel {
		return each1(func(c *Call, packed string) string {
			*keys = (*keys)[:0]
			for at := 0; at < len(packed); {
				start := at + keySizeBytes
				end := start + int(binary.LittleEndian.Uint32(bytesOf(packed[at:start])))
				*keys, at = append(*keys, key{start, end}), end+nested.Size(packed[end:])
				if !c.mayMake(bytesPerKey * len(*keys)) {
					return ""
				}
			}
			slices.SortFunc(*keys, func(a, b key) int {
				if order := strings.Compare(packed[a.start:a.end], packed[b.start:b.end]); order != 0 {
					return order
				}
				return a.start - b.start
			})
			out := c.buffer()
			for _, k := range *keys {
				out = append(out, nested.At(packed[k.end:], 0)...)
			}
			return c.keepNested(out)
		})
	})
	return &Bound{Name: "sorted_by_keys", Params: takes{blob}, Result: t, Strict: true, NewKernel: kernel}
}
