package page

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/parquet/internal/format"
)

// openBody sets a reader on the body of a page, without a header.
func openBody(r *Reader, codec format.Codec, body []byte, size int) error {
	r.Start(bytes.NewReader(body), int64(len(body)), &format.Chunk{Bytes: int64(len(body)), Codec: codec})
	r.bodyEnd, r.at, r.end, r.pending = int64(len(body)), 0, 0, 0
	return r.openValues(size)
}

// readBody decompresses a page in steps of the given sizes.
func readBody(codec format.Codec, body []byte, size int, step func() int) (out []byte, peak int64, err error) {
	budget := memory.NewBudget(1 << 26)
	defer budget.Close()
	r := NewReader(budget.NewAccount())
	for err = openBody(r, codec, body, size); err == nil && r.Left() > 0; {
		n := min(step(), r.Left())
		var data []byte
		if data, err = r.Peek(n); err == nil {
			out = append(out, data[:n]...)
			r.Advance(n)
		}
	}
	return out, budget.Peak(), err
}

// samplePages are the shapes of plain pages that stress a decompressor in different ways.
func samplePages(rows int) map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("the quick brown fox jumps over a lazy dog while seven sleepy wizards quietly judge boxing matches")
	pages := map[string][]byte{}
	key := uint64(1_000_000)
	for range rows {
		key += uint64(random.IntN(4) / 3)
		pages["repeated keys"] = binary.LittleEndian.AppendUint64(pages["repeated keys"], key)
		pages["ascending keys"] = binary.LittleEndian.AppendUint64(pages["ascending keys"], uint64(len(pages["ascending keys"])/8))
		pages["prices"] = binary.LittleEndian.AppendUint64(pages["prices"], random.Uint64N(10_000_000))
		pages["noise"] = binary.LittleEndian.AppendUint64(pages["noise"], random.Uint64())
		pages["text"] = append(append(pages["text"], words[random.IntN(len(words))]...), ' ')
		pages["zeros"] = append(pages["zeros"], 0, 0, 0, 0)
	}
	return pages
}

// randomSnappy makes a block with elements of every form, whose copies reach at most so far back.
func randomSnappy(random *rand.Rand, size, reach int) []byte {
	var body []byte
	made, nearShare := 0, random.IntN(100)
	for made < size {
		length := 1 + random.IntN([]int{4, 11, 20, 64}[random.IntN(4)])
		offset := 1 + random.IntN(max(min(made, reach), 1))
		if random.IntN(100) < nearShare {
			offset = 1 + random.IntN(max(min(made, 70), 1))
		}
		switch kind := random.IntN(300); {
		case made == 0 || kind < 100:
			if kind == 0 {
				length = 1 + random.IntN(3000)
			}
			if length > 60 || kind == 1 {
				body = binary.LittleEndian.AppendUint16(append(body, 61<<2), uint16(length-1))
			} else {
				body = append(body, byte(length-1)<<2)
			}
			for range length {
				body = append(body, byte(random.Uint32()))
			}
		case kind == 100 || offset > 0xffff:
			body = binary.LittleEndian.AppendUint32(append(body, byte(length-1)<<2|3), uint32(offset))
		case length >= 4 && length < 12 && offset < 2048:
			body = append(body, byte(offset>>8)<<5|byte(length-4)<<2|1, byte(offset))
		default:
			body = binary.LittleEndian.AppendUint16(append(body, byte(length-1)<<2|2), uint16(offset))
		}
		made += length
	}
	return append(binary.AppendUvarint(nil, uint64(made)), body...)
}

func TestSnappyAgreesWithLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	blocks := map[string][]byte{}
	for name, data := range samplePages(100_000) {
		blocks[name], blocks[name+", packed better"] = s2.EncodeSnappy(nil, data), s2.EncodeSnappyBetter(nil, data)
	}
	for i := range 60 {
		blocks[fmt.Sprint("random ", i)] = randomSnappy(random, 1+random.IntN(1<<(i%20+1)), []int{300, 0xffff, 1 << 20}[i%3])
	}
	for name, block := range blocks {
		want, err := s2.Decode(nil, block)
		if err != nil {
			t.Fatal(name, err)
		}
		got, _, err := readBody(format.Snappy, block, len(want), func() int { return 1 + random.IntN(1<<random.IntN(19)) })
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d bytes that differ from the %d wanted; error %v", name, len(got), len(want), err)
		}
		checkSnappyRuns(t, block)
	}
}

