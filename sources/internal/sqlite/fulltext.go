package sqlite

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
	"github.com/daftui/daftui/sources/internal/sqlite/fts5"
)

// addFullText lets one of the snapshot's connections read FTS5 tables, also those of the files that are attached to it.
func (s *Snapshot) addFullText(conn *capi.Conn) {
	open := func(database, table string) (capi.VirtualTable, error) {
		owner, through := cmp.Or(s.attached[database], s), conn.Reentered()
		if owner != s {
			through = owner.conns[0]
		}
		s.hasOpenedFullText.Store(true)
		file, err := owner.asFile(through)
		if err != nil {
			return nil, err
		}
		return fts5.Open(file, table)
	}
	for _, name := range fts5.Modules {
		conn.AddModule(name, open)
	}
}

// asFile gives the bytes that the database file would have if the snapshot's commit were checkpointed.
func (s *Snapshot) asFile(conn *capi.Conn) (*io.SectionReader, error) {
	if s.pages == nil {
		return nil, errors.New("the -wal file changed while a full-text table was being opened; run the query again")
	}
	file := &pageFile{source: s.pages, conn: conn, page: make([]byte, s.pages.size)}
	var h header
	if _, err := file.ReadAt(h[:], 0); err != nil {
		return nil, err
	}
	// Old writers left the count of pages in the header as it was.
	size := int64(binary.BigEndian.Uint32(h[28:])) * int64(s.pages.size)
	if info := statOrNil(s.access.path); info != nil {
		size = max(size, info.Size())
	}
	return io.NewSectionReader(file, 0, size), nil
}

// pageFile reads a snapshot's pages, for one goroutine at a time.
type pageFile struct {
	source *pageSource
	conn   *capi.Conn
	page   []byte
}

func (f *pageFile) ReadAt(to []byte, offset int64) (n int, err error) {
	for size := int64(len(f.page)); n < len(to) && err == nil; {
		at := offset + int64(n)
		if err = f.source.read(f.conn, f.page, uint32(at/size)+1); err == nil {
			n += copy(to[n:], f.page[at%size:])
		}
	}
	return n, err
}
