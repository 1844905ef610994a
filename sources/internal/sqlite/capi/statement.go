package capi

/*
#include "capi.h"

int sqlite3_bind_parameter_count(sqlite3_stmt *);
const char *sqlite3_bind_parameter_name(sqlite3_stmt *, int);
int sqlite3_bind_null(sqlite3_stmt *, int);
int sqlite3_bind_int64(sqlite3_stmt *, int, long long);
int sqlite3_bind_double(sqlite3_stmt *, int, double);
int sqlite3_bind_text(sqlite3_stmt *, int, const char *, int, void (*)(void *));
int sqlite3_bind_blob(sqlite3_stmt *, int, const void *, int, void (*)(void *));
int sqlite3_stmt_status(sqlite3_stmt *, int, int);

enum { DBCONFIG_MAINDBNAME = 1000, STATUS_FULLSCAN_STEP = 1, STATUS_SORT = 2, STATUS_AUTOINDEX = 3 };

static int name_main(sqlite3 *db, const char *name) { return sqlite3_db_config(db, DBCONFIG_MAINDBNAME, name); }

// bind_bytes takes the bytes over, and frees them in the end.
static int bind_bytes(sqlite3_stmt *statement, int number, int kind, char *bytes, int n) {
  if (kind == SQLITE_BLOB) return sqlite3_bind_blob(statement, number, bytes, n, free);
  return sqlite3_bind_text(statement, number, bytes, n, free);
}
*/
import "C"

import "unsafe"

// NameMain gives the connection's own database a second name. The caller frees it once the connection is closed.
func (c *Conn) NameMain(name string) (free func()) {
	text := C.CString(name)
	c.turn.Lock()
	defer c.turn.Unlock()
	C.name_main(c.db, text)
	return func() { C.free(unsafe.Pointer(text)) }
}

// Placeholders gives the spelling of each of the statement's parameters, from number 1. It is empty for a bare ?, and
// for a number that the statement skips.
func (c *Cursor) Placeholders() []string {
	spellings := make([]string, C.sqlite3_bind_parameter_count(c.state.statement))
	for i := range spellings {
		spellings[i] = C.GoString(C.sqlite3_bind_parameter_name(c.state.statement, C.int(i+1)))
	}
	return spellings
}

// Bind gives a value to the parameter of a number, before the first Fill.
func (c *Cursor) Bind(number int, v Value) error {
	_, err := c.run(func() C.int {
		statement, at := c.state.statement, C.int(number)
		switch v.Kind {
		case Integer:
			return C.sqlite3_bind_int64(statement, at, C.longlong(v.Int))
		case Real:
			return C.sqlite3_bind_double(statement, at, C.double(v.Real))
		case Text, Blob:
			return C.bind_bytes(statement, at, C.int(v.Kind), C.CString(v.Text), C.int(len(v.Text)))
		default:
			return C.sqlite3_bind_null(statement, at)
		}
	})
	return err
}

// Counters are SQLite's own counts of a statement's work.
type Counters struct {
	// ScanSteps counts the moves from one row to the next in full scans.
	ScanSteps int64
	// AutomaticIndexSteps counts the same moves while automatic indexes were filled.
	AutomaticIndexSteps int64
	Sorts               int64
}

// TakeCounters gives the work since the last call. SQLite counts in 32 bits.
func (c *Cursor) TakeCounters() Counters {
	take := func(counter C.int) int64 { return int64(uint32(C.sqlite3_stmt_status(c.state.statement, counter, 1))) }
	return Counters{
		ScanSteps: take(C.STATUS_FULLSCAN_STEP), AutomaticIndexSteps: take(C.STATUS_AUTOINDEX),
		Sorts: take(C.STATUS_SORT),
	}
}
