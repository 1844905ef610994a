// The part of SQLite's C interface that this package calls. The code behind it
// is the SQLite that go-sqlite3 compiles in, whose header cgo cannot reach from
// another module. SQLite keeps these signatures and numbers fixed.
#pragma once

#include <stdint.h>
#include <stdlib.h>

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;
typedef struct sqlite3_value sqlite3_value;
typedef struct sqlite3_context sqlite3_context;
typedef void sql_function(sqlite3_context *, int, sqlite3_value **);

enum { SQLITE_OK = 0, SQLITE_NOMEM = 7, SQLITE_INTERRUPT = 9, SQLITE_ROW = 100, SQLITE_DONE = 101 };
enum { WAL_INDEX_REGION = 32768 };
enum { SQLITE_INTEGER = 1, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB, SQLITE_NULL };

typedef struct file file;
typedef struct vfs vfs;

// The first members of sqlite3_io_methods.
typedef struct {
  int version;
  int (*close)(file *);
  int (*read)(file *, void *, int, long long);
  int (*write)(file *, const void *, int, long long);
  int (*truncate)(file *, long long);
  int (*sync)(file *, int);
  int (*size)(file *, long long *);
  int (*lock)(file *, int);
  int (*unlock)(file *, int);
  int (*is_reserved)(file *, int *);
  int (*control)(file *, int, void *);
  int (*sector_size)(file *);
  int (*traits)(file *);
  int (*map_shared)(file *, int region, int size, int extend, void volatile **);
} file_methods;

// sqlite3_file.
struct file {
  const file_methods *methods;
};

int sqlite3_config(int, ...);
vfs *sqlite3_vfs_find(const char *);
int sqlite3_vfs_register(vfs *, int);
int sqlite3_get_autocommit(sqlite3 *);
int sqlite3_open_v2(const char *, sqlite3 **, int, const char *);
int sqlite3_close_v2(sqlite3 *);
int sqlite3_db_config(sqlite3 *, int, ...);
int sqlite3_db_status(sqlite3 *, int, int *, int *, int);
int sqlite3_file_control(sqlite3 *, const char *, int, void *);
int sqlite3_extended_errcode(sqlite3 *);
int sqlite3_error_offset(sqlite3 *);
const char *sqlite3_errmsg(sqlite3 *);
const char *sqlite3_errstr(int);
void sqlite3_interrupt(sqlite3 *);
void sqlite3_progress_handler(sqlite3 *, int, int (*)(void *), void *);
int sqlite3_keyword_check(const char *, int);
int sqlite3_table_column_metadata(sqlite3 *, const char *, const char *, const char *, const char **,
                                  const char **, int *, int *, int *);

int sqlite3_prepare_v2(sqlite3 *, const char *, int, sqlite3_stmt **, const char **);
int sqlite3_step(sqlite3_stmt *);
int sqlite3_reset(sqlite3_stmt *);
int sqlite3_finalize(sqlite3_stmt *);
int sqlite3_stmt_readonly(sqlite3_stmt *);
sqlite3 *sqlite3_db_handle(sqlite3_stmt *);
int sqlite3_column_count(sqlite3_stmt *);
const char *sqlite3_column_name(sqlite3_stmt *, int);
const char *sqlite3_column_decltype(sqlite3_stmt *, int);
sqlite3_value *sqlite3_column_value(sqlite3_stmt *, int);

int sqlite3_value_type(sqlite3_value *);
int sqlite3_value_numeric_type(sqlite3_value *);
long long sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const unsigned char *sqlite3_value_text(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);

int sqlite3_create_function(sqlite3 *, const char *, int, int, void *, sql_function *, sql_function *,
                            void (*)(sqlite3_context *));
void *sqlite3_user_data(sqlite3_context *);
void *sqlite3_aggregate_context(sqlite3_context *, int);
void *sqlite3_get_auxdata(sqlite3_context *, int);
void sqlite3_set_auxdata(sqlite3_context *, int, void *, void (*)(void *));
void sqlite3_result_error(sqlite3_context *, const char *, int);
void sqlite3_result_int64(sqlite3_context *, long long);
void sqlite3_result_double(sqlite3_context *, double);

// A cursor's state. Another thread may set stop at any time.
typedef struct {
  sqlite3_stmt *statement;
  int stop;
  int pending; // the statement stands on a row that has not been copied yet
  int rows;    // copied by the last fill
  int64_t pages;
  int64_t steps, most_steps, most_pages; // without most_steps, the work has no bound
  uintptr_t owner;       // a handle of the Go cursor
  int64_t used, granted; // bytes that SQLite holds for it, and may hold without asking
  int64_t now;           // milliseconds since 1970
} daftui_cursor;

// The cursor for which this thread is inside SQLite, if any.
extern __thread daftui_cursor *daftui_running;

#define UNLOCKED_VFS "daftui-unlocked"

// The bits of daftui_kinds(x), an aggregate that says what a column holds.
enum {
  HOLDS_INTEGER = 1, HOLDS_REAL = 2, HOLDS_TEXT = 4, HOLDS_BLOB = 8, HOLDS_EMPTY_TEXT = 16, HOLDS_LONG_INTEGER = 32
};

void daftui_register_vfs(void);
int daftui_prepare(daftui_cursor *cursor, sqlite3 *db, const char *sql, const char **tail);
int daftui_fill(daftui_cursor *cursor, int max_rows, int stride, uint8_t *kinds, int64_t *values, char *bytes,
                int64_t capacity);
void daftui_stop(daftui_cursor *cursor);
void daftui_configure(sqlite3 *db);
void daftui_admit_collations(sqlite3 *db);
int daftui_read(sqlite3 *db, void *to, int n, int64_t offset);
int daftui_read_wal_index(sqlite3 *db, int region, void *to, int n);
int daftui_lock_exclusive(sqlite3 *db);
void daftui_unlock(sqlite3 *db);
