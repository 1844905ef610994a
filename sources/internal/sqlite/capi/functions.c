#include <math.h>

#include "_cgo_export.h"

enum { DBCONFIG_NO_CKPT_ON_CLOSE = 1006, PURE_UTF8 = 1 | 0x800 | 0x200000 };

static void kinds_step(sqlite3_context *context, int n, sqlite3_value **args) {
  int *holds = sqlite3_aggregate_context(context, sizeof(int));
  if (holds == NULL) return;
  switch (sqlite3_value_type(args[0])) {
  case SQLITE_INTEGER: {
    long long v = sqlite3_value_int64(args[0]);
    *holds |= v > 1LL << 53 || v < -(1LL << 53) ? HOLDS_INTEGER | HOLDS_LONG_INTEGER : HOLDS_INTEGER;
    break;
  }
  case SQLITE_FLOAT:
    *holds |= HOLDS_REAL;
    break;
  case SQLITE_TEXT:
    *holds |= sqlite3_value_bytes(args[0]) > 0 ? HOLDS_TEXT : HOLDS_EMPTY_TEXT;
    break;
  case SQLITE_BLOB:
    *holds |= HOLDS_BLOB;
  }
}

static void kinds_final(sqlite3_context *context) {
  int *holds = sqlite3_aggregate_context(context, 0);
  sqlite3_result_int64(context, holds ? *holds : 0);
}

// go-sqlite3 leaves SQLite's math functions out unless it is built with a tag,
// yet views written in the sqlite3 shell or in Python use them.
static double to_degrees(double x) { return x * (180 / M_PI); }
static double to_radians(double x) { return x * (M_PI / 180); }
static double log_in_base(double base, double x) { return base > 1 && x > 0 ? log(x) / log(base) : NAN; }

typedef struct {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
  enum { ANY_NUMBER, KEEPS_INTEGERS, POSITIVE_ONLY } domain;
} math_function;

static const math_function math_functions[] = {
    {"ceil", ceil, NULL, KEEPS_INTEGERS}, {"ceiling", ceil, NULL, KEEPS_INTEGERS},
    {"floor", floor, NULL, KEEPS_INTEGERS}, {"trunc", trunc, NULL, KEEPS_INTEGERS},
    {"ln", log, NULL, POSITIVE_ONLY}, {"log", log10, NULL, POSITIVE_ONLY},
    {"log10", log10, NULL, POSITIVE_ONLY}, {"log2", log2, NULL, POSITIVE_ONLY},
    {"exp", exp}, {"sqrt", sqrt}, {"degrees", to_degrees}, {"radians", to_radians},
    {"sin", sin}, {"cos", cos}, {"tan", tan}, {"asin", asin}, {"acos", acos}, {"atan", atan},
    {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"asinh", asinh}, {"acosh", acosh}, {"atanh", atanh},
    {"pow", NULL, pow}, {"power", NULL, pow}, {"mod", NULL, fmod}, {"atan2", NULL, atan2},
    {"log", NULL, log_in_base}, {"pi"},
};

static void call_math(sqlite3_context *context, int n, sqlite3_value **args) {
  const math_function *f = sqlite3_user_data(context);
  double x[2] = {0, 0};
  for (int i = 0; i < n; i++) {
    int kind = sqlite3_value_numeric_type(args[i]);
    if (kind != SQLITE_INTEGER && kind != SQLITE_FLOAT) return;
    if (kind == SQLITE_INTEGER && f->domain == KEEPS_INTEGERS) {
      sqlite3_result_int64(context, sqlite3_value_int64(args[i]));
      return;
    }
    x[i] = sqlite3_value_double(args[i]);
  }
  if (f->domain == POSITIVE_ONLY && x[0] <= 0) return;
  sqlite3_result_double(context, n == 0 ? M_PI : n == 1 ? f->unary(x[0]) : f->binary(x[0], x[1]));
}

static void free_regexp(void *handle) { daftuiFreeRegexp((uintptr_t)handle); }

// SQLite has the operator REGEXP, and leaves its function to the sqlite3 shell or the application.
static void call_regexp(sqlite3_context *context, int n, sqlite3_value **args) {
  char *pattern = (char *)sqlite3_value_text(args[0]), *text = (char *)sqlite3_value_text(args[1]), *message = NULL;
  if (pattern == NULL || text == NULL) return;
  uintptr_t kept = (uintptr_t)sqlite3_get_auxdata(context, 0);
  uintptr_t compiled = kept ? kept : daftuiCompileRegexp(pattern, sqlite3_value_bytes(args[0]), &message);
  if (compiled == 0) {
    sqlite3_result_error(context, message, -1);
    free(message);
    return;
  }
  sqlite3_result_int64(context, daftuiMatchRegexp(compiled, text, sqlite3_value_bytes(args[1])));
  if (!kept) sqlite3_set_auxdata(context, 0, (void *)compiled, free_regexp);
}

void daftui_configure(sqlite3 *db) {
  sqlite3_db_config(db, DBCONFIG_NO_CKPT_ON_CLOSE, 1, (int *)NULL);
  daftui_admit_collations(db);
  sqlite3_create_function(db, "daftui_kinds", 1, PURE_UTF8, NULL, NULL, kinds_step, kinds_final);
  sqlite3_create_function(db, "regexp", 2, PURE_UTF8, NULL, call_regexp, NULL, NULL);
  for (size_t i = 0; i < sizeof math_functions / sizeof *math_functions; i++) {
    const math_function *f = &math_functions[i];
    sqlite3_create_function(db, f->name, f->binary ? 2 : f->unary ? 1 : 0, PURE_UTF8, (void *)f, call_math, NULL, NULL);
  }
}
