#include <string.h>

#include "_cgo_export.h"
#include "capi.h"

// SQLite cannot even step through a table WITHOUT ROWID if a column has a collation that only its application knows.
// So each such collation gets a stand-in, which fails the statement as soon as it is asked to compare.

enum { UTF8 = 1 };

typedef int comparison(void *, int, const void *, int, const void *);
int sqlite3_create_collation_v2(sqlite3 *, const char *, int, void *, comparison *, void (*)(void *));
int sqlite3_collation_needed(sqlite3 *, void *, void (*)(void *, sqlite3 *, int, const char *));

static int refuse(void *name, int a_length, const void *a, int b_length, const void *b) {
  if (daftui_running != NULL) {
    daftuiLacksCollation(daftui_running->owner, name);
    daftui_stop(daftui_running);
  }
  return 0;
}

static void add_stand_in(void *unused, sqlite3 *db, int encoding, const char *name) {
  char *own = strdup(name);
  if (own != NULL && sqlite3_create_collation_v2(db, name, UTF8, own, refuse, free) != SQLITE_OK) free(own);
}

void daftui_admit_collations(sqlite3 *db) { sqlite3_collation_needed(db, NULL, add_stand_in); }
