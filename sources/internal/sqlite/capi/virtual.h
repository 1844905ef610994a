// The part of SQLite's interface for virtual tables that this package uses.
#pragma once

#include "capi.h"

enum { SQLITE_ERROR = 1, SQLITE_CONSTRAINT = 19 };

typedef struct {
  int column;
  unsigned char operation, usable;
  int term;
} index_constraint;

typedef struct {
  int column;
  unsigned char descending;
} index_order;

typedef struct {
  int argument;
  unsigned char omit;
} index_usage;

// sqlite3_index_info.
typedef struct {
  int constraint_count;
  index_constraint *constraints;
  int order_count;
  index_order *orders;
  index_usage *usages;
  int number;
  char *text;
  int owns_text, ordered;
  double cost;
  long long rows;
  int flags;
  unsigned long long columns_used;
} index_info;

typedef struct virtual_table virtual_table;

// A function whose first argument is a column of a virtual table, and which that table computes.
typedef struct {
  virtual_table *table;
  const char *name;
} table_function;

enum { TABLE_FUNCTIONS = 3 };

// sqlite3_vtab, and then what is ours.
struct virtual_table {
  const void *module;
  int references;
  char *error;
  uintptr_t handle;
  table_function functions[TABLE_FUNCTIONS];
};

// sqlite3_vtab_cursor, and then what is ours.
typedef struct {
  virtual_table *table;
  uintptr_t handle;
  int ended;
  long long rowid;
} virtual_cursor;

int sqlite3_declare_vtab(sqlite3 *, const char *);

void daftui_add_module(sqlite3 *db, const char *name, uintptr_t handle);
void daftui_set_error(char **error, const char *message);
void daftui_result_bytes(sqlite3_context *context, int kind, const char *bytes, int n);
