package encoding

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

func pack(values []uint32, width int) []byte {
	out := make([]byte, (len(values)*width+7)/8)
	for bit := range len(values) * width {
		out[bit/8] |= byte(values[bit/width]>>(bit%width)&1) << (bit % 8)
	}
	return out
}

// randomRuns makes runs of both kinds, and the values that they stand for.
func randomRuns(random *rand.Rand, width int) (data []byte, values []uint32) {
	draw := func() uint32 { return uint32(random.Uint64N(1<<width)) &^ (1 << 31) }
	for range 30 {
		if n := random.IntN(70); random.IntN(2) == 0 {
			value := draw()
			data = binary.AppendUvarint(data, uint64(n)<<1)
			data = append(data, binary.LittleEndian.AppendUint32(nil, value)[:(width+7)/8]...)
			values = append(values, slices.Repeat([]uint32{value}, n)...)
		} else {
			for range 8 * n {
				values = append(values, draw())
			}
			data = append(binary.AppendUvarint(data, uint64(n)<<1|1), pack(values[len(values)-8*n:], width)...)
		}
	}
	return data, values
}

// sparing is a Source that gives no more than it is asked for, and spoils what it gave before.
type sparing struct{ data, lent []byte }

func (s *sparing) Advance(n int) { s.data = s.data[n:] }

func (s *sparing) Left() int { return len(s.data) }

func (s *sparing) Peek(n int) ([]byte, error) {
	clear(s.lent)
	s.lent = slices.Clone(s.data[:n])
	return s.lent, nil
}

func TestHybridReadsAndSkipsAtEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2 * (MaxWidth + 1) {
		width, streams := i/2, i%2 == 1
		data, want := randomRuns(random, width)
		var h Hybrid
		if h.Reset(data, width, 1<<31); streams {
			h.Stream(&sparing{data: data}, width, 1<<31)
		}
		for len(want) > 0 {
			got := make([]uint32, min(len(want), 1+random.IntN(1<<random.IntN(9))))
			var err error
			switch how := random.IntN(4); {
			case how == 0:
				copy(got, want)
				err = h.Skip(len(got))
			case how == 1 && !streams && h.SkipRepeats(want[0], len(got)):
				got = slices.Repeat(want[:1], len(got))
			default:
				err = h.Read(got)
			}
			if err != nil || !slices.Equal(got, want[:len(got)]) {
				t.Fatalf("width %d: got %v, want %v; error %v", width, got, want[:len(got)], err)
			}
			want = want[len(got):]
		}
		if h.Read(make([]uint32, 1)) == nil {
			t.Errorf("width %d: read past the end", width)
		}
	}
}

func TestHybridRefusesCodesOutsideTheDictionary(t *testing.T) {
	for place := range 256 {
		codes := make([]uint32, 256)
		codes[place] = 5
		var h Hybrid
		h.Reset(append([]byte{32<<1 | 1}, pack(codes, 3)...), 3, 5)
		if h.Read(codes) == nil {
			t.Fatalf("took code 5 of 5 at %d", place)
		}
	}
}

