// The file system layer (VFS) of our connections. It is SQLite's own for the database, but:
//
//   - Temporary files are the query's spill files. SQLite would choose one folder for the whole
//     process, and count nothing.
//   - The clock stands still, so that 'now' is one moment in all the statements of a query.
//   - A second variant takes no locks. SQLite's unix-none would do, but its close drops the
//     locks of the process's other connections.
#include <string.h>

#include "_cgo_export.h"

enum { NOTFOUND = 12, CANTOPEN = 14 };
enum { IOERR_READ = 10 | 1 << 8, IOERR_SHORT_READ = 10 | 2 << 8, IOERR_WRITE = 10 | 3 << 8 };

// sqlite3_vfs, up to its version 2.
struct vfs {
  int version, file_size, longest_path;
  vfs *next;
  const char *name;
  void *data;
  int (*open)(vfs *, const char *, file *, int, int *);
  void (*unchanged[11])(void); // From xDelete to xGetLastError.
  int (*now)(vfs *, long long *);
};

static vfs *base;
static vfs locking, unlocked;

// temporary is a file that Go keeps.
typedef struct {
  file head;
  uintptr_t handle;
  long long size;
} temporary;

static int temporary_close(file *f) {
  daftuiCloseFile(((temporary *)f)->handle);
  return SQLITE_OK;
}

static int temporary_read(file *f, void *to, int n, long long offset) {
  temporary *t = (temporary *)f;
  int present = offset >= t->size ? 0 : t->size - offset < n ? t->size - offset : n;
  if (present > 0 && !daftuiReadFile(t->handle, to, present, offset)) return IOERR_READ;
  memset((char *)to + present, 0, n - present);
  return present == n ? SQLITE_OK : IOERR_SHORT_READ;
}

static int temporary_write(file *f, const void *from, int n, long long offset) {
  temporary *t = (temporary *)f;
  if (!daftuiWriteFile(t->handle, (void *)from, n, offset)) return IOERR_WRITE;
  if (offset + n > t->size) t->size = offset + n;
  return SQLITE_OK;
}

static int temporary_truncate(file *f, long long size) {
  temporary *t = (temporary *)f;
  if (size < t->size) t->size = size;
  return SQLITE_OK;
}

static int temporary_size(file *f, long long *size) {
  *size = ((temporary *)f)->size;
  return SQLITE_OK;
}

static int do_nothing(file *f, int unused) { return SQLITE_OK; }
static int no_control(file *f, int operation, void *argument) { return NOTFOUND; }
static int usual_sector(file *f) { return 4096; }
static int no_traits(file *f) { return 0; }

static int never_reserved(file *f, int *reserved) {
  *reserved = 0;
  return SQLITE_OK;
}

// Version 1 has neither shared nor mapped memory.
static const file_methods temporary_methods = {
    .version = 1, .close = temporary_close, .read = temporary_read, .write = temporary_write,
    .truncate = temporary_truncate, .size = temporary_size, .sync = do_nothing, .lock = do_nothing,
    .unlock = do_nothing, .is_reserved = never_reserved, .control = no_control, .sector_size = usual_sector,
    .traits = no_traits,
};

// drop_locking changes the methods of an open file. The copy lies behind SQLite's own part of the file.
static void drop_locking(file *f) {
  file_methods *methods = (file_methods *)((char *)f + base->file_size);
  *methods = *f->methods;
  methods->version = 1;
  methods->lock = methods->unlock = do_nothing;
  methods->is_reserved = never_reserved;
  f->methods = methods;
}

static int open_file(vfs *v, const char *name, file *f, int flags, int *granted_flags) {
  if (name != NULL) {
    int status = base->open(base, name, f, flags, granted_flags);
    if (status == SQLITE_OK && v == &unlocked) drop_locking(f);
    return status;
  }
  uintptr_t handle = daftui_running == NULL ? 0 : daftuiCreateFile(daftui_running->owner);
  *(temporary *)f = (temporary){.head = {handle == 0 ? NULL : &temporary_methods}, .handle = handle};
  if (granted_flags != NULL) *granted_flags = flags;
  return handle == 0 ? CANTOPEN : SQLITE_OK;
}

static int fixed_now(vfs *v, long long *julian_milliseconds) {
  const long long unix_epoch = 210866760000000;
  if (daftui_running == NULL) return base->now(base, julian_milliseconds);
  *julian_milliseconds = unix_epoch + daftui_running->now;
  return SQLITE_OK;
}

static void add(vfs *v, const char *name) {
  *v = *base;
  v->version = 2;
  v->file_size += sizeof(file_methods);
  v->name = name;
  v->open = open_file;
  v->now = fixed_now;
  sqlite3_vfs_register(v, 0);
}

void daftui_register_vfs(void) {
  base = sqlite3_vfs_find("unix");
  add(&locking, "daftui");
  add(&unlocked, UNLOCKED_VFS);
}
