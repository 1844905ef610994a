package page

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// effort is n, or a fifth of it under -short.
func effort(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

// openBody sets a reader on the body of a page, without a header.
func openBody(r *Reader, codec format.Codec, body []byte, size int) error {
	r.Start(bytes.NewReader(body), int64(len(body)), &format.Chunk{Bytes: int64(len(body)), Codec: codec})
	r.bodyEnd, r.at, r.end, r.pending = int64(len(body)), 0, 0, 0
	return r.openValues(size)
}

type pageRead struct {
	data   []byte
	peak   int64
	method method
	err    error
}

// readPage decompresses a page in steps of the given sizes.
func readPage(codec format.Codec, body []byte, size int, step func() int) (got pageRead) {
	budget := memory.NewBudget(1 << 26)
	defer budget.Close()
	r := NewReader(budget.NewAccount())
	for got.err = openBody(r, codec, body, size); got.err == nil && r.Left() > 0; {
		n := min(step(), r.Left())
		var data []byte
		if data, got.err = r.Peek(n); got.err == nil {
			got.data = append(got.data, data[:n]...)
			r.Advance(n)
		}
	}
	got.peak, got.method = budget.Peak(), r.method
	return got
}

func steps(n int) func() int { return func() int { return n } }

func randomSteps(random *rand.Rand) func() int {
	return func() int { return 1 + random.IntN(1<<random.IntN(19)) }
}

// samplePages are the shapes of plain pages that stress a decompressor in different ways.
func samplePages(rows int) map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the quick brown fox jumps over a lazy dog while seven sleepy wizards quietly judge " +
		"boxing matches")
	pages := map[string][]byte{}
	key := uint64(1_000_000)
	for range rows {
		key += uint64(random.IntN(4) / 3)
		pages["repeated keys"] = binary.LittleEndian.AppendUint64(pages["repeated keys"], key)
		pages["ascending keys"] = binary.LittleEndian.AppendUint64(pages["ascending keys"],
			uint64(len(pages["ascending keys"])/8))
		pages["prices"] = binary.LittleEndian.AppendUint64(pages["prices"], random.Uint64N(10_000_000))
		pages["noise"] = binary.LittleEndian.AppendUint64(pages["noise"], random.Uint64())
		pages["text"] = append(append(pages["text"], words[random.IntN(len(words))]...), ' ')
		pages["zeros"] = append(pages["zeros"], 0, 0, 0, 0)
	}
	return pages
}

// fenced gives n bytes that end, or begin, where touching memory is a crash.
func fenced(t testing.TB, n int, atEnd bool) []byte {
	page := unix.Getpagesize()
	inner := (n/page + 1) * page
	all, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = unix.Munmap(all) })
		err = unix.Mprotect(all[page:page+inner], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	if atEnd {
		return all[page+inner-n : page+inner : page+inner]
	}
	return all[page : page+n : page+n]
}
