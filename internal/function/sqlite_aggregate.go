package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
)

func sqliteAggregateTopic() topic {
	return topic{title: "Aggregates", kind: KindAggregate,
		intro: "Aggregates skip NULLs, and each also works with `OVER`. " +
			"Sums of reals are compensated, and plans show them as `fsum` and `favg`. " +
			"Their last digits can differ from SQLite's only where the values all but cancel.",
		definitions: []definition{
			{
				names: "count", usage: "count(*); count(x)", doc: "The number of rows or of values.",
				aggregate: asInPostgres("count"),
			},
			{
				names: "sum", usage: "sum(x)", aggregate: sqliteSum("sum", CompensatedSum),
				doc: "An integer if all values are integers, and else a real.",
			},
			{usage: "total(x)", doc: "The sum as a real, and 0.0 over no rows."},
			{names: "avg", usage: "avg(x)", doc: "The mean, as a real.", aggregate: sqliteSum("avg", CompensatedMean)},
			{names: "min", usage: "min(x)", doc: "The least value.", aggregate: asInPostgres("min")},
			{names: "max", usage: "max(x)", doc: "The greatest value.", aggregate: asInPostgres("max")},
			{
				names: "group_concat string_agg", usage: "group_concat(x [, separator] [ORDER BY ...])",
				doc: "The values as text, joined by the separator or by commas.",
				aggregate: func(args []types.Type) *Aggregate {
					return asInPostgres("string_agg")(slices.Repeat(takes{text}, len(args)))
				},
			},
		}}
}

func sqliteWindowTopic() topic {
	t := windowTopic()
	t.intro = "These need `OVER`. SQLite runs a query in which `n` or `rows` is negative or not constant."
	for i := range t.definitions {
		t.definitions[i].aggregate = asInPostgres(t.definitions[i].name())
	}
	return t
}

// asInPostgres resolves a function that means the same in both dialects, if no argument needs to change its class.
func asInPostgres(name string) aggregateForm {
	return func(args []types.Type) *Aggregate {
		a, err := ResolveWindow(name, args)
		if err != nil {
			return nil
		}
		for i, t := range args {
			if t != types.Null && t != a.Params[i] {
				return nil
			}
		}
		return a
	}
}

// sqliteSum resolves sum or avg. A sum of integers is a decimal, which the binder casts back.
func sqliteSum(name, ofReals string) aggregateForm {
	return func(args []types.Type) *Aggregate {
		switch {
		case len(args) != 1:
			return nil
		case args[0] == bigint, args[0] == types.Null:
			return asInPostgres(name)(takes{bigint})
		}
		return &Aggregate{Name: ofReals, Params: takes{double}, Result: double}
	}
}
