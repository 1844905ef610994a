package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// texts is a byte string for each group.
type texts struct {
	column[keptText]
	arena operator.Arena
}

// keptText is nil until the group has a value.
type keptText []byte

func newTexts(account *memory.Account) texts {
	return texts{column[keptText]{account: account}, operator.Arena{Account: account}}
}

func (c *texts) emit(out []*vector.Vector, first, n int) {
	for i, kept := range c.values[first : first+n] {
		if out[0].Str[i] = operator.Text(kept); kept == nil {
			out[0].SetNull(i)
		}
	}
}

func (c *texts) bytesAt(capacity int) int64 { return c.column.bytesAt(capacity) + c.arena.Bytes() }

func (c *texts) clear(n int) {
	c.column.clear(n)
	c.arena.Free()
}

func (c *texts) free() {
	c.column.free()
	c.arena.Free()
}

// firstText is any_value of text.
type firstText struct{ texts }

func (c *firstText) add(rows *assignment, inputs []*vector.Vector) error {
	for row, id := range rows.ids {
		if kept := &c.values[id]; *kept == nil && !inputs[0].IsNull(row) {
			text := inputs[0].Str[row]
			room, err := c.arena.Take(max(1, len(text)))
			if err != nil {
				return err
			}
			*kept = append(room[:0], text...)
		}
	}
	return nil
}

// prefixBytes of a text are in its prefix. They hold the whole sort key of arg_min or arg_max by a number.
const prefixBytes = 15

// prefix is a text's first bytes, padded with zeros, and then a byte for its length, in which all longer texts are
// alike. If two prefixes differ, their texts are in the same order. If not, short texts are equal. No prefix is all
// zeros or ones.
type prefix struct{ high, low uint64 }

func prefixOf(text string) prefix {
	bytes, n := unsafe.Slice(unsafe.StringData(text), len(text)), uint(len(text))
	switch order := binary.BigEndian; {
	case n > prefixBytes:
		return prefix{order.Uint64(bytes), order.Uint64(bytes[8:])&^0xff | (prefixBytes + 2)}
	case n >= 8:
		return prefix{order.Uint64(bytes), order.Uint64(bytes[n-8:])<<(8*(16-n)) | uint64(n+1)}
	case n >= 4:
		return prefix{uint64(order.Uint32(bytes))<<32 | uint64(order.Uint32(bytes[n-4:]))<<(64-8*n), uint64(n + 1)}
	case n > 0:
		return prefix{uint64(bytes[0])<<56 | uint64(bytes[n/2])<<(56-n/2*8) | uint64(bytes[n-1])<<(64-8*n), uint64(n + 1)}
	}
	return prefix{0, 1}
}

// cacheLine is the size of the processor's, in bytes.
const cacheLine = 64

// extreme is a group's best text so far, in half a cache line. As in integerExtreme, the prefix has its bits flipped
// so that the better one is the greater, and zero is the worst.
type extreme struct {
	prefix
	bytes      *byte
	size, room uint32
}

func (e *extreme) text() string { return unsafe.String(e.bytes, e.size) }

// textExtreme is min or max of text. With many groups, its time goes to misses of the cache. So most rows are settled
// by their prefix, without a look at the group's text, and the texts that are needed are fetched together.
type textExtreme struct {
	column[extreme]
	greatest bool
	// lines has the texts of over half a cache line, each in whole lines, and scraps has the others.
	lines, scraps operator.Arena

	// wins has the rows whose prefix is better than their group's, and contends has those and the undecided ones.
	wins, contends [extremeRows]bool
	contenders     [extremeRows]int32
	// fetched only keeps the compiler from dropping the loads that fetch.
	fetched byte
}

// extremeRows are taken at a time, so that their groups stay in the nearest cache.
const extremeRows = 128

func newTextExtreme(account *memory.Account, greatest bool) *textExtreme {
	arena := operator.Arena{Account: account}
	return &textExtreme{column: column[extreme]{account: account}, greatest: greatest, lines: arena, scraps: arena}
}

