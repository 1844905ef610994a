#include <string.h>

#include "capi.h"

enum { STEPS_BETWEEN_CHECKS = 2000, DBSTATUS_CACHE_MISS = 8 };

static int stopped(void *cursor) { return __atomic_load_n(&((daftui_cursor *)cursor)->stop, __ATOMIC_RELAXED); }

void daftui_stop(daftui_cursor *cursor) { __atomic_store_n(&cursor->stop, 1, __ATOMIC_RELAXED); }

// should_stop is the progress handler.
static int should_stop(void *state) {
  daftui_cursor *cursor = state;
  if (cursor->most_steps > 0) {
    int pages = 0, highest = 0;
    sqlite3_db_status(sqlite3_db_handle(cursor->statement), DBSTATUS_CACHE_MISS, &pages, &highest, 0);
    cursor->steps += STEPS_BETWEEN_CHECKS;
    if (cursor->steps > cursor->most_steps || pages > cursor->most_pages) return 1;
  }
  return stopped(cursor);
}

// Between enter and leave, SQLite's work can be stopped, and its memory and files are the cursor's.
static void enter(daftui_cursor *cursor, sqlite3 *db) {
  daftui_running = cursor;
  sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, should_stop, cursor);
}

static void leave(sqlite3 *db) {
  sqlite3_progress_handler(db, 0, NULL, NULL);
  daftui_running = NULL;
}

int daftui_prepare(daftui_cursor *cursor, sqlite3 *db, const char *sql, const char **tail) {
  enter(cursor, db);
  int status = sqlite3_prepare_v2(db, sql, -1, &cursor->statement, tail);
  leave(db);
  return status;
}

// copy_rows gives SQLITE_ROW if more rows may follow, else SQLITE_DONE or an error.
static int copy_rows(daftui_cursor *cursor, int max_rows, int stride, uint8_t *kinds, int64_t *values, char *bytes,
                     int64_t capacity) {
  sqlite3_stmt *statement = cursor->statement;
  int columns = sqlite3_column_count(statement);
  int64_t used = 0;
  for (int row = 0; row < max_rows; cursor->rows = ++row) {
    if (!cursor->pending) {
      int status = sqlite3_step(statement);
      if (status != SQLITE_ROW) return status;
    }
    cursor->pending = 0;
    for (int64_t column = 0, cell = row; column < columns; column++, cell += stride) {
      sqlite3_value *value = sqlite3_column_value(statement, column);
      int kind = sqlite3_value_type(value);
      kinds[cell] = kind;
      if (kind == SQLITE_INTEGER) {
        values[cell] = sqlite3_value_int64(value);
      } else if (kind == SQLITE_FLOAT) {
        double real = sqlite3_value_double(value);
        memcpy(&values[cell], &real, sizeof real);
      } else if (kind == SQLITE_NULL) {
        values[cell] = 0;
      } else {
        const void *from = kind == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
        int64_t length = sqlite3_value_bytes(value);
        if (from == NULL && (kind == SQLITE_TEXT || length > 0)) return SQLITE_NOMEM;
        if (used + length > capacity) {
          cursor->pending = 1;
          return SQLITE_ROW;
        }
        if (length > 0) memcpy(bytes + used, from, length);
        values[cell] = used << 32 | length;
        used += length;
      }
    }
  }
  return SQLITE_ROW;
}

// daftui_fill copies a batch of rows into column buffers, so that Go crosses
// into C once for a batch and not once for each value.
int daftui_fill(daftui_cursor *cursor, int max_rows, int stride, uint8_t *kinds, int64_t *values, char *bytes,
                int64_t capacity) {
  sqlite3 *db = sqlite3_db_handle(cursor->statement);
  cursor->rows = 0;
  if (stopped(cursor)) return SQLITE_INTERRUPT;
  enter(cursor, db);
  int status = copy_rows(cursor, max_rows, stride, kinds, values, bytes, capacity);
  leave(db);
  int pages = 0, highest = 0;
  sqlite3_db_status(db, DBSTATUS_CACHE_MISS, &pages, &highest, 1);
  cursor->pages += pages;
  return status;
}
