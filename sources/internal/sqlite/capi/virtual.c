// Virtual tables that are written in Go, and are only read.
#include <strings.h>

#include "_cgo_export.h"

// sqlite3_module, version 1.
typedef struct {
  int version;
  int (*create)(sqlite3 *, void *, int, const char *const *, virtual_table **, char **);
  int (*connect)(sqlite3 *, void *, int, const char *const *, virtual_table **, char **);
  int (*best_index)(virtual_table *, index_info *);
  int (*disconnect)(virtual_table *);
  int (*destroy)(virtual_table *);
  int (*open)(virtual_table *, virtual_cursor **);
  int (*close)(virtual_cursor *);
  int (*filter)(virtual_cursor *, int, const char *, int, sqlite3_value **);
  int (*next)(virtual_cursor *);
  int (*ended)(virtual_cursor *);
  int (*column)(virtual_cursor *, sqlite3_context *, int);
  int (*rowid)(virtual_cursor *, long long *);
  void (*writing[5])(void); // From xUpdate to xRollback.
  int (*find_function)(virtual_table *, int, const char *, sql_function **, void **);
  void (*rename)(void);
} module;

int sqlite3_create_module_v2(sqlite3 *, const char *, const module *, void *, void (*)(void *));
int sqlite3_overload_function(sqlite3 *, const char *, int);
char *sqlite3_mprintf(const char *, ...);
void sqlite3_free(void *);
void sqlite3_result_text(sqlite3_context *, const char *, int, void (*)(void *));
void sqlite3_result_blob(sqlite3_context *, const void *, int, void (*)(void *));

// FTS5's auxiliary functions.
static const char *const function_names[TABLE_FUNCTIONS] = {"bm25", "highlight", "snippet"};

void daftui_set_error(char **error, const char *message) {
  sqlite3_free(*error);
  *error = sqlite3_mprintf("%s", message);
}

void daftui_result_bytes(sqlite3_context *context, int kind, const char *bytes, int n) {
  void (*copy)(void *) = (void (*)(void *))-1; // SQLITE_TRANSIENT
  if (n == 0) bytes = "";                      // A null pointer would give NULL.
  if (kind == SQLITE_BLOB) {
    sqlite3_result_blob(context, bytes, n, copy);
  } else {
    sqlite3_result_text(context, bytes, n, copy);
  }
}

static int connect_table(sqlite3 *db, void *handle, int n, const char *const *args, virtual_table **out, char **error) {
  virtual_table *table = calloc(1, sizeof *table);
  if (table == NULL) return SQLITE_NOMEM;
  int status = daftuiConnect((uintptr_t)handle, db, (char *)args[1], (char *)args[2], table, error);
  if (status != SQLITE_OK) {
    free(table);
    return status;
  }
  for (int i = 0; i < TABLE_FUNCTIONS; i++) table->functions[i] = (table_function){table, function_names[i]};
  *out = table;
  return SQLITE_OK;
}

// SQLite would offer a table of the module's own name if this were connect_table, or null.
static int create_table(sqlite3 *db, void *handle, int n, const char *const *args, virtual_table **out, char **error) {
  return SQLITE_ERROR;
}

static int disconnect_table(virtual_table *table) {
  daftuiRelease(table->handle);
  free(table);
  return SQLITE_OK;
}

static int open_cursor(virtual_table *table, virtual_cursor **out) {
  if ((*out = calloc(1, sizeof **out)) == NULL) return SQLITE_NOMEM;
  (*out)->handle = daftuiOpenCursor(table);
  return SQLITE_OK;
}

static int close_cursor(virtual_cursor *cursor) {
  daftuiRelease(cursor->handle);
  free(cursor);
  return SQLITE_OK;
}

static int filter(virtual_cursor *cursor, int number, const char *text, int n, sqlite3_value **args) {
  return daftuiFilter(cursor, daftui_running->owner, number, n, args);
}

static int ended(virtual_cursor *cursor) { return cursor->ended; }

static int rowid(virtual_cursor *cursor, long long *out) {
  *out = cursor->rowid;
  return SQLITE_OK;
}

static void call_function(sqlite3_context *context, int n, sqlite3_value **args) {
  daftuiCall(sqlite3_user_data(context), context, n, args);
}

static int find_function(virtual_table *table, int n, const char *name, sql_function **function, void **data) {
  for (int i = 0; i < TABLE_FUNCTIONS; i++) {
    if (strcasecmp(name, function_names[i]) == 0) {
      *function = call_function;
      *data = &table->functions[i];
      return 1;
    }
  }
  return 0;
}

static const module go_module = {
    .version = 1, .create = create_table, .connect = connect_table, .best_index = daftuiBestIndex,
    .disconnect = disconnect_table, .destroy = disconnect_table, .open = open_cursor, .close = close_cursor,
    .filter = filter, .next = daftuiNext, .ended = ended, .column = daftuiColumn, .rowid = rowid,
    .find_function = find_function,
};

static void release_module(void *handle) { daftuiRelease((uintptr_t)handle); }

void daftui_add_module(sqlite3 *db, const char *name, uintptr_t handle) {
  sqlite3_create_module_v2(db, name, &go_module, (void *)handle, release_module);
  for (int i = 0; i < TABLE_FUNCTIONS; i++) sqlite3_overload_function(db, function_names[i], -1);
}
