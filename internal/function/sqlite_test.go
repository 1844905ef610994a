package function_test

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-sqlite3"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/dialect"
)

var (
	sqliteBatches = flag.Int("sqlite.batches", 60, "how many batches of each call to compare with SQLite")
	sqliteSeed    = flag.Uint64("sqlite.seed", 1, "the seed of those batches")
)

func init() {
	matches := func(pattern, text any) (any, error) {
		source, hasPattern := pattern.(string)
		if subject, hasText := text.(string); hasPattern && hasText {
			return regexp.MatchString("(?s)"+source, subject)
		}
		return nil, nil
	}
	sql.Register("sqlite3 with regexp", &sqlite3.SQLiteDriver{
		ConnectHook: func(conn *sqlite3.SQLiteConn) error { return conn.RegisterFunc("regexp", matches, true) },
	})
}

// sqliteCalls has lines of functions, a colon, and the class of each argument. One with ! is always constant.
const sqliteCalls = `
+ - * / %: number number
+ - * / %: numeral real
- abs ~: number
& | << >>: any number
||: any any
as_integer as_real as_text as_blob: any
as_integer as_real is_integer is_number abs: numeral
as_text round: real
round: real small
round: any any
sign ceil ceiling floor trunc sqrt exp ln log log2 log10 degrees radians: number
sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh: number
mod pow power atan2 log: number number
pi json_array json_object:
length octet_length lower upper trim ltrim rtrim quote unicode hex concat: any
substr substring: text position
substr: text position position
instr trim ltrim rtrim: text short
replace: text short short
concat concat_ws: any any any
char: code code
unhex: hex
like: text like
like: text like escape!
glob: text glob
regexp: text glob
printf format: printf! any
printf: printf! real real
printf: printf! small small number any
date time datetime julianday unixepoch: moment
date time datetime julianday unixepoch: moment modifier
datetime julianday: moment modifier modifier modifier
datetime julianday: unix reading modifier
strftime: strftime moment
strftime: strftime moment modifier
timediff: moment moment
json json_type json_valid json_array_length: json
json_extract json_type json_array_length: json path
json_extract: json path! path!
-> ->>: json member
json_quote: plain
json_array: plain plain
json_object: key plain key plain
`

var castTargets = map[string]types.Type{
	"as_integer": types.BigInt, "as_real": types.Double, "as_text": types.Text, "as_blob": types.Blob,
}

