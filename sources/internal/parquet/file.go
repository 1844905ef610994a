package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/store"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// A file ends in the length of its footer and the magic.
	trailerBytes = 8
	// tailBytes are read from the end of a file in the hope that they hold the footer.
	// From a remote file it is more, as a second request would cost more than the bytes.
	tailBytes       = 16 << 10
	remoteTailBytes = 64 << 10
	// mostKeptBytes bounds the content that a table keeps of remote files which came whole with their footers.
	mostKeptBytes = 16 << 20
)

// file is one Parquet file as it was when its footer was read.
type file struct {
	head
	layout *layout
	// partition holds the value of each of the table's partition columns.
	partition []partitionValue
	// deleted is nil if all of its rows are in the table.
	deleted fileset.Deletions
}

// head is what is read of a file before any scan.
type head struct {
	store.Info
	isRemote bool
	footer   *format.Footer
	// content is all of a small remote file, or nil.
	content []byte
}

// sourceError is a fault that is not in a file's content, and already names the file.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

// open opens the version of the file that its footer describes.
func (h *head) open(ctx context.Context, from store.Store) (store.File, error) {
	if h.content != nil {
		return store.InMemory(h.Info, h.content), nil
	}
	return from.Open(ctx, h.Info)
}

// IsFile reports whether a file begins as Parquet does. One that is
// cut short or encrypted counts, so that opening it says what is wrong.
func IsFile(ctx context.Context, from store.Store, info store.Info) (bool, error) {
	h, err := from.Open(ctx, info)
	if err != nil {
		return false, err
	}
	defer h.Close()
	start := make([]byte, len(magic))
	if h.Info().Size < int64(len(start)) {
		return false, nil
	}
	if err := h.ReadAt(ctx, start, 0); err != nil {
		return false, err
	}
	return string(start) == magic || string(start) == encryptedMagic, nil
}

var tails = sync.Pool{New: func() any { return new([remoteTailBytes]byte) }}

// readFooter gives a file that has its head and its layout.
func (o *opener) readFooter(ctx context.Context, info store.Info, known *layouts) (*file, error) {
	if earlier, found := o.earlier.Load(info.Path); found {
		f := &file{head: earlier.(*file).head}
		return f, f.findLayout(earlier.(*file).layout.encoded, known)
	}
	h, err := o.store.Open(ctx, info)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	f := &file{head: head{isRemote: store.IsURL(info.Path)}}
	buffer := tails.Get().(*[remoteTailBytes]byte)
	defer tails.Put(buffer)
	size := h.Info().Size
	tail := buffer[:min(size, tailBytes)]
	if f.isRemote {
		tail = buffer[:min(size, remoteTailBytes)]
	}
	data, err := footerBytes(ctx, h, tail)
	if errors.As(err, &sourceError{}) {
		return nil, err
	}
	if f.Info = h.Info(); err == nil {
		err = f.parseFooter(data, known)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s as Parquet: %w", f.Path, err)
	}
	if f.isRemote && size == int64(len(tail)) && o.keptBytes.Add(size) <= mostKeptBytes {
		f.content = slices.Clone(tail)
	}
	if o.opensAgain {
		o.earlier.Store(info.Path, f)
	}
	return f, nil
}

func (f *file) findLayout(schema []byte, known *layouts) (err error) {
	if f.layout, err = known.of(schema, f.footer.Calendar); err != nil && !errors.Is(err, format.ErrTooDeep) {
		return fmt.Errorf("it is damaged: %w", err)
	}
	return err
}

func (f *file) parseFooter(data []byte, known *layouts) (err error) {
	var schema []byte
	if f.footer, schema, err = format.ParseFooter(data); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	if err := f.findLayout(schema, known); err != nil {
		return err
	}
	for i := range f.footer.RowGroups {
		if err := f.layout.check(&f.footer.RowGroups[i]); err != nil {
			return fmt.Errorf("it is damaged: row group %d %w", i, err)
		}
	}
	return nil
}

// footerBytes fills tail from the end of a file, and gives the footer.
func footerBytes(ctx context.Context, from store.File, tail []byte) ([]byte, error) {
	const advice = "; write it again, or move it away"
	size := from.Info().Size
	if size == 0 {
		return nil, errors.New("it is empty" + advice)
	}
	if err := from.ReadAt(ctx, tail, size-int64(len(tail))); err != nil {
		return nil, sourceError{err}
	}
	end := len(tail) - trailerBytes
	switch {
	case end >= len(magic) && string(tail[end+4:]) == encryptedMagic:
		return nil, errors.New("it is encrypted; decrypt it first")
	case end < len(magic) || string(tail[end+4:]) != magic:
		return nil, errors.New("it has no footer, so it is cut short, still being written, " +
			"or of another format" + advice)
	}
	length := int64(binary.LittleEndian.Uint32(tail[end:]))
	switch {
	case length > size-trailerBytes-int64(len(magic)):
		return nil, errors.New("it is damaged: its footer claims to be longer than the file")
	case length <= int64(end):
		return tail[end-int(length) : end], nil
	}
	data := make([]byte, length)
	if err := from.ReadAt(ctx, data, size-trailerBytes-length); err != nil {
		return nil, sourceError{err}
	}
	return data, nil
}