func TestLargeSnappyPageNeedsLittleMemory(t *testing.T) {
	block := randomSnappy(rand.New(rand.NewPCG(5, 6)), 8<<20, 0xffff)
	size, _ := s2.DecodedLen(block)
	_, peak, err := readBody(format.Snappy, block, size, func() int { return 32 << 10 })
	if err != nil || peak > SlidingBytes+InputBytes {
		t.Errorf("held %d bytes, error %v", peak, err)
	}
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

// checkSnappyRuns holds each fast loop to the slow way, on any bytes and between fences.
func checkSnappyRuns(t *testing.T, block []byte) {
	_, n := binary.Uvarint(block)
	if n <= 0 {
		return
	}
	src := fenced(t, len(block)-n, true)
	copy(src, block[n:])
	for i, run := range append(snappyRuns(), snappyRuns()...) {
		dst, want := fenced(t, 3*len(src)+100, i < len(snappyRuns())), []byte(nil)
		for rest, at := src, 0; ; {
			end, used := run(dst, at, len(dst), rest)
			stop := len(rest) - used
			for valid := true; len(rest) > stop; {
				if want, rest, valid = slowSnappyStep(want, rest); !valid {
					t.Fatalf("loop %d took an invalid element", i)
				}
			}
			if len(rest) != stop || end != len(want) || !bytes.Equal(dst[at:end], want[at:]) {
				t.Fatalf("loop %d gave the wrong bytes between %d and %d", i, at, end)
			}
			var valid bool
			if want, rest, valid = slowSnappyStep(want, rest); !valid || len(want) > len(dst) {
				break
			}
			at = end + copy(dst[end:], want[end:])
		}
	}
}

func slowSnappyStep(out, src []byte) (grown, rest []byte, valid bool) {
	var head [8]byte
	copy(head[:], src)
	length, offset, used := parseSnappyTag(binary.LittleEndian.Uint64(head[:]))
	switch {
	case offset < 0 && used+length <= len(src):
		return append(out, src[used:used+length]...), src[used+length:], true
	case offset <= 0 || offset > len(out) || used > len(src):
		return out, src, false
	}
	for range length {
		out = append(out, out[len(out)-offset])
	}
	return out, src[used:], true
}

func checkSnappy(t *testing.T, block []byte) {
	checkSnappyRuns(t, block)
	size, err := s2.DecodedLen(block)
	if err != nil || size == 0 || size > 1<<22 {
		return
	}
	// The library also takes its own extension of Snappy, so only its refusals bind us.
	got, _, err := readBody(format.Snappy, block, size, func() int { return 1000 })
	if want, wantErr := s2.Decode(nil, block); err == nil && (wantErr != nil || !bytes.Equal(got, want)) {
		t.Fatalf("took a block that the library refuses (%v) or reads otherwise", wantErr)
	}
}

func TestDamagedSnappy(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		block := randomSnappy(random, 1+random.IntN(20_000), 0xffff)
		at := random.IntN(len(block))
		if random.IntN(2) == 0 {
			clear(block[at:min(at+2, len(block))])
		} else {
			block[at] = byte(random.Uint32())
		}
		checkSnappy(t, block)
	}
}

func FuzzSnappy(f *testing.F) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 8 {
		f.Add(randomSnappy(random, 6000, 0xffff))
	}
	f.Fuzz(checkSnappy)
}

func benchmarkPages(b *testing.B, codec format.Codec, encode func([]byte) []byte, library func(dst, src []byte)) {
	for name, data := range samplePages(1 << 17) {
		body := encode(data)
		b.Run(name+"/own", func(b *testing.B) {
			r := NewReader(memory.NewBudget(1 << 30).NewAccount())
			defer r.Close()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := openBody(r, codec, body, len(data)); err != nil {
					b.Fatal(err)
				}
				if err := r.Skip(r.Left()); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/library", func(b *testing.B) {
			dst := make([]byte, len(data), len(data)+slackBytes)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				library(dst, body)
			}
		})
	}
}

func BenchmarkSnappy(b *testing.B) {
	// Blocks of 64 KiB on their own, as the reference encoder makes them.
	encode := func(data []byte) []byte {
		body := binary.AppendUvarint(nil, uint64(len(data)))
		for ; len(data) > 0; data = data[min(len(data), snappyHistory):] {
			block := s2.EncodeSnappyBetter(nil, data[:min(len(data), snappyHistory)])
			_, n := binary.Uvarint(block)
			body = append(body, block[n:]...)
		}
		return body
	}
	benchmarkPages(b, format.Snappy, encode, func(dst, src []byte) { _, _ = s2.Decode(dst, src) })
}
