package iceberg

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/daftui/daftui/internal/memory"
)

// keyTable maps keys to sequence numbers, in memory from the query's budget. It probes linearly.
type keyTable struct {
	account *memory.Account
	// A slot is zero, or has from the top: some bits of a key's hash, its block counted from 1, and its offset there.
	slots []uint64
	keys  int
	// A record in a block is the sequence number, the length of the key, and the key.
	blocks [][]byte
}

const (
	offsetBits   = 16
	placeMask    = 1<<48 - 1
	recordHeader = 12
)

func (t *keyTable) record(slot uint64) (record, key []byte) {
	record = t.blocks[(slot&placeMask)>>offsetBits-1][slot&(1<<offsetBits-1):]
	return record, record[recordHeader:][:binary.LittleEndian.Uint32(record[8:])]
}

// find gives the slot that has a key, or else the free one where it belongs, and the top bits of such a slot.
func (t *keyTable) find(key []byte, hash uint64) (slot *uint64, tag uint64) {
	for i, tag := hash, hash&^placeMask; ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 {
			return slot, tag
		}
		if *slot&^placeMask == tag {
			if _, other := t.record(*slot); bytes.Equal(key, other) {
				return slot, tag
			}
		}
	}
}

// warm loads the slots and records of some hashes into the cache. These loads do not wait for each other, as those of
// one lookup after another do. The result only keeps the compiler from dropping them.
func (t *keyTable) warm(hashes []uint64) (sum uint64) {
	if t.keys == 0 {
		return 0
	}
	mask := uint64(len(t.slots) - 1)
	for _, hash := range hashes {
		sum += t.slots[hash&mask]
	}
	for _, hash := range hashes {
		if slot := t.slots[hash&mask]; slot != 0 && (slot^hash)&^placeMask == 0 {
			_, key := t.record(slot)
			sum += uint64(len(key))
		}
	}
	return sum
}

// newest gives the highest sequence number that was added with a key, or -1.
func (t *keyTable) newest(key []byte, hash uint64) int64 {
	if t.keys == 0 {
		return -1
	}
	slot, _ := t.find(key, hash)
	if *slot == 0 {
		return -1
	}
	record, _ := t.record(*slot)
	return int64(binary.LittleEndian.Uint64(record))
}

func (t *keyTable) add(key []byte, hash uint64, sequence int64) error {
	if 3*t.keys >= 2*len(t.slots) {
		if err := t.grow(); err != nil {
			return err
		}
	}
	slot, tag := t.find(key, hash)
	if *slot != 0 {
		record, _ := t.record(*slot)
		binary.LittleEndian.PutUint64(record, max(binary.LittleEndian.Uint64(record), uint64(sequence)))
		return nil
	}
	size, last := recordHeader+len(key), len(t.blocks)-1
	if last < 0 || len(t.blocks[last])+size > 1<<offsetBits {
		block, err := t.account.Alloc(max(size, 1<<offsetBits))
		if err != nil {
			return err
		}
		t.blocks, last = append(t.blocks, block[:0]), last+1
	}
	block := t.blocks[last]
	*slot, t.keys = tag|uint64(last+1)<<offsetBits|uint64(len(block)), t.keys+1
	block = binary.LittleEndian.AppendUint64(block, uint64(sequence))
	t.blocks[last] = append(binary.LittleEndian.AppendUint32(block, uint32(len(key))), key...)
	return nil
}

func (t *keyTable) grow() error {
	const fewestSlots = 1024
	slots, err := memory.Make[uint64](t.account, max(2*len(t.slots), fewestSlots))
	if err != nil {
		return err
	}
	t.account.Free(memory.Bytes(t.slots))
	t.slots = slots
	for i, block := range t.blocks {
		for offset := 0; offset < len(block); {
			place := uint64(i+1)<<offsetBits | uint64(offset)
			_, key := t.record(place)
			slot, tag := t.find(key, xxh3.Hash(key))
			*slot, offset = tag|place, offset+recordHeader+len(key)
		}
	}
	return nil
}

func (t *keyTable) free() {
	t.account.Free(memory.Bytes(t.slots))
	for _, block := range t.blocks {
		t.account.Free(block)
	}
}
