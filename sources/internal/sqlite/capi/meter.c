// SQLite's allocator, wrapped so that each statement's memory is counted and can be refused.
//
// SQLite's own limits are for the whole process, and so would mix up concurrent queries and
// those of a program that embeds daftui. Here an allocation is charged to the cursor that the
// calling thread is running. Any other goes through untouched.
#include "_cgo_export.h"

enum { CONFIG_MALLOC = 4, CONFIG_GETMALLOC = 5 };

// sqlite3_mem_methods.
typedef struct {
  void *(*allocate)(int);
  void (*release)(void *);
  void *(*resize)(void *, int);
  int (*size)(void *);
  int (*round_up)(int);
  int (*init)(void *);
  void (*shutdown)(void *);
  void *data;
} allocator;

static allocator base;

__thread daftui_cursor *daftui_running;

// charge counts n more bytes, or fewer if n is negative, and reports whether they may be taken.
static int charge(int64_t n) {
  daftui_cursor *cursor = daftui_running;
  if (cursor == NULL) return 1;
  int64_t used = cursor->used + n;
  if (used > cursor->granted && !daftuiGrant(cursor->owner, used)) return 0;
  cursor->used = used > 0 ? used : 0; // It may free cached pages that an earlier statement read.
  return 1;
}

static void *allocate(int n) { return charge(n) ? base.allocate(n) : NULL; }

static void release(void *block) {
  if (daftui_running != NULL) charge(-base.size(block));
  base.release(block);
}

static void *resize(void *block, int n) { return charge(n - base.size(block)) ? base.resize(block, n) : NULL; }

// The allocator can be set only before SQLite's first use, which may be in the init function of any Go package.
__attribute__((constructor)) static void install(void) {
  sqlite3_config(CONFIG_GETMALLOC, &base);
  allocator metered = base;
  metered.allocate = allocate;
  metered.release = release;
  metered.resize = resize;
  sqlite3_config(CONFIG_MALLOC, &metered);
}
