package function_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func extremeValues() (values []types.Value) {
	add := func(t types.Type, list string) {
		values = append(values, types.NullOf(t))
		for source := range strings.SplitSeq(list, ";") {
			values = append(values, check(types.Parse(t, source)))
		}
	}
	add(types.Boolean, "true")
	add(types.Integer, "0;1;-1;3;40;-40;2147483647;-2147483648")
	add(types.BigInt, "2;9223372036854775807;-9223372036854775808")
	add(types.Decimal(3, 2), "-9.99;0.5")
	add(types.Decimal(38, 0), strings.Repeat("9", 38))
	add(types.Decimal(38, 38), "-."+strings.Repeat("9", 38))
	add(types.Real, "3e38")
	add(types.Double, "0;NaN;Infinity;-1.7e308;5e-324;2.5")
	add(types.Text, `;a;é日;%;\;[;[^;(;%-;%5.;%d%s;%Y%J%e;"FM;FM0,.;day;week;second;epoch;UTC;hex;g;`+
		`12;2024-06-01;+1e300 years;-9999 years;unixepoch;99999999:00;`+"\xff")
	add(types.Blob, `\xff00`)
	add(types.Date, "4713-01-01 BC;0001-01-01;9999-12-31;250000-12-31")
	add(types.Time, "00:00;24:00")
	add(types.Timestamp, "4713-01-01 BC;0001-01-01;9999-12-31 23:59:59.999999;250000-12-31 23:59:59.999999")
	add(types.TimestampTZ, "1969-12-31 23:59:59.5")
	add(types.Interval, "0;1 day;-2147483648 months;2147483647 days;9223372036854775807 us")
	return append(values, types.NullOf(types.Null))
}

// Whatever the arguments, a function must not crash, must not fail unless it says that it can,
// and must give for constants what it gives for columns.
func TestExtremeArguments(t *testing.T) {
	values, r := extremeValues(), rand.New(rand.NewPCG(*seed, 1))
	operators := strings.Fields("+ - * / % & | # ~ ~* << >> || like ilike")
	for _, name := range slices.Concat(function.Names(), operators) {
		if function.KindOf(name) != function.KindScalar || name == "random" {
			continue
		}
		for range 50 * *samples {
			args := make([]types.Value, r.IntN(4)+r.IntN(2))
			for i := range args {
				args[i] = values[r.IntN(len(values))]
			}
			if fault := tryCall(name, args, r.IntN(16)); fault != "" {
				t.Errorf("%s%q: %s", name, args, fault)
				break
			}
		}
	}
}

func tryCall(name string, args []types.Value, constantBits int) (fault string) {
	defer func() {
		if crash := recover(); crash != nil {
			fault = fmt.Sprint(crash)
		}
	}()
	b, constants := &vector.Batch{Rows: 2}, make([]*types.Value, len(args))
	var columns []expr.Column
	for i, v := range args {
		columns, b.Columns = append(columns, expr.Column{ID: expr.ColumnID(i + 1), Type: v.Type}),
			append(b.Columns, vector.FromValues(v.Type, types.NullOf(v.Type), v))
		if constantBits>>i&1 != 0 {
			constants[i] = &args[i]
		}
	}
	f, err := function.Resolve(name, expr.Types(columns), constants)
	if err != nil {
		return ""
	}
	mixed, constant := expr.Call(f), expr.Call(f)
	for i, v := range args {
		constant.Args = append(constant.Args, expr.Cast(expr.Const(v), f.Params[i]))
		if mixed.Args = append(mixed.Args, constant.Args[i]); constants[i] == nil {
			mixed.Args[i] = expr.Cast(expr.Ref(columns[i]), f.Params[i])
		}
	}
	want, wantErr := expr.Fold(constant)
	got, err := check(expr.NewEvaluator(nil, []*expr.Expr{mixed}, columns)).Eval(b)
	switch {
	case err != nil && !mixed.Fallible() && (!f.Result.IsFloat() || !strings.HasPrefix(err.Error(), "overflow")):
		return "not fallible, but: " + err.Error()
	case wantErr == nil && err == nil && got[0].Value(1).SQL() != want.SQL():
		return fmt.Sprintf("got %s, but %s for constants", got[0].Value(1), want)
	case f.Strict && wantErr == nil && err != nil:
		return "fails only for columns: " + err.Error()
	}
	return ""
}

func TestEveryCastOfExtremeValues(t *testing.T) {
	values := extremeValues()
	for _, v := range values {
		for _, target := range values {
			if !function.CanCast(v.Type, target.Type) || target.Type == types.Null {
				continue
			}
			got, err := expr.Fold(expr.Cast(expr.Const(v), target.Type))
			tried, tryErr := expr.Fold(&expr.Expr{Op: expr.OpTryCast, Type: target.Type,
				Args: []*expr.Expr{expr.Const(v)}})
			if err != nil {
				got = types.NullOf(target.Type)
			}
			if tryErr != nil || tried.SQL() != got.SQL() ||
				err != nil && !function.Cast(v.Type, target.Type, false).Fallible {
				t.Errorf("%s as %s: CAST gives %s, %v, and TRY_CAST %s, %v", v.SQL(), target.Type, got, err, tried,
					tryErr)
			}
		}
	}
}
