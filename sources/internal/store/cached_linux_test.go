package store

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAReadIsWholeWhateverTheSystemHasInMemory(t *testing.T) {
	const size, offset = 6 << 20, 1000
	content := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	h := must(Local.Open(t.Context(), Info{Path: pathOf(t, content)})).(*handle)
	defer h.Close()
	check(unix.Fsync(h.fd)) // Only what is on the device can be dropped from memory.

	for _, inMemory := range []int64{size, 2 << 20, 0} {
		check(unix.Fadvise(h.fd, inMemory, size, unix.FADV_DONTNEED))
		got := make([]byte, size-offset)
		if err := h.ReadAt(t.Context(), got, offset); err != nil || !bytes.Equal(got, content[offset:]) {
			t.Errorf("with %d bytes in memory: other bytes, or the error %v", inMemory, err)
		}
	}
	if err := h.ReadAt(t.Context(), make([]byte, 2), size-1); err == nil {
		t.Error("a read past the end succeeded")
	}
}
