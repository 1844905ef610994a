package store

import (
	"context"
	"io"
)

// ReadAll reads a whole file onto the Go heap. It is for small ones, such as the entries of a table's log.
func ReadAll(ctx context.Context, from Store, info Info) ([]byte, error) {
	file, err := from.Open(ctx, info)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, file.Info().Size)
	return content, file.ReadAt(ctx, content, 0)
}

// Reader gives a file the standard library's interfaces. Each read of a remote file is a request, so read large pieces.
func Reader(ctx context.Context, file File) *io.SectionReader {
	return io.NewSectionReader(readerAt{ctx, file}, 0, file.Info().Size)
}

type readerAt struct {
	ctx  context.Context
	file File
}

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.file.ReadAt(r.ctx, p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

// InMemory is a file whose content has been read.
func InMemory(info Info, content []byte) File { return inMemory{info, content} }

type inMemory struct {
	info    Info
	content []byte
}

func (m inMemory) Info() Info { return m.info }

func (m inMemory) Close() {}

func (m inMemory) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if offset < 0 || offset+int64(len(p)) > int64(len(m.content)) {
		return CannotRead(m.info.Path, io.ErrUnexpectedEOF)
	}
	copy(p, m.content[offset:])
	return ctx.Err()
}
