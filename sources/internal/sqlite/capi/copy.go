package capi

/*
#include "capi.h"

typedef struct sqlite3_backup sqlite3_backup;
sqlite3_backup *sqlite3_backup_init(sqlite3 *, const char *, sqlite3 *, const char *);
int sqlite3_backup_step(sqlite3_backup *, int);
int sqlite3_backup_finish(sqlite3_backup *);

static sqlite3_backup *begin_copy(sqlite3 *to, sqlite3 *from) { return sqlite3_backup_init(to, "main", from, "main"); }
*/
import "C"

import "context"

// OpenCopy opens a file at an absolute path for writing. It must be one that daftui has made, and never a source.
func OpenCopy(path string, options Options) (*Conn, error) { return open(path, options, openReadWrite) }

// CopyTo fills another database with the pages of this one, as its transaction sees them.
func (c *Conn) CopyTo(ctx context.Context, to *Conn) error {
	const pagesAtOnce = 1024
	c.turn.Lock()
	defer c.turn.Unlock()
	backup := C.begin_copy(to.db, c.db)
	if backup == nil {
		return to.lastError()
	}
	defer C.sqlite3_backup_finish(backup)
	for ctx.Err() == nil {
		if status := C.sqlite3_backup_step(backup, pagesAtOnce); status == C.SQLITE_DONE {
			return nil
		} else if status != C.SQLITE_OK {
			return statusError(status)
		}
	}
	return ctx.Err()
}
