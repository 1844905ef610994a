package page

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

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
		default:
			body = appendCopy(body, length, offset)
		}
		made += length
	}
	return append(binary.AppendUvarint(nil, uint64(made)), body...)
}

func appendCopy(body []byte, length, offset int) []byte {
	if length >= 4 && length < 12 && offset < 2048 {
		return append(body, byte(offset>>8)<<5|byte(length-4)<<2|1, byte(offset))
	}
	return binary.LittleEndian.AppendUint16(append(body, byte(length-1)<<2|2), uint16(offset))
}

// randomWords makes a block like those of 8-byte numbers: a short literal and a copy for each word,
// with a random share of runs, and of items that are a little off.
func randomWords(random *rand.Rand, size int) []byte {
	body, made := []byte{7 << 2, 1, 2, 3, 4, 5, 6, 7, 8}, 8
	runShare, oddShare := random.IntN(2)*random.IntN(1000), random.IntN(1<<random.IntN(8))
	for made < size {
		literal := random.IntN(5)
		length, offset := 8-literal, 8+random.IntN(min(made-7, 1<<(1+random.IntN(16)), 0xffff-7))
		if random.IntN(1000) < runShare {
			length, offset = min(64, length+8*random.IntN(9)), 8
		}
		if random.IntN(1000) < oddShare {
			switch random.IntN(4) {
			case 0:
				literal = random.IntN(20)
			case 1:
				length = 1 + random.IntN(1<<random.IntN(7))
			case 2:
				offset = 1 + random.IntN(8)
			default:
				offset = min(made+literal, 0xffff)
			}
		}
		if literal > 0 {
			body = append(body, byte(literal-1)<<2)
		}
		for range literal {
			body = append(body, byte(random.Uint32()))
		}
		body, made = appendCopy(body, length, offset), made+literal+length
	}
	return append(binary.AppendUvarint(nil, uint64(made)), body...)
}

// snappyBlock compresses each 64 KiB on its own, as the reference encoder does.
func snappyBlock(data []byte) []byte {
	body := binary.AppendUvarint(nil, uint64(len(data)))
	for part := range slices.Chunk(data, snappyHistory) {
		block := s2.EncodeSnappyBetter(nil, part)
		_, n := binary.Uvarint(block)
		body = append(body, block[n:]...)
	}
	return body
}

func TestSnappyAgreesWithLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	blocks := map[string][]byte{}
	for name, data := range samplePages(effort(100_000)) {
		blocks[name], blocks[name+", packed better"] = s2.EncodeSnappy(nil, data), s2.EncodeSnappyBetter(nil, data)
	}
	for i := range effort(60) {
		blocks[fmt.Sprint("random ", i)] = randomSnappy(random, 1+random.IntN(1<<(i%20+1)),
			[]int{300, 0xffff, 1 << 20}[i%3])
		blocks[fmt.Sprint("words ", i)] = randomWords(random, 1+random.IntN(1<<(i%12+8)))
	}
	for name, block := range blocks {
		want, err := s2.Decode(nil, block)
		if err != nil {
			t.Fatal(name, err)
		}
		if got := readPage(format.Snappy, block, len(want), randomSteps(random)); got.err != nil ||
			!bytes.Equal(got.data, want) {
			t.Errorf("%s: got %d bytes that differ from the %d wanted; error %v", name, len(got.data), len(want),
				got.err)
		}
		checkSnappyRuns(t, block)
	}
}

func checkSnappyRuns(t *testing.T, block []byte) {
	checkSnappyLoop(t, block, true, snappyRunGo)
	checkSnappyLoop(t, block, true, new(snappyLoops).run)
	checkSnappyLoop(t, block, false, new(snappyLoops).run)
}

// checkSnappyLoop holds a fast loop to the slow way, on any bytes and between fences.
func checkSnappyLoop(t *testing.T, block []byte, atEnd bool, run func([]byte, int, int, []byte) (int, int)) {
	_, n := binary.Uvarint(block)
	if n <= 0 {
		return
	}
	src, dst, want := fenced(t, len(block)-n, atEnd), fenced(t, 3*len(block)+100, atEnd), []byte(nil)
	copy(src, block[n:])
	for rest, at := src, 0; ; {
		end, used := run(dst, at, len(dst), rest)
		stop := len(rest) - used
		var valid bool
		for len(rest) > stop {
			if want, rest, valid = slowSnappyStep(want, rest); !valid {
				t.Fatal("the loop took an invalid element")
			}
		}
		if len(rest) != stop || end != len(want) || !bytes.Equal(dst[at:end], want[at:]) {
			t.Fatalf("the loop gave the wrong bytes between %d and %d", at, end)
		}
		if want, rest, valid = slowSnappyStep(want, rest); !valid || len(want) > len(dst) {
			return
		}
		at = end + copy(dst[end:], want[end:])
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
	got := readPage(format.Snappy, block, size, steps(1000))
	if want, wantErr := s2.Decode(nil, block); got.err == nil && (wantErr != nil || !bytes.Equal(got.data, want)) {
		t.Fatalf("took a block that the library refuses (%v) or reads otherwise", wantErr)
	}
}

func TestDamagedSnappy(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range effort(800) {
		block := randomSnappy(random, 1+random.IntN(20_000), 0xffff)
		if i%2 == 0 {
			block = randomWords(random, 1+random.IntN(20_000))
		}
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
		f.Add(randomWords(random, 6000))
	}
	f.Fuzz(checkSnappy)
}