func (e *textExtreme) add(rows *assignment, inputs []*vector.Vector) error {
	better := 2*types.BoolToInt(e.greatest) - 1
	for first := 0; first < len(rows.ids); first += extremeRows {
		ids := rows.ids[first:min(first+extremeRows, len(rows.ids))]
		e.fetchGroups(ids)
		e.comparePrefixes(ids, inputs[0], first)
		n := kernel.SelectFlagsAmong(e.contends[:], true, vector.AllRows(len(ids)), e.contenders[:])
		e.fetchTexts(ids, e.contenders[:n])
		for _, row := range e.contenders[:n] {
			kept, text := &e.values[ids[row]], inputs[0].Str[first+int(row)]
			if !e.wins[row] && strings.Compare(text, kept.text()) != better {
				continue
			}
			if len(text) > int(kept.room) {
				if err := e.makeRoom(kept, len(text)); err != nil {
					return err
				}
			}
			kept.size = uint32(copy(unsafe.Slice(kept.bytes, kept.room), text))
		}
	}
	return nil
}

// comparePrefixes keeps the best prefix of each group, of the rows from first on. It does not branch on who wins.
func (e *textExtreme) comparePrefixes(ids []int32, input *vector.Vector, first int) {
	groups, flips := e.values, uint64(types.BoolToInt(e.greatest)-1)
	for row, text := range input.Str[first:][:len(ids)] {
		if input.IsNull(first + row) {
			e.contends[row] = false
			continue
		}
		next, kept := prefixOf(text), &groups[ids[row]]
		high, low := next.high^flips, next.low^flips
		_, borrow := bits.Sub64(kept.low, low, 0)
		_, better := bits.Sub64(kept.high, high, borrow)
		highChange, lowChange := kept.high^high, kept.low^low
		undecided := types.BoolToInt(highChange|lowChange == 0) & types.BoolToInt(len(text) > prefixBytes)
		kept.high, kept.low = kept.high^highChange&-better, kept.low^lowChange&-better
		e.wins[row], e.contends[row] = better != 0, int(better)|undecided != 0
	}
}

// fetchGroups and fetchTexts bring what is about to be needed into the cache. In loops so short, many misses overlap.
func (e *textExtreme) fetchGroups(ids []int32) {
	groups, sum := e.values, e.fetched
	for _, id := range ids {
		sum += byte(groups[id].size)
	}
	e.fetched = sum
}

func (e *textExtreme) fetchTexts(ids, rows []int32) {
	groups, sum := e.values, e.fetched
	for _, row := range rows {
		if bytes := groups[ids[row]].bytes; bytes != nil {
			sum += *bytes
		}
	}
	e.fetched = sum
}

// makeRoom at least doubles a group's room, so what it has left behind is less than what it holds.
func (e *textExtreme) makeRoom(kept *extreme, size int) error {
	from := &e.scraps
	if size = max(size, min(2*int(kept.room), math.MaxInt32)); size > cacheLine/2 {
		from, size = &e.lines, (size+cacheLine-1)&^(cacheLine-1)
	}
	room, err := from.Take(size)
	if err == nil {
		kept.bytes, kept.room = unsafe.SliceData(room), uint32(size)
	}
	return err
}

func (e *textExtreme) emit(out []*vector.Vector, first, n int) {
	for i := range n {
		kept := &e.values[first+i]
		if out[0].Str[i] = kept.text(); kept.prefix == (prefix{}) {
			out[0].SetNull(i)
		}
	}
}

func (e *textExtreme) bytesAt(capacity int) int64 {
	return e.column.bytesAt(capacity) + e.lines.Bytes() + e.scraps.Bytes()
}

func (e *textExtreme) clear(n int) {
	e.column.clear(n)
	e.lines.Free()
	e.scraps.Free()
}

func (e *textExtreme) free() {
	e.clear(0)
	e.column.free()
}
