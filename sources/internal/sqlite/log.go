package sqlite

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"os"
)

// pagesFromLog is newPageSource for a -wal file that has no usable -shm file. Found is the log as it was before the
// transaction began. It gives nil if the log has changed since, as it may then hold a later commit.
func pagesFromLog(path string, h *header, found os.FileInfo) *pageSource {
	wal, err := os.Open(path + walSuffix) // SQLite holds no locks on this file.
	if err != nil {
		return nil
	}
	p := &pageSource{size: h.pageSize(), usable: h.pageSize() - h.reserved(), wal: wal}
	p.frames, err = committedFrames(wal, found.Size(), p.size)
	if err != nil || !isAsItWas(statOrNil(path+walSuffix), found) {
		p.close()
		return nil
	}
	return p
}

// committedFrames finds the newest copy of each page in a log, as SQLite's recovery does. A frame counts if it has the
// header's salts, if the running checksum holds up to it, and if such a frame ends its transaction.
func committedFrames(wal io.Reader, size int64, pageSize int) (map[uint32]int64, error) {
	frames, uncommitted := map[uint32]int64{}, map[uint32]int64{}
	if size < walHeaderSize {
		return frames, nil
	}
	in := bufio.NewReaderSize(wal, 1<<18)
	head, frame := make([]byte, walHeaderSize), make([]byte, walFrameHeader+pageSize)
	if _, err := io.ReadFull(in, head); err != nil {
		return nil, err
	}
	sum := logChecksum{order: binary.LittleEndian}
	if head[3]&1 != 0 {
		sum.order = binary.BigEndian
	}
	if sum.add(head[:24]); !sum.is(head[24:]) {
		return frames, nil
	}
	for at := int64(walHeaderSize); at+int64(len(frame)) <= size; at += int64(len(frame)) {
		if _, err := io.ReadFull(in, frame); err != nil {
			return nil, err
		}
		sum.add(frame[:8])
		sum.add(frame[walFrameHeader:])
		if !bytes.Equal(frame[8:16], head[16:24]) || !sum.is(frame[16:]) {
			break
		}
		uncommitted[binary.BigEndian.Uint32(frame)] = at + walFrameHeader
		if commits := binary.BigEndian.Uint32(frame[4:]) != 0; commits {
			maps.Copy(frames, uncommitted)
			clear(uncommitted)
		}
	}
	return frames, nil
}

// logChecksum is the running checksum of a log, whose header says in which order the bytes of a word are taken.
type logChecksum struct {
	order         binary.ByteOrder
	first, second uint32
}

func (c *logChecksum) add(data []byte) {
	for ; len(data) > 0; data = data[8:] {
		c.first += c.order.Uint32(data) + c.second
		c.second += c.order.Uint32(data[4:]) + c.first
	}
}

func (c *logChecksum) is(stored []byte) bool {
	return c.first == binary.BigEndian.Uint32(stored) && c.second == binary.BigEndian.Uint32(stored[4:])
}
