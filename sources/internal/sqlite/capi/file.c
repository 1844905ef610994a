// Access to a database file through SQLite's own descriptor. Closing any other
// descriptor of the file would drop every lock that this process holds on it.
#include <string.h>

#include "capi.h"

enum { FCNTL_FILE_POINTER = 7, LOCK_NONE = 0, LOCK_SHARED = 1, LOCK_RESERVED = 2, LOCK_EXCLUSIVE = 4 };

static file *main_file(sqlite3 *db) {
  file *f = NULL;
  sqlite3_file_control(db, "main", FCNTL_FILE_POINTER, &f);
  return f;
}

int daftui_read(sqlite3 *db, void *to, int n, int64_t offset) {
  file *f = main_file(db);
  return f->methods->read(f, to, n, offset);
}

int daftui_read_wal_index(sqlite3 *db, int region, void *to, int n) {
  file *f = main_file(db);
  void volatile *mapped = NULL;
  if (f->methods->version < 2 || f->methods->map_shared == NULL) return 0;
  if (f->methods->map_shared(f, region, WAL_INDEX_REGION, 0, &mapped) != SQLITE_OK || mapped == NULL) return 0;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  memcpy(to, (const void *)mapped, n);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return 1;
}

int daftui_lock_exclusive(sqlite3 *db) {
  file *f = main_file(db);
  int status = f->methods->lock(f, LOCK_SHARED);
  if (status == SQLITE_OK) status = f->methods->lock(f, LOCK_RESERVED);
  if (status == SQLITE_OK) status = f->methods->lock(f, LOCK_EXCLUSIVE);
  return status;
}

void daftui_unlock(sqlite3 *db) {
  file *f = main_file(db);
  f->methods->unlock(f, LOCK_NONE);
}
