// Package capi calls SQLite's C interface, a batch of rows at a time.
package capi

/*
#cgo LDFLAGS: -lm
#include "capi.h"
*/
import "C"

import (
	"errors"
	"io"
	"net/url"
	"sync"
	"time"
	"unsafe"

	_ "github.com/mattn/go-sqlite3" // It compiles SQLite into the program.
)

// Result codes that callers tell apart.
const (
	CodeError    = 1
	CodeBusy     = 5
	CodeReadOnly = 8
	CodeCorrupt  = 11
	CodeProtocol = 15
	CodeNotADB   = 26
	// CodeHotJournal is extended: a journal must be rolled back, which a reader may not do.
	CodeHotJournal = CodeReadOnly | 3<<8

	codeShortRead = 10 | 2<<8
)

// Error is a failure that SQLite reported.
type Error struct {
	// Code is the extended result code, whose low byte is the primary one.
	Code    int
	Message string
	// Offset is the place in the statement of a fault in its text, or -1.
	Offset int
}

func (e *Error) Error() string { return e.Message }

// HasCode reports whether err is from SQLite, with the given primary or extended code.
func HasCode(err error, code int) bool {
	var failure *Error
	return errors.As(err, &failure) && (failure.Code == code || failure.Code&0xff == code)
}

// Conn is a connection. It is safe for concurrent use: its cursors take turns, a batch at a time.
type Conn struct {
	turn sync.Mutex
	db   *C.sqlite3
	// broken is why the connection cannot be used: it is closed, or an error has ended its transaction.
	broken  error
	options Options

	// state guards the fields below. Unlike turn, it is never held for long.
	state   sync.Mutex
	cursors int
	running *Cursor
}

const (
	openReadOnly  = 0x1
	openReadWrite = 0x2
	openURI       = 0x40
	openNoMutex   = 0x8000
)

// Options sets up a connection. The zero value will do for one that runs no statement.
type Options struct {
	// Parameters are those of a SQLite URI.
	Parameters string
	// Resources are for the statements that are given none of their own.
	Resources Resources
	// Now is the time that every statement sees.
	Now time.Time
}

// WithoutLocks is the URI parameter for a connection that takes no locks and shares no memory.
const WithoutLocks = "vfs=" + C.UNLOCKED_VFS

// vfsName is the name of the layer in vfs.c, which it registers.
var vfsName = sync.OnceValue(func() *C.char {
	C.daftui_register_vfs()
	return C.CString("daftui")
})

// Open opens the file at an absolute path for reading, and reads nothing yet.
func Open(path string, options Options) (*Conn, error) { return open(path, options, openReadOnly) }

// URI names the file at an absolute path, with the parameters of Options.
func URI(path, parameters string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: parameters}).String()
}

func open(path string, options Options, mode C.int) (*Conn, error) {
	uri := C.CString(URI(path, options.Parameters))
	defer C.free(unsafe.Pointer(uri))
	var db *C.sqlite3
	if status := C.sqlite3_open_v2(uri, &db, mode|openURI|openNoMutex, vfsName()); status != C.SQLITE_OK {
		C.sqlite3_close_v2(db)
		return nil, statusError(status)
	}
	C.daftui_configure(db)
	return &Conn{db: db, options: options}, nil
}

// WhileUnused calls do if no connection of any process is using the database,
// and keeps all of them out until it returns. It writes nothing.
func WhileUnused(path string, do func()) {
	c, err := open(path, Options{}, openReadWrite) // The system grants write locks only on a writable descriptor.
	if err != nil {
		return
	}
	defer c.Close()
	if C.daftui_lock_exclusive(c.db) == C.SQLITE_OK {
		do()
	}
	C.daftui_unlock(c.db)
}

// Close ends the connection and its transaction. Its cursors must be closed first.
func (c *Conn) Close() {
	c.turn.Lock()
	defer c.turn.Unlock()
	C.sqlite3_close_v2(c.db)
	c.db, c.broken = nil, errClosed
}

var errClosed = errors.New("the database is closed")

// ReadAt fills to from the database file itself, past the cache and the
// write-ahead log. It gives io.ErrUnexpectedEOF if the file is too short.
func (c *Conn) ReadAt(to []byte, offset int64) error {
	// SQLite asks for no more than a page at once, and may rely on that.
	const mostAtOnce = 64 << 10
	c.turn.Lock()
	defer c.turn.Unlock()
	if c.broken != nil {
		return c.broken
	}
	for len(to) > 0 {
		n := min(len(to), mostAtOnce)
		switch status := C.daftui_read(c.db, unsafe.Pointer(&to[0]), C.int(n), C.int64_t(offset)); status {
		case C.SQLITE_OK:
		case codeShortRead:
			return io.ErrUnexpectedEOF
		default:
			return statusError(status)
		}
		to, offset = to[n:], offset+int64(n)
	}
	return nil
}

// WALIndexRegion is the size of the regions that make up the -shm file.
const WALIndexRegion = C.WAL_INDEX_REGION

// ReadWALIndex copies the start of a region of the -shm file, and reports whether
// it could. The connection must have read through that file already.
func (c *Conn) ReadWALIndex(region int, to []byte) bool {
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.broken == nil && len(to) <= WALIndexRegion &&
		C.daftui_read_wal_index(c.db, C.int(region), unsafe.Pointer(&to[0]), C.int(len(to))) != 0
}

// Collation names the collating sequence of a table's column, or is empty if that is not known.
func (c *Conn) Collation(table, column string) string {
	cTable, cColumn := C.CString(table), C.CString(column)
	defer C.free(unsafe.Pointer(cTable))
	defer C.free(unsafe.Pointer(cColumn))
	c.turn.Lock()
	defer c.turn.Unlock()
	var name *C.char
	if c.broken != nil ||
		C.sqlite3_table_column_metadata(c.db, nil, cTable, cColumn, nil, &name, nil, nil, nil) != C.SQLITE_OK {
		return ""
	}
	return C.GoString(name)
}

// IsKeyword reports whether a word means something to SQLite's parser.
func IsKeyword(word string) bool {
	text := (*C.char)(unsafe.Pointer(unsafe.StringData(word)))
	return word != "" && C.sqlite3_keyword_check(text, C.int(len(word))) != 0
}

func (c *Conn) lastError() error {
	return &Error{
		Code: int(C.sqlite3_extended_errcode(c.db)), Message: C.GoString(C.sqlite3_errmsg(c.db)),
		Offset: int(C.sqlite3_error_offset(c.db)),
	}
}

func statusError(status C.int) error {
	return &Error{Code: int(status), Message: C.GoString(C.sqlite3_errstr(status)), Offset: -1}
}