// inSQLite writes a call with a parameter for each argument.
func inSQLite(name string, columns []class) string {
	var args []string
	for i, column := range columns {
		if args = append(args, "?"+strconv.Itoa(i+1)); column.Type == function.JSONText {
			args[i] = "json(" + args[i] + ")"
		}
	}
	_, isCast := castTargets[name]
	switch {
	case isCast:
		return "CAST(?1 AS " + strings.TrimPrefix(name, "as_") + ")"
	case name == "is_integer":
		return "iif(?1 IS NULL, NULL, typeof(?1 + 0) = 'integer')"
	case name == "is_number":
		return "?1 < CAST(1e999 AS REAL) OR ?1 = CAST(1e999 AS REAL)"
	case name == "regexp":
		return "CAST(?1 AS TEXT) REGEXP CAST(?2 AS TEXT)"
	case name == "like" && len(args) == 3:
		return "?1 LIKE ?2 ESCAPE ?3"
	case function.IsOperator(name) && len(args) == 1:
		return name + "?1"
	case function.IsOperator(name), name == "glob":
		return "?1 " + name + " ?2"
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// asDriverValue gives a value as the driver takes and gives it.
func asDriverValue(v types.Value) any {
	switch {
	case v.Null:
		return nil
	case v.Type == types.Boolean:
		return int64(types.BoolToInt(v.Bool))
	case v.Type == types.BigInt:
		return v.I64
	case v.Type == types.Double:
		return v.F64
	case v.Type == types.Blob:
		return append([]byte{}, v.Str...)
	}
	return v.Str
}

func showDriverValue(v any) string {
	if b, isBlob := v.([]byte); isBlob {
		return fmt.Sprintf("blob %q", b)
	}
	return fmt.Sprintf("%T %#v", v, v)
}

// sqliteCall is a call whose arguments are constants or columns.
type sqliteCall struct {
	name      string
	columns   []class
	constants []*types.Value
}

// onOurEngine binds the call as the binder does, and computes it.
func (s sqliteCall) onOurEngine(rows [][]types.Value) ([]any, error) {
	batch := &vector.Batch{Rows: len(rows)}
	var input []expr.Column
	var args []*expr.Expr
	var argTypes []types.Type
	for i, column := range s.columns {
		input = append(input, expr.Column{ID: expr.ColumnID(i + 1), Type: types.Type{Kind: column.Kind}})
		batch.Columns = append(batch.Columns, vector.New(input[i].Type, len(rows)))
		for row, values := range rows {
			batch.Columns[i].Set(row, values[i])
		}
		if args, argTypes = append(args, expr.Ref(input[i])), append(argTypes, column.Type); s.constants[i] != nil {
			args[i] = expr.Const(*s.constants[i])
		}
	}
	bound, err := function.SQLite.Scalar(s.name, argTypes, s.constants)
	if to, isCast := castTargets[s.name]; isCast {
		bound, err = function.SQLiteCast(argTypes[0], to), nil
	}
	if err != nil {
		return nil, err
	}
	for i, param := range bound.Params {
		if args[i].Type != param {
			args[i] = expr.Call(function.SQLiteCast(args[i].Type, param), args[i])
		}
	}
	exprs := []*expr.Expr{expr.Call(bound, args...)}
	if bound.IsNumber != nil {
		exprs = append(exprs, expr.Call(bound.IsNumber, args...))
	}
	evaluator, err := expr.NewEvaluator(nil, exprs, input)
	if err != nil {
		return nil, err
	}
	out, err := evaluator.Eval(batch)
	if err != nil {
		return nil, err
	}
	results := make([]any, len(rows))
	for row := range results {
		if results[row] = asDriverValue(out[0].Value(row)); len(out) > 1 && out[1].Value(row).Bool {
			results[row] = numberOf(out[0].Str[row])
		}
	}
	return results, nil
}

func numberOf(s string) any {
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(s, 64); err == nil {
		return f
	}
	return math.NaN()
}

func drawCall(r *rand.Rand, name string, args []string) (s sqliteCall, rows [][]types.Value) {
	draw := func(column class) types.Value {
		if r.IntN(25) == 0 {
			return types.NullOf(types.Type{Kind: column.Kind})
		}
		return column.draw(r)
	}
	s = sqliteCall{name: name, constants: make([]*types.Value, len(args))}
	for i, arg := range args {
		arg, isConstant := strings.CutSuffix(arg, "!")
		if s.columns = append(s.columns, oneOf(r, classes[arg]...)); isConstant || r.IntN(len(args)+2) < min(i+1, 2) {
			s.constants[i] = new(draw(s.columns[i]))
		}
	}
	for range 12 {
		row := make([]types.Value, len(args))
		for i, constant := range s.constants {
			if row[i] = draw(s.columns[i]); constant != nil {
				row[i] = *constant
			}
		}
		rows = append(rows, row)
	}
	return s, rows
}

// compare gives the number of rows for which the call did not hand over.
func (s sqliteCall) compare(t *testing.T, db *sql.DB, rows [][]types.Value) (answered int) {
	t.Helper()
	results, err := s.onOurEngine(rows)
	if _, handsOver := errors.AsType[*sqlerr.NeedsSQLite](err); handsOver {
		for i := 0; i < len(rows) && len(rows) > 1; i++ {
			answered += s.compare(t, db, rows[i:i+1])
		}
		return answered
	}
	query := "SELECT " + inSQLite(s.name, s.columns)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	for i, row := range rows {
		var params []any
		for _, v := range row {
			params = append(params, asDriverValue(v))
		}
		var want any
		if err := db.QueryRow(query, params...).Scan(&want); err != nil {
			if strings.HasPrefix(err.Error(), "no such function") {
				t.Skipf("%v; go-sqlite3 has the maths functions with -tags sqlite_math_functions", err)
			}
			// A NULL path gives NULL, though SQLite first finds fault with the JSON.
			if err.Error() != "malformed JSON" || !slices.Contains(params, nil) {
				want = err
			}
		}
		if showDriverValue(results[i]) != showDriverValue(want) {
			t.Fatalf("%s with %#v\n got %s\nwant %s", query, params, showDriverValue(results[i]), showDriverValue(want))
		}
	}
	return len(rows)
}

func TestAgainstSQLite(t *testing.T) {
	db, err := sql.Open("sqlite3 with regexp", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tested := []string{"random"}
	for line := range strings.Lines(strings.TrimSpace(sqliteCalls)) {
		names, args, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			tested = append(tested, name)
			t.Run(name, func(t *testing.T) {
				r, answered, all := rand.New(rand.NewPCG(*sqliteSeed, uint64(len(tested)))), 0, 0
				for range *sqliteBatches {
					call, rows := drawCall(r, name, strings.Fields(args))
					answered, all = answered+call.compare(t, db, rows), all+len(rows)
				}
				if answered < all*2/3 {
					t.Errorf("%s(%s) answered %d of %d rows, and handed the rest over", name, args, answered, all)
				}
			})
		}
	}
	for _, name := range function.SQLite.Names() {
		if function.SQLite.KindOf(name) == function.KindScalar && !slices.Contains(tested, name) {
			t.Errorf("%s is not compared with SQLite", name)
		}
	}
}

// SQLite embeds JSON that a function has just made, and quotes other text.
func TestJSONInsideJSON(t *testing.T) {
	const handsOver = ""
	for sql, want := range map[string]string{
		"json_object('k', '[1]', 'l', json_array(1, json(a)))": `{"k":"[1]","l":[1,[1]]}`,
		"json_array(a -> '$')":                                 `[[1]]`,
		"json_array(a, a ->> '$')":                             `["[1]","[1]"]`,
		"json_quote(json_extract(a, '$[0]', '$'))":             `[1,[1]]`,
		"json_array(json_extract(a, '$'))":                     handsOver,
		"json_array(CAST(json_extract(a, '$') AS TEXT))":       handsOver,
		"json_array(coalesce(json(a), a))":                     handsOver,
		"json_array((SELECT json(a)))":                         handsOver,
	} {
		results, err := evaluateIn(dialect.SQLite, sql, []types.Type{types.Text}, []types.Value{types.TextValue("[1]")})
		if _, handedOver := errors.AsType[*sqlerr.NeedsSQLite](err); handedOver && want == handsOver {
			continue
		}
		if err != nil || results[0].Str != want {
			t.Errorf("%s gives %v (%v), not %s", sql, results, err, want)
		}
	}
}
