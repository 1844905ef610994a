package local

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
)

// filterSource is a column of a finished stage.
type filterSource struct {
	stage int
	key   expr.ColumnID
}

type builtFilter struct {
	keys    *kernel.RuntimeFilter
	account *memory.Account
}

// runtimeFilters builds those of a leaf's runtime filters that may pay.
// logs, if not nil, receives an entry for each that does.
func (x *stageRun) runtimeFilters(
	leaf stages.Node, wanted []stages.RuntimeFilter, logs []*filterLog,
) ([]catalog.RuntimeFilter, error) {
	columns := leaf.Info().Columns
	scan, _ := leaf.(*stages.Scan)
	if scan != nil {
		columns = scan.Request.Columns
	}
	var filters []catalog.RuntimeFilter
	for i, filter := range wanted {
		from, column := x.query.outputs[filter.Stage], expr.Position(columns, filter.Column)
		if from == nil || from.rows == nil || column < 0 {
			continue
		}
		key := expr.Position(from.columns, filter.Key)
		if key < 0 || filter.Value == nil && !mayPay(scan, column, from.rows, key) {
			continue
		}
		keys, err := x.buildFilter(x.meter(leaf), filterSource{filter.Stage, filter.Key}, from.rows, key)
		if err != nil {
			return nil, err
		}
		log := &filterLog{kind: keys.Kind()}
		if logs != nil {
			logs[i] = log
		}
		built := catalog.RuntimeFilter{Column: column, Value: filter.Value, Keys: keys, Counts: &log.counts}
		if scan != nil && catalog.TraitsOf(scan.Table).StoresRows() && keys.Keys <= catalog.MaxListedKeys {
			if built.List, err = listKeys(x.env(x.meter(leaf)), from.rows, key); err != nil {
				return nil, err
			}
		}
		filters = append(filters, built)
	}
	return filters, nil
}

// listKeys gives the distinct values of a column but NULL, in order. It gives none if they take much memory.
func listKeys(env operator.Env, rows *exchange.Exchange, key int) (list []types.Value, _ error) {
	const mostBytes = 1 << 20
	bytes := 0
	err := env.Each(rows.AllPages(), []int{key}, func(b *vector.Batch) error {
		for row := 0; row < b.Rows && bytes <= mostBytes; row++ {
			if value := b.Columns[0].Value(row); !value.Null {
				list, bytes = append(list, value), bytes+len(value.Str)
			}
		}
		return nil
	})
	if err != nil || bytes > mostBytes {
		return nil, err
	}
	slices.SortFunc(list, types.Compare)
	return slices.Compact(list), nil
}

// mayPay is false for a filter that costs more to build than the scan does to run,
// or whose keys fill nearly the whole range of the scan's column.
func mayPay(scan *stages.Scan, column int, source *exchange.Exchange, key int) bool {
	const fewKeys = 4096
	if scan == nil {
		return true
	}
	keys, _ := exchange.Size(source.AllPages())
	if keys > fewKeys && keys > 2*scan.Table.Rows().Rows {
		return false
	}
	sketch, statistics := source.Sketch(key), scan.Table.Statistics(scan.Request.Fields[column])
	if sketch == nil || !sketch.Ranged || statistics.Min == nil || statistics.Max == nil {
		return true
	}
	low, high := statistics.Min.I64, statistics.Max.I64
	return sketch.Min > low || sketch.Max < high || sketch.Distinct() < 0.9*(float64(sketch.Max)-float64(sketch.Min)+1)
}

func (x *stageRun) buildFilter(
	m *meter, source filterSource, rows *exchange.Exchange, key int,
) (*kernel.RuntimeFilter, error) {
	if built := x.filters[source]; built != nil {
		return built.keys, nil
	}
	env := x.env(m)
	env.Allowance = (x.limit/8 - x.filterBytes()) * 3 / 4
	keys, err := join.NewRuntimeFilter(env, rows, key, x.helpers(m))
	if err == nil {
		x.filters[source] = &builtFilter{keys, m.account}
	}
	return keys, err
}

func (x *stageRun) filterBytes() (total int64) {
	for _, built := range x.filters {
		total += 8 * int64(cap(built.keys.Bitmap)+cap(built.keys.Bloom))
	}
	return total
}

func (x *stageRun) freeFilters() {
	for _, built := range x.filters {
		built.account.Free(memory.Bytes(built.keys.Bitmap))
		built.account.Free(memory.Bytes(built.keys.Bloom))
	}
}
