package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
)

// file is one file of a table. Offsets are into its text: its bytes once they are decompressed and in UTF-8.
type file struct {
	info        store.Info
	partition   []fileset.KeyValue
	compression string
	// streamed says that the text can be read only from its start. Otherwise it is size bytes long.
	streamed bool
	size     int64
	// kept has the whole text, in blocks of keptBlock bytes, if it is costly to read twice and memory allows.
	kept      [][]byte
	keptBlock int

	// start is where the first record begins, and lineEnd the byte by which lines are counted.
	start   int64
	lineEnd byte
	// csv is nil for JSON.
	csv             *layout
	inArray, unpack bool
}

// toEnd stands for an offset past any text.
const toEnd = math.MaxInt64 / 2

func (f *file) path() string { return store.WithoutQuery(f.info.Path) }

// isFetched reports whether reading the text takes requests.
func (f *file) isFetched() bool { return f.kept == nil && store.IsURL(f.info.Path) }

// openFiles pins the version of each file, and reads its head.
func (s *Source) openFiles(ctx context.Context) error {
	files := make([]*file, len(s.set.Files))
	turns := make(chan struct{}, s.workers(len(files) > 0 && store.IsURL(s.set.Files[0].Path)))
	err := fileset.Each(ctx, s.set.Files, func(ctx context.Context, i int) error {
		turns <- struct{}{}
		defer func() { <-turns }()
		files[i] = &file{info: s.set.Files[i].Info(), partition: s.set.Files[i].Partition}
		return s.openFile(ctx, files[i])
	})
	if err == nil {
		s.files = files
		return nil
	}
	for _, f := range files {
		if f != nil {
			s.forget(f)
		}
	}
	return err
}

func (s *Source) openFile(ctx context.Context, f *file) error {
	stored, err := s.Store.Open(ctx, f.info)
	if err != nil {
		return err
	}
	defer stored.Close()
	if f.compression = s.Compression; f.compression == "" {
		_, f.compression = CutCompression(store.Base(f.info.Path))
	}
	f.info = stored.Info()
	f.size, f.streamed = f.info.Size, f.info.Size > 0 && (f.compression != Uncompressed || s.Encoding != nil)
	if f.streamed || f.isFetched() {
		err = s.keep(ctx, f, stored)
	}
	if err == nil {
		err = s.readHead(ctx, f, stored)
	}
	f.info = stored.Info() // A remote file has its version after the first read.
	return s.explain(ctx, f, err)
}

// keep reads a file's whole text into memory, unless that would fill an eighth of the query's. The text is then
// fetched and decompressed once, and all workers can parse it.
func (s *Source) keep(ctx context.Context, f *file, stored store.File) error {
	const leastBlock, mostBlock, usualRatio = 16 << 10, 4 << 20, 3
	expected := f.info.Size
	if f.compression != Uncompressed {
		expected *= usualRatio
	}
	if !hasRoom(s.Account, expected) {
		return nil
	}
	for f.keptBlock = leastBlock; f.keptBlock < mostBlock && int64(f.keptBlock) < expected; {
		f.keptBlock *= 2
	}
	if !f.streamed {
		return s.download(ctx, f, stored)
	}
	from, err := s.read(ctx, f, stored, 0, toEnd)
	if err != nil {
		return err
	}
	defer from.close()
	for size := int64(0); hasRoom(s.Account, int64(f.keptBlock)); {
		block, err := s.Account.Alloc(f.keptBlock)
		if err != nil {
			break
		}
		n, atEnd, err := readFull(from, block)
		if f.kept, size = append(f.kept, block[:n]), size+int64(n); atEnd || err != nil {
			f.size, f.streamed = size, false
			return err
		}
	}
	s.forget(f)
	return nil
}

// download fetches the blocks of a plain file side by side. The first goes alone, as it pins the version.
func (s *Source) download(ctx context.Context, f *file, stored store.File) error {
	for left := f.size; left > 0; left -= int64(f.keptBlock) {
		block, err := s.Account.Alloc(int(min(left, int64(f.keptBlock))))
		if err != nil {
			return err
		}
		f.kept = append(f.kept, block)
	}
	if f.kept == nil {
		return nil
	}
	if err := stored.ReadAt(ctx, f.kept[0], 0); err != nil {
		return err
	}
	return inParallel(ctx, requestsAtOnce, len(f.kept)-1, func(_, i int) error {
		return stored.ReadAt(ctx, f.kept[i+1], int64(i+1)*int64(f.keptBlock))
	})
}

func (s *Source) forget(f *file) {
	for _, block := range f.kept {
		s.Account.Free(block)
	}
	f.kept = nil
}

