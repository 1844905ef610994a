package page

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/snappy"
)

func needKernels(t testing.TB) {
	if !hasKernels {
		t.Skip("this machine has no AVX2")
	}
}

// runMovesSlowly is the definition of moves.run.
func runMovesSlowly(m *moves, n int, literals, out []byte) (grown []byte, valid bool) {
	for i, source := range m.sources[:n] {
		length, offset := int(m.lengths[i]), int(^source)
		switch {
		case source >= 0:
			out = append(out, literals[source:][:length]...)
			continue
		case offset == 0 || offset > len(out):
			return out, false
		}
		for range length {
			out = append(out, out[len(out)-offset])
		}
	}
	return out, true
}

// checkMoves makes a move of each three bytes of a script, between fences.
func checkMoves(t *testing.T, script []byte, start uint8) {
	m, n, size := new(moves), min(len(script)/3, mostMoves), 0
	literals := fenced(t, underreach+2*math.MaxUint8+overreach, start%2 == 0)[underreach:]
	for i := range literals {
		literals[i] = byte(i*i>>3 + i)
	}
	for i := range n {
		kind, place, length := script[3*i], int32(script[3*i+1]), uint32(script[3*i+2])>>(script[3*i]>>5)
		m.sources[i], m.lengths[i] = [4]int32{place, ^place, ^(place &^ 7), ^(8 + place&8)}[kind&3],
			length+uint32(min(kind&3, 1))
		size += int(m.lengths[i])
	}
	before := literals[:start]
	want, wantValid := runMovesSlowly(m, n, literals, slices.Clone(before))
	lengths := m.lengths
	for _, atEnd := range []bool{false, true} {
		dst := fenced(t, len(before)+size+overreach, atEnd)
		copy(dst, before)
		m.lengths = lengths
		if _, valid := m.run(n, &literals[0], dst[:len(dst)-1], len(before)); valid {
			t.Fatal("ran without room to overreach")
		}
		m.lengths = lengths
		if end, valid := m.run(n, &literals[0], dst, len(before)); valid != wantValid || valid &&
			!bytes.Equal(dst[:end], want) {
			t.Fatalf("valid is %v, want %v, or the bytes differ", valid, wantValid)
		}
	}
}

func randomBytes(random *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func TestMovesAgreeWithTheirDefinition(t *testing.T) {
	needKernels(t)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range effort(1000) {
		script := randomBytes(random, 3*random.IntN(100))
		for at := 0; at < len(script) && i%2 == 0; at += 3 {
			script[at] &^= 2 // Too few copies from whole words back to go by words.
		}
		checkMoves(t, script, uint8(255-random.IntN(1+i%256)))
	}
}

func FuzzMoves(f *testing.F) {
	needKernels(f)
	f.Add(randomBytes(rand.New(rand.NewPCG(1, 2)), 60), uint8(255))
	f.Fuzz(checkMoves)
}

// checkSequences holds the fast loop to listOne, on any tables and bits.
func checkSequences(t *testing.T, section []byte) {
	fast, got, want := new(sequences), new(moves), new(moves)
	if len(section) == 0 || len(section) > zstdBlockBytes || !fast.begin(&zstdStream{repeats: firstOffsets}, section) {
		return
	}
	slow := *fast
	n, _ := fast.list(got)
	for i := 0; i < n; i += 2 {
		slow.listOne(want, i)
	}
	if *got != *want || fast.position != slow.position || fast.states != slow.states ||
		[3]uint32(fast.repeats[:]) != [3]uint32(slow.repeats[:]) {
		t.Fatalf("the loops differ within %d moves", n)
	}
}

func TestSequenceLoopsAgree(t *testing.T) {
	needKernels(t)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range effort(300) {
		// So many sequences by the predefined tables, or by one symbol for each code.
		head := [][]byte{{127, 0}, {132, 0, 0}, {100, 0x54, byte(i % 36), byte(i % 29), byte(i % 53)}}[i%3]
		checkSequences(t, slices.Concat(head, randomBytes(random, 1+random.IntN(3000)), []byte{1}))
	}
}

func FuzzSequences(f *testing.F) {
	needKernels(f)
	f.Add(append([]byte{20, 0}, randomBytes(rand.New(rand.NewPCG(1, 2)), 100)...))
	f.Fuzz(checkSequences)
}

// checkWords holds both ways of going by words to the slow way, also on blocks that they do not suit.
func checkWords(t *testing.T, block []byte) {
	for _, hasRuns := range []bool{false, true} {
		for _, atEnd := range []bool{false, true} {
			checkSnappyLoop(t, block, atEnd, func(dst []byte, at, _ int, src []byte) (end, used int) {
				end, used, _ = snappyByWords(dst, at, src, hasRuns)
				return end, used
			})
		}
	}
}

func TestWordsAgreeWithTheSlowWay(t *testing.T) {
	needKernels(t)
	random := rand.New(rand.NewPCG(5, 6))
	for i := range effort(300) {
		block := randomWords(random, 1+random.IntN(1<<(i%10+8)))
		if i%4 == 0 {
			block = randomSnappy(random, 1+random.IntN(10_000), 0xffff)
		}
		if i%3 == 0 {
			block[random.IntN(len(block))] = byte(random.Uint32())
		}
		checkWords(t, block)
	}
}

func TestNumbersGoByWordsAndTextByMoves(t *testing.T) {
	needKernels(t)
	pages := samplePages(20_000)
	for name, want := range map[string]snappyLoops{
		"prices": {wordsSuit: true}, "ascending keys": {wordsSuit: true},
		"repeated keys": {wordsSuit: true, hasRuns: true}, "text": {},
	} {
		block := snappy.Encode(nil, pages[name])
		_, n := binary.Uvarint(block)
		var got snappyLoops
		got.run(make([]byte, len(pages[name])), 0, 40_000, block[n:])
		if got.wordsSuit != want.wordsSuit || got.wordsSuit && got.hasRuns != want.hasRuns {
			t.Errorf("%s: the loops are set to %+v", name, got)
		}
	}
}

func FuzzWords(f *testing.F) {
	needKernels(f)
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		f.Add(randomWords(random, 3000))
	}
	f.Fuzz(checkWords)
}