// The bytes are the example in Parquet's description of its encodings.
func TestDeprecatedBitPacking(t *testing.T) {
	var h Hybrid
	h.Reset(RepackLevels(nil, []byte{0b00000101, 0b00111001, 0b01110111}, 8, 3), 3, 8)
	got := make([]uint32, 8)
	if err := h.Read(got); err != nil || !slices.Equal(got, []uint32{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func FuzzUnpack(f *testing.F) {
	for width := range MaxWidth + 1 {
		data, _ := randomRuns(rand.New(rand.NewPCG(3, 4)), MaxWidth)
		f.Add(data[:400], uint8(width), uint8(width))
	}
	f.Fuzz(func(t *testing.T, packed []byte, width, index uint8) {
		width %= MaxWidth + 1
		n := max(len(packed)*8/max(int(width), 1)-int(index), 0)
		got, want := make([]uint32, n), make([]uint32, n)
		if unpack(got, packed, int(index), int(width)) != unpackGo(want, packed, int(index), int(width)) ||
			!slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// FuzzPlainer holds that any bytes give an error, or as many plain values as were asked for.
func FuzzPlainer(f *testing.F) {
	deltas := []byte{0x80, 1, 4, 5, 2, 0, 1, 0, 0, 0, 0x0a, 0, 0, 0}
	for encoding := range 10 {
		for physical := range 8 {
			f.Add(slices.Concat(deltas, deltas, []byte("abcdefghijklmnopqrst")), uint8(encoding), uint8(physical))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, encoding, physical uint8) {
		width := []int{1, 4, 8, 12, 4, 8, 0, 3}[physical%8]
		var p Plainer
		err := p.Reset(format.Encoding(encoding), format.Physical(physical%8), width, data)
		for n := 1; err == nil && n < 200; n *= 3 {
			var out []byte
			if out, err = p.Read(n, func(size int) ([]byte, error) { return make([]byte, size), nil }); err != nil {
				return
			}
			for range n {
				if out = out[width:]; width == 0 {
					out = out[4+binary.LittleEndian.Uint32(out):]
				}
			}
			if len(out) != 0 {
				t.Fatalf("%d bytes follow %d values", len(out), n)
			}
		}
	})
}

func BenchmarkUnpack(b *testing.B) {
	out := make([]uint32, 4096)
	for _, width := range []int{2, 12, 20} {
		packed := make([]byte, len(out)*width/8+64)
		for name, run := range map[string]func([]uint32, []byte, int, int) uint32{"chosen": unpack, "go": unpackGo} {
			b.Run(fmt.Sprintf("%d bits/%s", width, name), func(b *testing.B) {
				for b.Loop() {
					run(out, packed, 0, width)
				}
			})
		}
	}
}

func TestByteStreamSplitAtEveryWidth(t *testing.T) {
	const values = 11
	for width := 1; width <= 16; width++ {
		split, want := make([]byte, values*width), make([]byte, values*width)
		for i := range want {
			want[i], split[i%width*values+i/width] = byte(i), byte(i)
		}
		var p Plainer
		err := p.Reset(format.ByteStreamSplit, format.FixedBytes, width, split)
		got, readErr := p.Read(values, func(size int) ([]byte, error) { return make([]byte, size), nil })
		if err != nil || readErr != nil || !slices.Equal(got, want) {
			t.Errorf("width %d: got %v, errors %v and %v", width, got, err, readErr)
		}
	}
}

func BenchmarkPlainer(b *testing.B) {
	const values = 4096
	// Blocks of 128 deltas, in one miniblock of 12 bits.
	deltas := append([]byte{0x80, 1, 1, 0x81, 0x20, 0},
		slices.Repeat(append([]byte{0, 12}, make([]byte, 192)...), values/128)...)
	out := make([]byte, 8*values)
	for name, c := range map[string]struct {
		encoding format.Encoding
		physical format.Physical
		width    int
		data     []byte
	}{
		"booleans": {format.Plain, format.Boolean, 1, make([]byte, values/8)},
		"deltas":   {format.DeltaBinaryPacked, format.Int64, 8, deltas},
		"split":    {format.ByteStreamSplit, format.Double, 8, make([]byte, 8*values)},
	} {
		b.Run(name, func(b *testing.B) {
			var p Plainer
			for b.Loop() {
				err := p.Reset(c.encoding, c.physical, c.width, c.data)
				if _, readErr := p.Read(values,
					func(size int) ([]byte, error) { return out[:size], nil }); err != nil || readErr != nil {
					b.Fatal(err, readErr)
				}
			}
		})
	}
}

func TestByteStreamSplit(t *testing.T) {
	var p Plainer
	if err := p.Reset(format.ByteStreamSplit, format.Float, 4, []byte("aA1bB2cC3dD4")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"abcd", "ABCD1234"} {
		got, err := p.Read(len(want)/4, func(size int) ([]byte, error) { return make([]byte, size), nil })
		if err != nil || string(got) != want {
			t.Errorf("got %q, want %q; error %v", got, want, err)
		}
	}
}

func TestReadBitsClearsTheZeros(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		data, want := randomRuns(random, 1)
		var h Hybrid
		h.Reset(data, 1, 2)
		set := slices.Repeat([]uint64{^uint64(0)}, len(want)/64+1)
		for at := 0; at < len(want); {
			n := min(1+random.IntN(300), len(want)-at)
			wanted := 0
			for _, bit := range want[at : at+n] {
				wanted += int(bit)
			}
			if ones, err := h.ReadBits(set, at, n); err != nil || ones != wanted {
				t.Fatalf("%d values from %d: %d ones, %v; want %d", n, at, ones, err, wanted)
			}
			at += n
		}
		for i, bit := range append(want, 1) {
			if got := set[i/64] >> (i % 64) & 1; got != uint64(bit) {
				t.Fatalf("bit %d is %d", i, got)
			}
		}
		if _, err := h.ReadBits(set, 0, 1); err == nil {
			t.Fatal("read past the end")
		}
	}
}
