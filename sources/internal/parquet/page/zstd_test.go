package page

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/sources/internal/parquet/format"
)

// zstdFrame compresses data in blocks of about the given size, without the checksum that most of Parquet's
// writers leave out.
func zstdFrame(data []byte, blockBytes int, options ...zstd.EOption) []byte {
	var out bytes.Buffer
	usual := []zstd.EOption{zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256 << 10)}
	w, _ := zstd.NewWriter(&out, append(usual, options...)...)
	for block := range slices.Chunk(data, blockBytes) {
		_, _ = w.Write(block)
		_ = w.Flush()
	}
	_ = w.Close()
	return out.Bytes()
}

func repetitiveBytes(random *rand.Rand, size int) []byte {
	data, _ := s2.Decode(nil, randomSnappy(random, size, []int{100, 5000, 1 << 20}[random.IntN(3)]))
	return data
}

func TestOrdinaryZstdFramesNeedNoLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pages := samplePages(20_000)
	for i := range effort(11) {
		pages[fmt.Sprint("random ", i)] = repetitiveBytes(random, 1000<<i)
	}
	noise := pages["noise"]
	pages["mixed"] = slices.Concat(pages["text"], noise[:40_000], pages["zeros"], pages["prices"],
		pages["text"][:40_000])
	pages["long sequences"] = slices.Concat(noise[:70_000], pages["text"], noise[70_000:140_000], noise[:50_000],
		pages["prices"])
	for name, want := range pages {
		for i, blockBytes := range []int{300, 5000, 1 << 20} {
			frame := zstdFrame(want, blockBytes,
				zstd.WithEncoderLevel(zstd.SpeedFastest+zstd.EncoderLevel((i+len(name))%3)))
			got := readPage(format.Zstd, frame, len(want), randomSteps(random))
			if got.err != nil || !bytes.Equal(got.data, want) || hasKernels && got.method != byZstd {
				t.Errorf("%s in blocks of %d: method %d gave %d of %d bytes, error %v", name, blockBytes, got.method,
					len(got.data), len(want), got.err)
			}
		}
	}
}

func TestAZstdBlockWithTheLongestCountOfSequences(t *testing.T) {
	const sequences = 0x7f00 + 5
	// Each is the literal x, and three bytes from one back. With one symbol for each code, they take no bits.
	block := []byte{sequences&15<<4 | 0xd, sequences >> 4 & 0xff, sequences >> 12, 'x', 0xff, 5, 0, 0x54, 1, 0, 0, 1}
	frame := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, byte(len(block))<<3 | 5, 0, 0}, block...)
	got := readPage(format.Zstd, frame, 4*sequences, steps(5000))
	if got.err != nil || !bytes.Equal(got.data, bytes.Repeat([]byte("xxxx"), sequences)) || hasKernels &&
		got.method != byZstd {
		t.Errorf("method %d gave %d bytes, error %v", got.method, len(got.data), got.err)
	}
}

func TestUnusualZstdFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{100_000, wholePageBytes + 100_000} {
		want := repetitiveBytes(random, size)
		frame := func(data []byte) []byte { return zstdFrame(data, zstdBlockBytes) }
		for name, body := range map[string][]byte{
			"with a checksum":       zstdFrame(want, zstdBlockBytes, zstd.WithEncoderCRC(true)),
			"two frames":            slices.Concat(frame(want[:size/2]), frame(want[size/2:])),
			"a frame to skip first": slices.Concat([]byte("\x50\x2a\x4d\x18\x02\x00\x00\x00ab"), frame(want)),
		} {
			if got := readPage(format.Zstd, body, len(want), steps(5000)); got.err != nil ||
				!bytes.Equal(got.data, want) {
				t.Errorf("%s: got %d of %d bytes, error %v", name, len(got.data), len(want), got.err)
			}
		}
	}
}

// checkZstd holds that any bytes are read as the library reads them.
func checkZstd(t *testing.T, body []byte, size uint16) {
	got := readPage(format.Zstd, body, int(size)+1, steps(1000))
	var header zstd.Header
	if got.method == byZstd && header.Decode(body) == nil {
		// Our decoder has no use for the sizes in a frame's header, so the library gets ones that fit.
		if plain := append([]byte("\x28\xb5\x2f\xfd\x00\x50"), body[header.HeaderSize:]...); got.err == nil {
			body = plain
		}
	}
	want := make([]byte, int(size)+1, int(size)+1+slackBytes)
	if err := unzstd(want, body); (err == nil) != (got.err == nil) || err == nil && !bytes.Equal(got.data, want) {
		t.Fatalf("our error is %v, the library's %v, or the bytes differ", got.err, err)
	}
}

func smallFrames() (frames [][]byte, sizes []uint16) {
	pages := samplePages(1000)
	repetitive := repetitiveBytes(rand.New(rand.NewPCG(3, 4)), 9000)
	for _, data := range [][]byte{pages["text"], pages["prices"], pages["repeated keys"], pages["ascending keys"],
		repetitive} {
		frames, sizes = append(frames, zstdFrame(data, 900)), append(sizes, uint16(len(data)-1))
	}
	return frames, sizes
}

func TestDamagedZstd(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	frames, sizes := smallFrames()
	for i := range effort(3000) {
		frame := bytes.Clone(frames[i%len(frames)])
		frame[random.IntN(len(frame))] ^= 1 << random.IntN(8)
		checkZstd(t, frame, sizes[i%len(frames)])
	}
}

func FuzzZstd(f *testing.F) {
	frames, sizes := smallFrames()
	for i, frame := range frames {
		f.Add(frame, sizes[i])
	}
	f.Fuzz(checkZstd)
}