// storedBytes is where a file's bytes come from: a store.File, or a scan's cursor.
type storedBytes interface {
	ReadAt(ctx context.Context, p []byte, offset int64) error
}

// keptBytes reads the text that a file has kept.
type keptBytes struct{ *file }

func (k keptBytes) ReadAt(ctx context.Context, p []byte, offset int64) error {
	for len(p) > 0 {
		n := copy(p, k.kept[offset/int64(k.keptBlock)][offset%int64(k.keptBlock):])
		p, offset = p[n:], offset+int64(n)
	}
	return ctx.Err()
}

// section reads a range of bytes in order.
type section struct {
	ctx     context.Context
	from    storedBytes
	at, end int64
}

func (s *section) Read(p []byte) (int, error) {
	if s.at >= s.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), s.end-s.at)]
	if err := s.from.ReadAt(s.ctx, p, s.at); err != nil {
		return 0, err
	}
	s.at += int64(len(p))
	return len(p), nil
}

// stream is a part of a file's text.
type stream struct {
	io.Reader
	close func()
}

// read gives a file's text between two offsets.
func (s *Source) read(ctx context.Context, f *file, stored storedBytes, start, end int64) (stream, error) {
	if f.kept != nil {
		stored = keptBytes{f}
	}
	if !f.streamed {
		return stream{&section{ctx, stored, start, min(end, f.size)}, func() {}}, nil
	}
	size := int(min(int64(s.windowSize(f)), f.info.Size))
	from := stream{bufio.NewReaderSize(&section{ctx, stored, 0, f.info.Size}, size), func() {}}
	switch f.compression {
	case Gzip:
		unpacked, err := gzip.NewReader(from.Reader)
		if err != nil {
			return from, err
		}
		from.Reader = unpacked
	case Zstandard:
		unpacked, err := zstd.NewReader(from.Reader, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return from, err
		}
		from = stream{unpacked, unpacked.Close}
	}
	if s.Encoding != nil {
		from.Reader = transform.NewReader(from.Reader, unicode.BOMOverride(s.Encoding.NewDecoder()))
	}
	if _, err := io.CopyN(io.Discard, from, start); err != nil {
		from.close()
		return from, err
	}
	from.Reader = io.LimitReader(from.Reader, end-start)
	return from, nil
}

// reopen is read for a caller that has the file neither open nor under a cursor.
func (s *Source) reopen(ctx context.Context, f *file, start int64) (stream, error) {
	if f.kept != nil {
		return s.read(ctx, f, nil, start, toEnd)
	}
	stored, err := s.Store.Open(ctx, f.info)
	if err != nil {
		return stream{}, err
	}
	from, err := s.read(ctx, f, stored, start, toEnd)
	if err != nil {
		stored.Close()
		return from, err
	}
	return stream{from.Reader, func() { from.close(); stored.Close() }}, nil
}

// readFull differs from io.ReadFull in telling the end of a text from that of a compressed file which is cut short.
func readFull(from io.Reader, p []byte) (n int, atEnd bool, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = from.Read(p[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}

// fault is something wrong at an offset of a text. Its message goes on from "line 7 of a.csv".
type fault struct {
	offset  int64
	message string
}

func (f *fault) Error() string { return f.message }

func faultAt(offset int, format string, args ...any) error {
	return &fault{int64(offset), fmt.Sprintf(format, args...)}
}

// explain makes an error of reading a file name that file, and the line if it has one.
func (s *Source) explain(ctx context.Context, f *file, err error) error {
	if found, is := errors.AsType[*fault](err); is {
		return fmt.Errorf("%s %s", s.place(ctx, f, found.offset), found.message)
	}
	if err == nil || f.compression == Uncompressed || ctx.Err() != nil || isOfTheHost(err) {
		return err
	}
	return fmt.Errorf("%s is not %s data, or is damaged or cut short: %w", f.path(), f.compression, err)
}

// place names the line of an offset. Lines are counted only now, as few queries need any.
func (s *Source) place(ctx context.Context, f *file, offset int64) string {
	from, err := s.reopen(ctx, f, 0)
	if err == nil {
		defer from.close()
		lines := &lineCounter{end: f.lineEnd, count: 1}
		buffer := make([]byte, min(int64(s.windowSize(f)), offset+1))
		if _, err = io.CopyBuffer(lines, io.LimitReader(from, offset), buffer); err == nil {
			return fmt.Sprintf("line %d of %s", lines.count, f.path())
		}
	}
	return fmt.Sprintf("the line at byte %s of %s", figure.Exact(offset), f.path())
}

type lineCounter struct {
	end   byte
	count int
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.count += bytes.Count(p, []byte{c.end})
	return len(p), nil
}
