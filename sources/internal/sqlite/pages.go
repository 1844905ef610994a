package sqlite

import (
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/daftui/daftui/sources/internal/sqlite/btree"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// The layout of the -wal and -shm files, from https://www.sqlite.org/walformat.html.
const (
	walIndexVersion  = 3007000
	walIndexCopySize = 48
	walIndexHeadSize = 136
	walHeaderSize    = 32
	walFrameHeader   = 24
)

// walIndexHead is the start of the -shm file: two copies of a header that every
// commit changes, then how far checkpoints have come.
type walIndexHead [walIndexHeadSize]byte

func (h *walIndexHead) lastFrame() int    { return int(binary.NativeEndian.Uint32(h[16:])) }
func (h *walIndexHead) checkpointed() int { return int(binary.NativeEndian.Uint32(h[96:])) }

func (h *walIndexHead) marks() checkpointMarks {
	return checkpointMarks{begun: int(binary.NativeEndian.Uint32(h[128:])), finished: h.checkpointed()}
}

// sameCommit reports whether both heads are whole, and describe one commit.
func (h *walIndexHead) sameCommit(other *walIndexHead) bool {
	const n = walIndexCopySize
	return binary.NativeEndian.Uint32(h[:]) == walIndexVersion &&
		string(h[:n]) == string(h[n:2*n]) && string(h[:2*n]) == string(other[:2*n])
}

// pageSource says where each page of a snapshot lies. The snapshot's read
// transactions keep writers and checkpoints from touching those places.
type pageSource struct {
	size, usable int
	// frames has the place in wal of each page that is newer than the database file.
	frames map[uint32]int64
	wal    *os.File
}

// newPageSource finds the pages that conn's transaction sees. Head is nil if no
// log is in use, and else was read after the transaction began. It gives nil if it cannot.
func newPageSource(conn *capi.Conn, path string, h *header, head *walIndexHead) *pageSource {
	p := &pageSource{size: h.pageSize(), usable: h.pageSize() - h.reserved()}
	if head == nil || head.checkpointed() >= head.lastFrame() {
		return p
	}
	p.frames = map[uint32]int64{}
	// Each region of the -shm file starts with the page numbers of its frames. In the first, they follow the head.
	const entries = 4096
	region, numbers := -1, make([]byte, 4*entries)
	for frame := head.checkpointed(); frame < head.lastFrame(); frame++ {
		entry := frame + walIndexHeadSize/4
		if entry/entries != region {
			if region = entry / entries; !conn.ReadWALIndex(region, numbers) {
				return nil
			}
		}
		page := binary.NativeEndian.Uint32(numbers[entry%entries*4:])
		p.frames[page] = walHeaderSize + int64(frame)*int64(walFrameHeader+p.size) + walFrameHeader
	}
	var err error
	if p.wal, err = os.Open(path + walSuffix); err != nil { // SQLite holds no locks on this file.
		return nil
	}
	return p
}

// through reads the pages by way of one connection's descriptor.
func (p *pageSource) through(conn *capi.Conn) *btree.File {
	return &btree.File{PageSize: p.size, Usable: p.usable, Read: func(to []byte, first uint32) error {
		err := p.read(conn, to, first)
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			return btree.ErrIrregular
		}
		return err
	}}
}

func (p *pageSource) read(conn *capi.Conn, to []byte, page uint32) error {
	for len(to) > 0 {
		pages := 1
		if offset, logged := p.frames[page]; logged {
			if _, err := p.wal.ReadAt(to[:p.size], offset); err != nil {
				return err
			}
		} else {
			for pages*p.size < len(to) && p.frames[page+uint32(pages)] == 0 {
				pages++
			}
			if err := conn.ReadAt(to[:pages*p.size], int64(page-1)*int64(p.size)); err != nil {
				return err
			}
		}
		to, page = to[pages*p.size:], page+uint32(pages)
	}
	return nil
}

func (p *pageSource) close() {
	if p != nil && p.wal != nil {
		_ = p.wal.Close() // It was only read.
	}
}
