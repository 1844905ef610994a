package function_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/logical"
)

// cancelledSoon gives a context that is cancelled while the caller is at work.
func cancelledSoon(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	timer := time.AfterFunc(30*time.Millisecond, cancel)
	t.Cleanup(func() { timer.Stop() })
	return ctx
}

// expectCancelled fails unless work ends with the context's error. Left alone, the work takes many minutes.
func expectCancelled(t *testing.T, work func() error) {
	t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- work() }()
	select {
	case err := <-ended:
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want cancellation", err)
		}
	case <-time.After(time.Minute):
		t.Fatal("the call goes on after it was cancelled")
	}
}

// callOnTexts evaluates a function over a batch in which every row has the same arguments.
func callOnTexts(ctx context.Context, name string, rows int, texts ...string) error {
	batch := &vector.Batch{Rows: rows}
	var columns []expr.Column
	var args []*expr.Expr
	for i, s := range texts {
		column := expr.Column{ID: expr.ColumnID(i + 1), Type: types.Text}
		columns, args = append(columns, column), append(args, expr.Ref(column))
		v := vector.New(types.Text, rows)
		copy(v.Str, slices.Repeat([]string{s}, rows))
		batch.Columns = append(batch.Columns, v)
	}
	f := check(function.Resolve(name, expr.Types(columns), nil))
	f.StopWhenDone(ctx)
	_, err := check(expr.NewEvaluator(nil, []*expr.Expr{expr.Call(f, args...)}, columns)).Eval(batch)
	return err
}

func TestLongCallsStopWhenCancelled(t *testing.T) {
	const million = 1 << 20
	as, accents := strings.Repeat("a", 8*million), strings.Repeat("é", 4*million)
	wideSet := strings.Repeat("è", million) + "é"
	slowRegexp := strings.Repeat(".{1,900}", 10) + "b"
	nested := strings.Repeat("[", 9000) + `"` + as + `"` + strings.Repeat("]", 9000)
	for _, c := range []struct {
		name string
		rows int
		args []string
	}{
		// One value takes long.
		{"levenshtein", 1, []string{as, accents}},
		{"like", 1, []string{as, "%" + strings.Repeat("a_", 50_000) + "b%"}},
		{"ilike", 1, []string{as, "%" + strings.Repeat("A_", 50_000) + "b%"}},
		{"~", 1, []string{accents, slowRegexp}},
		{"regexp_substr", 1, []string{as, slowRegexp}},
		{"regexp_count", 1, []string{as[:200_000], "a*b|a"}},
		{"regexp_replace", 1, []string{as, "a*b|a", "", "g"}},
		{"glob", 1, []string{strings.Repeat("*?", 5000) + "b", as}},
		{"translate", 1, []string{accents, wideSet, "e"}},
		{"btrim", 1, []string{accents, wideSet}},
		{"->", 1, []string{nested, "$" + strings.Repeat("[-1]", 9000)}},
		// The batch takes long.
		{"length", 4096, []string{accents}},
		{"strpos", 4096, []string{accents, wideSet}},
		{"md5", 4096, []string{as}},
		{"json_valid", 4096, []string{nested}},
		{"replace", 4096, []string{as, "a", ""}},
		{"~", 4096, []string{as, "[bc]"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx := cancelledSoon(t)
			expectCancelled(t, func() error { return callOnTexts(ctx, c.name, c.rows, c.args...) })
		})
	}
}

// The binder must hand the query's context to every call, or a constant could hold up planning.
func TestLongConstantsStopWhenTheQueryIsCancelled(t *testing.T) {
	const slow = "levenshtein(repeat('a', 1000000), repeat('b', 1000000))"
	for _, sql := range []string{"SELECT " + slow, "SELECT 1 LIMIT " + slow} {
		ctx := cancelledSoon(t)
		expectCancelled(t, func() error {
			plan, err := bind.Query(ctx, sql, catalogtest.New())
			if err == nil {
				_, err = expr.Fold(plan.Root.(*logical.Project).Exprs[0])
			}
			return err
		})
	}
}
