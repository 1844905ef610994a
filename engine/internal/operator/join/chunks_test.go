package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/daftui/daftui/engine/internal/operator/operatortest"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

const smallAllowance = 32 << 10

type condition func(probe, build []*expr.Expr) *expr.Expr

// unrelatedConditions are over four columns of each side, the last two of which are a range that holds every value.
var unrelatedConditions = map[string]condition{
	"two keys": func(p, b []*expr.Expr) *expr.Expr {
		return expr.Or(expr.Test(expr.OpEq, p[0], b[0]), expr.Test(expr.OpEq, p[1], b[1]))
	},
	"two keys and a range": func(p, b []*expr.Expr) *expr.Expr {
		return expr.Or(expr.Test(expr.OpEq, p[0], b[0]), between(p[0], b[1], b[1]), expr.Test(expr.OpEq, p[1], b[1]))
	},
	"a wide range before a narrow one": func(p, b []*expr.Expr) *expr.Expr {
		return expr.And(between(p[0], b[2], b[3]), between(p[1], b[1], b[1]))
	},
}

func between(x, low, high *expr.Expr) *expr.Expr {
	return expr.And(expr.Test(expr.OpGe, x, low), expr.Test(expr.OpLe, x, high))
}

// joinRandomRows joins random rows, of which a tenth are on both sides. It counts the bytes read back from disk.
func joinRandomRows(t *testing.T, spec Spec, test condition, rows int, allowance int64) (lines []string, read int64) {
	env, free := operatortest.SpillingEnv(t, allowance, 32)
	defer free()
	schema := slices.Repeat([]types.Type{types.BigInt}, 4)
	spec.Probe, spec.Build, spec.Mark = operatortest.Columns(1, schema...), operatortest.Columns(11, schema...), 99
	if spec.Output = slices.Concat(spec.Probe, spec.Build); spec.ProbeRows == Marked || spec.BuildRows == Marked {
		spec.Output = append(spec.Output, expr.Column{ID: spec.Mark, Type: types.Boolean})
	}
	spec.Residual = test(expr.Refs(spec.Probe), expr.Refs(spec.Build))
	var sides [2][]*vector.Batch
	for i := range sides {
		column := func(seed int64) func(int64) int64 {
			return func(row int64) int64 {
				own := min(row%10, 1) * int64(i)
				return rand.New(rand.NewPCG(uint64(2*seed+own), uint64(row))).Int64N(2 * int64(rows))
			}
		}
		sides[i] = operatortest.Integers(rows, column(0), column(1),
			func(int64) int64 { return -1 }, func(int64) int64 { return 1 << 40 })
	}
	err := run(env, &spec, sides[probeSide], sides[buildSide], func(b *vector.Batch) error {
		lines = append(lines, vectortest.Lines(b)...)
		return nil
	})
	if err != nil || env.Account.Budget().Used() != 0 {
		t.Fatalf("%v; %d bytes left reserved", err, env.Account.Budget().Used())
	}
	if m := spec.Matches; spec.Pairs {
		lines = append(lines, fmt.Sprint("counts: ", m.Pairs.Load(), m.ProbeRows.Load(), m.BuildRows.Load()))
	}
	slices.Sort(lines)
	return lines, env.Account.ReadBack.Load()
}

func TestSeveralPassesAgreeWithOneTable(t *testing.T) {
	const rows = 2000
	for name, test := range unrelatedConditions {
		for _, kind := range kinds {
			want, _ := joinRandomRows(t, kind, test, rows, 8<<20)
			if got, _ := joinRandomRows(t, kind, test, rows, smallAllowance); !slices.Equal(got, want) {
				t.Errorf("%s, %+v: got %d rows, which are not the %d of one table", name, kind, len(got), len(want))
			}
		}
	}
}

func TestChunksReadRowsFewTimes(t *testing.T) {
	const rows, factor = 2000, 8
	for name, test := range unrelatedConditions {
		_, small := joinRandomRows(t, Spec{ProbeRows: Matched}, test, rows, smallAllowance)
		_, large := joinRandomRows(t, Spec{ProbeRows: Matched}, test, factor*rows, smallAllowance)
		if large > 2*factor*small {
			t.Errorf("%s: %d times the rows read back %d times the bytes", name, factor, large/small)
		}
	}
}
