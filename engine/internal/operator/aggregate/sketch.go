package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sort"

	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/vector"
)

// A sketch counts distinct values in at most 4 KiB. It begins as the sorted hashes of the values, and is then exact.
// Past maxHashes it becomes the registers of HyperLogLog: the top bits of a hash pick a register, which keeps the
// longest run of leading zeros seen in the other bits. The standard error is 1.04/√registers, or 1.6%.
//
// Both forms depend only on the set of values, so the count is the same however the rows were divided among workers.
// The length tells them apart.
const (
	registerBits = 12
	registers    = 1 << registerBits
	maxHashes    = 256
	hashBytes    = 8
)

// sketches has one for each group. It takes in values, or if it merges, other sketches.
type sketches struct {
	texts
	merges bool
	hashes []uint64
}

func (c *sketches) add(rows *assignment, inputs []*vector.Vector) (err error) {
	input := inputs[0]
	if !c.merges {
		c.hashes = kernel.Hash(inputs, len(rows.ids), c.hashes)
	}
	for row := 0; row < len(rows.ids) && err == nil; row++ {
		switch sketch := &c.values[rows.ids[row]]; {
		case input.IsNull(row):
		case c.merges:
			err = c.merge(sketch, input.Str[row])
		case len(*sketch) == registers:
			addToRegisters(*sketch, kernel.Mix(c.hashes[row]))
		default:
			err = c.insert(sketch, kernel.Mix(c.hashes[row]))
		}
	}
	return err
}

func addToRegisters(sketch keptText, hash uint64) {
	register := &sketch[hash>>(64-registerBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<registerBits|1<<(registerBits-1))+1))
}

func hashAt(sketch []byte, i int) uint64 { return binary.LittleEndian.Uint64(sketch[i*hashBytes:]) }

func (c *sketches) insert(sketch *keptText, hash uint64) error {
	if len(*sketch) == registers {
		addToRegisters(*sketch, hash)
		return nil
	}
	count := len(*sketch) / hashBytes
	at := sort.Search(count, func(i int) bool { return hashAt(*sketch, i) >= hash })
	switch {
	case at < count && hashAt(*sketch, at) == hash:
		return nil
	case count == maxHashes:
		if err := c.toRegisters(sketch); err != nil {
			return err
		}
		return c.insert(sketch, hash)
	case len(*sketch)+hashBytes > cap(*sketch):
		room, err := c.arena.Take(max(hashBytes, 2*len(*sketch)))
		if err != nil {
			return err
		}
		*sketch = append(room[:0], *sketch...)
	}
	*sketch = (*sketch)[:len(*sketch)+hashBytes]
	copy((*sketch)[(at+1)*hashBytes:], (*sketch)[at*hashBytes:])
	binary.LittleEndian.PutUint64((*sketch)[at*hashBytes:], hash)
	return nil
}

func (c *sketches) toRegisters(sketch *keptText) error {
	room, err := c.arena.Take(registers)
	if err != nil {
		return err
	}
	room = room[:registers]
	clear(room)
	for i := range len(*sketch) / hashBytes {
		addToRegisters(room, hashAt(*sketch, i))
	}
	*sketch = room
	return nil
}

func (c *sketches) merge(sketch *keptText, other string) (err error) {
	if len(other) < registers {
		for ; len(other) > 0 && err == nil; other = other[hashBytes:] {
			err = c.insert(sketch, binary.LittleEndian.Uint64([]byte(other[:hashBytes])))
		}
		return err
	}
	if len(*sketch) < registers {
		err = c.toRegisters(sketch)
	}
	for i := 0; i < registers && err == nil; i++ {
		(*sketch)[i] = max((*sketch)[i], other[i])
	}
	return err
}

// countDistinct uses Ertl's estimator, from "New cardinality estimation algorithms for HyperLogLog sketches" (2017),
// which needs no table of corrections for small counts.
func countDistinct(sketch string) int64 {
	if len(sketch) < registers {
		return int64(len(sketch) / hashBytes)
	}
	var withRank [64 - registerBits + 2]float64
	for i := range registers {
		withRank[sketch[i]]++
	}
	sum := 0.0
	for rank := len(withRank) - 1; rank >= 1; rank-- {
		sum = (sum + withRank[rank]) / 2
	}
	// The empty registers count as x + x² + 2x⁴ + 4x⁸ + ..., where x is their share.
	x := withRank[0] / registers
	empty := x
	for weight := 1.0; x > 1e-18; weight *= 2 {
		x = float64(x * x)
		empty += float64(x * weight)
	}
	estimate := registers * registers / (2 * math.Ln2) / (sum + float64(registers*empty))
	return max(int64(math.Round(estimate)), maxHashes+1)
}
