package function

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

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
	kernel := withState(func(elements *keyedElements) func() Kernel {
		return each1(func(c *Call, packed string) string {
			elements.read(c, packed)
			elements.sort(packed)
			out := c.buffer()
			for _, e := range *elements {
				out = append(out, packed[e.element:e.end]...)
			}
			return c.keepNested(out)
		})
	})
	return &Bound{Name: "sorted_by_keys", Params: takes{blob}, Result: t, Strict: true, NewKernel: kernel}
}

// keyedElement has the offsets of a key, of its element, and of their end.
type keyedElement struct {
	// head is eight bytes of the key, which decide most comparisons.
	head              uint64
	key, element, end int
}

type keyedElements []keyedElement

func (all *keyedElements) read(c *Call, packed string) {
	*all = (*all)[:0]
	for at := 0; at < len(packed) && c.mayMake(int(unsafe.Sizeof(keyedElement{}))*len(*all)); {
		key := at + keySizeBytes
		element := key + int(binary.LittleEndian.Uint32(bytesOf(packed[at:key])))
		at = element + nested.Size(packed[element:])
		*all = append(*all, keyedElement{head: firstWord(packed[key:element]), key: key, element: element, end: at})
	}
}

// sort takes each head from the first byte in which the keys differ, since those of a group often start alike.
func (all keyedElements) sort(packed string) {
	var differing uint64
	for _, e := range all {
		differing |= e.head ^ all[0].head
	}
	alike := bits.LeadingZeros64(differing) / 8
	for i, e := range all {
		all[i].head = firstWord(packed[min(e.key+alike, e.element):e.element])
	}
	const fewElements = 32
	if len(all) > fewElements {
		slices.SortFunc(all, func(a, b keyedElement) int {
			if a.head != b.head {
				return cmp.Compare(a.head, b.head)
			}
			return cmp.Or(strings.Compare(packed[a.key:a.element], packed[b.key:b.element]), a.key-b.key)
		})
		return
	}
	for i, e := range all {
		for ; i > 0; i-- {
			before := &all[i-1]
			if before.head < e.head ||
				before.head == e.head && packed[before.key:before.element] <= packed[e.key:e.element] {
				break
			}
			all[i] = *before
		}
		all[i] = e
	}
}

// firstWord is the first eight bytes as a big-endian number, with zeros for those that are missing.
func firstWord(s string) uint64 {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64(bytesOf(s))
	}
	var word [8]byte
	copy(word[:], s)
	return binary.BigEndian.Uint64(word[:])
}
