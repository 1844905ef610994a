package page

import (
	"bytes"
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/tpch"
)

var benchmarkFile = flag.String("parquet", "", "a Snappy or Zstandard file whose pages BenchmarkDecoders decodes")

// compressedPage is the body of a page, and its size once it is decompressed.
type compressedPage struct {
	body []byte
	size int
}

// libraries decode a whole page into dst, which has its size.
var libraries = map[format.Codec]func(dst, src []byte) error{
	format.Zstd: unzstd,
	format.Snappy: func(dst, src []byte) error {
		_, err := s2.Decode(dst, src)
		return err
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pagesOf gives the compressed pages of a file, by codec, and then as "text" or "numbers".
func pagesOf(path string) map[format.Codec]map[string][]compressedPage {
	file := must(os.ReadFile(path))
	end := len(file) - 8
	footer, encodedSchema, err := format.ParseFooter(file[end-int(binary.LittleEndian.Uint32(file[end:])) : end])
	schema := must(format.ParseSchema(must(encodedSchema, err)))
	pages := map[format.Codec]map[string][]compressedPage{format.Snappy: {}, format.Zstd: {}}
	for _, group := range footer.RowGroups {
		for i, chunk := range group.Chunks {
			kind := "numbers"
			if schema.Leaves[i].Physical == format.ByteArray {
				kind = "text"
			}
			for rest := file[chunk.Start:][:chunk.Bytes]; len(rest) > 0 && pages[chunk.Codec] != nil; {
				header, n, err := format.ParsePageHeader(rest)
				levels := must(header, err).DefinitionBytes + header.RepetitionBytes
				page := compressedPage{rest[n+levels : n+header.Bytes], header.RawBytes - levels}
				if rest = rest[n+header.Bytes:]; !header.Stored && page.size > 0 {
					pages[chunk.Codec][kind] = append(pages[chunk.Codec][kind], page)
				}
			}
		}
	}
	return pages
}

// lineitemPages gives the Snappy pages of TPC-H's lineitem, and the same pages in Zstandard at its default level.
func lineitemPages(b *testing.B) map[format.Codec]map[string][]compressedPage {
	folder := b.TempDir()
	if err := tpch.Generate(b.Context(), tpch.Options{Scale: 0.05, Path: folder}); err != nil {
		b.Fatal(err)
	}
	pages := pagesOf(filepath.Join(folder, "lineitem.parquet"))
	encoder := must(zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(2<<20)))
	for kind, ofKind := range pages[format.Snappy] {
		for _, page := range ofKind {
			body := encoder.EncodeAll(must(s2.Decode(nil, page.body)), nil)
			pages[format.Zstd][kind] = append(pages[format.Zstd][kind], compressedPage{body, page.size})
		}
	}
	return pages
}

// BenchmarkDecoders sets our decoders beside klauspost/compress, in decompressed bytes a second.
// Both sides copy the compressed page first, as reading it from a file would.
func BenchmarkDecoders(b *testing.B) {
	var pages map[format.Codec]map[string][]compressedPage
	if *benchmarkFile != "" {
		pages = pagesOf(*benchmarkFile)
	} else {
		pages = lineitemPages(b)
	}
	for _, codec := range []struct {
		name string
		id   format.Codec
	}{{"snappy", format.Snappy}, {"zstd", format.Zstd}} {
		for _, kind := range []string{"numbers", "text"} {
			if ofKind := pages[codec.id][kind]; len(ofKind) > 0 {
				b.Run(codec.name+"/"+kind, func(b *testing.B) { compareDecoders(b, codec.id, ofKind) })
			}
		}
	}
}

func compareDecoders(b *testing.B, codec format.Codec, pages []compressedPage) {
	total, largest := 0, 0
	for _, page := range pages {
		total, largest = total+page.size, max(largest, page.size)
	}
	var input []byte
	output := make([]byte, largest+slackBytes)
	byLibrary := func(page compressedPage) error {
		input = append(input[:0], page.body...)
		return libraries[codec](output[:page.size], input)
	}
	budget := memory.NewBudget(1 << 30)
	defer budget.Close()
	reader := NewReader(budget.NewAccount())
	defer reader.Close()
	byOwn := func(page compressedPage) error {
		const batchBytes = 32 << 10 // A scan asks for about this much at a time.
		err := openBody(reader, codec, page.body, page.size)
		for err == nil && reader.Left() > 0 {
			n := min(batchBytes, reader.Left())
			if _, err = reader.Peek(n); err == nil {
				reader.Advance(n)
			}
		}
		return err
	}
	for _, page := range pages {
		got := readPage(codec, page.body, page.size, steps(page.size))
		if err := byLibrary(page); err != nil || got.err != nil || !bytes.Equal(got.data, output[:page.size]) {
			b.Fatalf("the decoders disagree: errors %v and %v", got.err, err)
		}
	}
	run := func(name string, decode func(compressedPage) error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(total))
			for b.Loop() {
				for _, page := range pages {
					if err := decode(page); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
	run("own", byOwn)
	run("library", byLibrary)
}
