// Package page reads the pages of a column chunk and decompresses them.
package page

import (
	"errors"
	"io"

	"github.com/daftui/daftui/internal/memory"
)

// Buffer is a block from an account that is reused, and grows when it must.
type Buffer struct {
	Account *memory.Account
	// Bytes is the whole block.
	Bytes []byte
}

// Reserve makes the buffer at least n bytes long, with keep moved to its start.
// Keep may be nil, or a part of the buffer.
func (b *Buffer) Reserve(n int, keep []byte) error {
	if n <= len(b.Bytes) {
		copy(b.Bytes, keep)
		return nil
	}
	if len(keep) == 0 {
		b.Free()
	}
	block, err := b.Account.Alloc(n)
	if err != nil {
		return err
	}
	copy(block, keep)
	b.Free()
	b.Bytes = block[:cap(block)]
	return nil
}

// Set makes the buffer hold a copy of data, and returns the copy.
func (b *Buffer) Set(data []byte) ([]byte, error) {
	if err := b.Reserve(len(data), nil); err != nil {
		return nil, err
	}
	return b.Bytes[:copy(b.Bytes, data)], nil
}

// Free returns the block. The buffer can be used again.
func (b *Buffer) Free() {
	b.Account.Free(b.Bytes)
	b.Bytes = nil
}

// Arena hands out bytes that stay where they are until Reset.
type Arena struct {
	Account *memory.Account
	blocks  [][]byte
	free    []byte
}

// Take gives n bytes with stale contents.
func (a *Arena) Take(n int) ([]byte, error) {
	if n > len(a.free) {
		const smallest, largest = 16 << 10, 1 << 20
		block, err := a.Account.Alloc(max(n, min(smallest<<min(len(a.blocks), 8), largest)))
		if err != nil {
			return nil, err
		}
		a.free = block[:cap(block)]
		a.blocks = append(a.blocks, a.free)
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken, nil
}

// Reset takes back all that was handed out. It keeps the largest block.
func (a *Arena) Reset() {
	if len(a.blocks) == 0 {
		return
	}
	a.free = a.blocks[0]
	for _, block := range a.blocks[1:] {
		if len(block) > len(a.free) {
			block, a.free = a.free, block
		}
		a.Account.Free(block)
	}
	a.blocks = append(a.blocks[:0], a.free)
}

// Free returns all blocks.
func (a *Arena) Free() {
	for _, block := range a.blocks {
		a.Account.Free(block)
	}
	a.blocks, a.free = nil, nil
}

// InputBytes is the size of a read: large enough to hide the system call, and
// small enough that the bytes are still in the cache when they are used.
const InputBytes = 64 << 10

var errPastFile = errors.New("a page reaches past the end of the file")

// input reads forward through a file.
type input struct {
	file   io.ReaderAt
	buffer Buffer
	// ready is the part of the buffer that holds the file from position at on.
	ready []byte
	at    int64
	// Reads go ahead no further than end. Some old writers understated the size
	// of a chunk, so what is asked for may reach as far as limit.
	end, limit int64
}

// peek gives at least n bytes. They are valid until the next peek or read.
func (in *input) peek(n int) ([]byte, error) {
	have := len(in.ready)
	if n <= have {
		return in.ready, nil
	}
	if int64(n) > in.limit-in.at {
		return nil, errPastFile
	}
	want := max(n, int(min(InputBytes, in.end-in.at)))
	kept := in.ready
	in.ready = nil
	if err := in.buffer.Reserve(want, kept); err != nil {
		return nil, err
	}
	if _, err := in.file.ReadAt(in.buffer.Bytes[have:want], in.at+int64(have)); err != nil {
		return nil, err
	}
	in.ready = in.buffer.Bytes[:want]
	return in.ready, nil
}

func (in *input) seek(to int64) {
	if ahead := to - in.at; ahead >= 0 && ahead <= int64(len(in.ready)) {
		in.ready = in.ready[ahead:]
	} else {
		in.ready = nil
	}
	in.at = to
}

func (in *input) advance(n int) { in.seek(in.at + int64(n)) }

// read fills to. A long stretch goes there without passing through the buffer.
func (in *input) read(to []byte) error {
	n := copy(to, in.ready)
	in.advance(n)
	if to = to[n:]; len(to) >= InputBytes/4 && int64(len(to)) <= in.limit-in.at {
		_, err := in.file.ReadAt(to, in.at)
		in.advance(len(to))
		return err
	}
	data, err := in.peek(len(to))
	in.advance(copy(to, data))
	return err
}
