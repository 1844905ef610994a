package function

import (
	"slices"

	"github.com/daftui/daftui/internal/types"
)

// Aggregate is an aggregate or window function, resolved for the types of its arguments.
type Aggregate struct {
	// Name is the canonical one, by which the engine knows it.
	Name string
	// Params are the types to which the binder casts the arguments, and then Defaults.
	Params []types.Type
	// Defaults are the constants to append for the arguments that were left out.
	Defaults []types.Value
	Result   types.Type
	// Holistic means that it needs all of a group's values at once, in order.
	Holistic bool
}

// ResolveWindow resolves a window function or an aggregate, with or without OVER.
// count(*) is count without arguments.
func ResolveWindow(name string, args []types.Type) (*Aggregate, error) {
	if kind := KindOf(name); kind != KindAggregate && kind != KindWindow {
		return nil, unknown(name)
	}
	e := registry()[name][0]
	a := e.aggregate(args)
	if a == nil || len(a.Params) != len(args)+len(a.Defaults) {
		return nil, mismatch(name, args)
	}
	if a.Name == "" {
		a.Name = e.name()
	}
	a.Holistic = e.aggregateTraits.Holistic != NotHolistic
	return a, nil
}

type aggregateForm = func(args []types.Type) *Aggregate

// over is an aggregate with fixed types. The last parameters may be left out if they have defaults.
func over(params takes, result types.Type, defaults ...types.Value) aggregateForm {
	return func(args []types.Type) *Aggregate {
		missing := len(params) - len(args)
		r := request{args: args, constants: make([]*types.Value, len(args))}
		if missing < 0 || missing > len(defaults) || !r.accepts(params[:len(args)]) {
			return nil
		}
		return &Aggregate{Params: params, Result: result, Defaults: defaults[len(defaults)-missing:]}
	}
}

// overAny is an aggregate that gives the type of its first argument.
func overAny(rest ...types.Type) aggregateForm {
	return func(args []types.Type) *Aggregate {
		if len(args) == 0 {
			return nil
		}
		return over(slices.Concat(args[:1], rest), args[0])(args)
	}
}

func resolveCount(args []types.Type) *Aggregate {
	return &Aggregate{Params: args[:min(len(args), 1)], Result: bigint}
}

func resolveSketch(args []types.Type) *Aggregate {
	if len(args) != 1 {
		return nil
	}
	return resolveCount(args)
}

// summed is the type in which sum and avg take a value. A condition counts as 1 or 0, as in SQLite.
func summed(args []types.Type) (types.Type, bool) {
	switch {
	case len(args) != 1:
		return types.Null, false
	case args[0] == boolean, args[0] == types.Null:
		return integer, true
	case args[0].IsFloat():
		return double, true
	}
	return args[0], args[0].IsExact() || args[0] == interval
}

func resolveSum(args []types.Type) *Aggregate {
	t, found := summed(args)
	switch {
	case !found:
		return nil
	case t == smallint, t == integer:
		return &Aggregate{Params: takes{t}, Result: bigint}
	case t.IsExact():
		return &Aggregate{Params: takes{t}, Result: types.Decimal(types.MaxPrecision, int(t.Scale))}
	}
	return &Aggregate{Params: takes{t}, Result: t}
}

func resolveAverage(args []types.Type) *Aggregate {
	switch t, found := summed(args); {
	case !found:
		return nil
	case t == interval:
		return &Aggregate{Params: takes{t}, Result: t}
	default:
		return &Aggregate{Params: takes{t}, Result: double}
	}
}

func resolveBits(args []types.Type) *Aggregate {
	if len(args) == 1 && args[0].IsInteger() {
		return overAny()(args)
	}
	return over(takes{bigint}, bigint)(args)
}

func resolveStringAgg(args []types.Type) *Aggregate {
	if len(args) > 0 {
		args = slices.Concat(takes{text}, args[1:])
	}
	return over(takes{text, text}, text, types.TextValue(","))(args)
}

func resolveMedian(args []types.Type) *Aggregate {
	if len(args) != 1 {
		return nil
	}
	a := over(takes{double, double}, double, types.DoubleValue(0.5))(args)
	if a != nil {
		a.Name = "percentile_cont"
	}
	return a
}

func resolveShift(args []types.Type) *Aggregate {
	if len(args) == 0 {
		return nil
	}
	t := args[0]
	if len(args) == 3 {
		args = slices.Clone(args)
		if common, found := types.Common(t, args[2]); found {
			t = common
		} else if args[2] == text {
			args[2] = t // a quoted literal
		}
	}
	return over(takes{t, bigint, t}, t, types.IntValue(1), types.NullOf(t))(args)
}

func aggregateTopic() topic {
	one, two := over(takes{double}, double), over(takes{double, double}, double)
	return topic{title: "Aggregates", kind: KindAggregate,
		intro: "Aggregates skip NULLs, and all but `count` give NULL over no rows. Each also works with `OVER`.",
		definitions: []definition{
			{
				names:           "count",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesCount},
				usage:           "count(*); count(x); count(DISTINCT (x, y))",
				doc:             "The number of rows, of values, or of combinations.",
				aggregate:       resolveCount,
			},
			{
				names:           "sum",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesSum},
				usage:           "sum(number); sum(interval)",
				doc: "Integers and decimals add up exactly, to 38 digits. " +
					"As in PostgreSQL, a sum of `INTEGER` is a `BIGINT`, and one of `BIGINT` a decimal. " +
					"A condition counts as 1 or 0.",
				aggregate: resolveSum,
			},
			{
				names:           "avg mean",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMean},
				usage:           "avg(number); avg(interval)",
				doc:             "The mean. That of numbers is a double.",
				aggregate:       resolveAverage,
			},
			{
				names:           "min",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMin},
				usage:           "min(x)",
				doc:             "The least value.",
				aggregate:       overAny(),
			},
			{
				names:           "max",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMax},
				usage:           "max(x)",
				doc:             "The greatest value.",
				aggregate:       overAny(),
			},
			{
				names:           "any_value arbitrary",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesFirst},
				usage:           "any_value(x [ORDER BY ...])",
				doc:             "One of the values; with an order, the first.",
				aggregate:       overAny(),
			},
			{
				usage: "first(x ORDER BY ...); last(x ORDER BY ...)",
				doc:   "The value in the first or last row, even if it is NULL.",
			},
			{
				usage: "arg_min(x, key); arg_max(x, key)",
				doc:   "The value in the row with the least or greatest key. Also `min_by`, `max_by`.",
			},
			{usage: "count_if(condition)", doc: "The number of rows for which it is true. Also `countif`."},
			{
				names:           "approx_count_distinct approx_distinct",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesSketch},
				usage:           "approx_count_distinct(x)",
				doc: "About `count(DISTINCT x)`, from a HyperLogLog sketch of 4 KiB. It is exact up to 256 values, " +
					"and with `OVER`. Otherwise its standard error is 1.6%.",
				aggregate: resolveSketch,
			},
			{usage: "total(number)", doc: "SQLite's sum: a double, and 0 over no rows."},
			{
				names:           "bool_and every",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMin},
				usage:           "bool_and(condition)",
				doc:             "Whether all are true.",
				aggregate:       over(takes{boolean}, boolean),
			},
			{
				names:           "bool_or",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMax},
				usage:           "bool_or(condition)",
				doc:             "Whether any is true.",
				aggregate:       over(takes{boolean}, boolean),
			},
			{
				names:           "bit_and",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesBitAnd},
				usage:           "bit_and(integer)",
				doc:             "The bits that are set in all.",
				aggregate:       resolveBits,
			},
			{
				names:           "bit_or",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesBitOr},
				usage:           "bit_or(integer)",
				doc:             "The bits that are set in any.",
				aggregate:       resolveBits,
			},
			{
				names:           "bit_xor",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesBitXor},
				usage:           "bit_xor(integer)",
				doc:             "The bits that are set in an odd number.",
				aggregate:       resolveBits,
			},
			{
				names:           "var_samp variance",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "var_samp(number)",
				doc:             "The variance of a sample.",
				aggregate:       one,
			},
			{
				names:           "var_pop",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "var_pop(number)",
				doc:             "The variance of a population.",
				aggregate:       one,
			},
			{
				names:           "stddev_samp stddev",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "stddev_samp(number)",
				doc:             "The standard deviation of a sample.",
				aggregate:       one,
			},
			{
				names:           "stddev_pop",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "stddev_pop(number)",
				doc:             "The standard deviation of a population.",
				aggregate:       one,
			},
			{
				names:           "covar_samp",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "covar_samp(number, number)",
				doc:             "The covariance of a sample.",
				aggregate:       two,
			},
			{
				names:           "covar_pop",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "covar_pop(number, number)",
				doc:             "The covariance of a population.",
				aggregate:       two,
			},
			{
				names:           "corr",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "corr(number, number)",
				doc:             "Pearson's correlation.",
				aggregate:       two,
			},
			{
				names:           "regr_slope",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "regr_slope(y, x)",
				doc:             "The slope of the least-squares line.",
				aggregate:       two,
			},
			{
				names:           "regr_intercept",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "regr_intercept(y, x)",
				doc:             "The value of the least-squares line where x is zero.",
				aggregate:       two,
			},
			{
				names:           "regr_r2",
				aggregateTraits: AggregateTraits{Accumulator: AccumulatesMoments},
				usage:           "regr_r2(y, x)",
				doc:             "The share of y's variance that the least-squares line explains.",
				aggregate:       two,
			},
			{
				names:           "median",
				aggregateTraits: AggregateTraits{Holistic: HolisticContinuousPercentile},
				usage:           "median(number)",
				doc:             "The middle value, or the mean of the middle two.",
				aggregate:       resolveMedian,
			},
			{
				names:           "percentile_cont quantile_cont approx_quantile",
				aggregateTraits: AggregateTraits{Holistic: HolisticContinuousPercentile},
				usage: "percentile_cont(fraction) WITHIN GROUP (ORDER BY number); " +
					"quantile_cont(number, fraction)",
				doc:       "The value at that fraction of the sorted values, interpolated between its neighbours.",
				aggregate: two,
			},
			{
				names:           "percentile_disc quantile_disc quantile",
				aggregateTraits: AggregateTraits{Holistic: HolisticDiscretePercentile},
				usage:           "percentile_disc(fraction) WITHIN GROUP (ORDER BY x); quantile_disc(x, fraction)",
				doc:             "The first of the sorted values that lies at or past that fraction.",
				aggregate:       overAny(double),
			},
			{
				names:           "mode",
				aggregateTraits: AggregateTraits{Holistic: HolisticMode},
				usage:           "mode() WITHIN GROUP (ORDER BY x); mode(x)",
				doc:             "The most frequent value. Of several, the first in order.",
				aggregate:       overAny(),
			},
			{
				names:           "string_agg group_concat listagg",
				aggregateTraits: AggregateTraits{Holistic: HolisticConcatenation},
				usage:           "string_agg(x [, separator] [ORDER BY ...])",
				doc:             "The values as text, joined by the separator or by commas.",
				aggregate:       resolveStringAgg,
			},
			{
				names:           "array_agg list",
				aggregateTraits: AggregateTraits{Holistic: HolisticCollection},
				usage:           "array_agg(x [ORDER BY ...]); list(x [ORDER BY ...])",
				doc:             "A list of the values, NULLs too. Over no rows it is NULL.",
				aggregate:       resolveArrayAgg,
			},
		}}
}

func windowTopic() topic {
	return topic{title: "Window functions", kind: KindWindow,
		intro: "These need `OVER`. Rows that tie in its `ORDER BY` are peers. " +
			"`first_value`, `last_value`, `lag(x)` and `lead(x)` take `IGNORE NULLS`.",
		definitions: []definition{
			{
				names:     "row_number",
				usage:     "row_number()",
				doc:       "The row's place in its partition, from 1.",
				aggregate: over(nil, bigint),
			},
			{names: "rank", usage: "rank()", doc: "The place of the row's first peer.", aggregate: over(nil, bigint)},
			{names: "dense_rank", usage: "dense_rank()", doc: "The rank without gaps.", aggregate: over(nil, bigint)},
			{
				names:     "percent_rank",
				usage:     "percent_rank()",
				doc:       "(rank - 1) / (rows - 1).",
				aggregate: over(nil, double),
			},
			{
				names:     "cume_dist",
				usage:     "cume_dist()",
				doc:       "The share of rows up to the row's last peer.",
				aggregate: over(nil, double),
			},
			{
				names:     "ntile",
				usage:     "ntile(n)",
				doc:       "Which of n groups of about equal size the row is in.",
				aggregate: over(takes{bigint}, bigint),
			},
			{
				names:           "lag",
				aggregateTraits: AggregateTraits{Picks: PicksPreceding},
				usage:           "lag(x [, rows [, default]])",
				doc:             "The value so many rows earlier.",
				aggregate:       resolveShift,
			},
			{
				names:           "lead",
				aggregateTraits: AggregateTraits{Picks: PicksFollowing},
				usage:           "lead(x [, rows [, default]])",
				doc:             "The value so many rows later.",
				aggregate:       resolveShift,
			},
			{
				names:           "first_value",
				aggregateTraits: AggregateTraits{Picks: PicksFirstInFrame},
				usage:           "first_value(x)",
				doc:             "The value in the frame's first row.",
				aggregate:       overAny(),
			},
			{
				names:           "last_value",
				aggregateTraits: AggregateTraits{Picks: PicksLastInFrame},
				usage:           "last_value(x)",
				doc:             "The value in the frame's last row.",
				aggregate:       overAny(),
			},
			{
				names:           "nth_value",
				aggregateTraits: AggregateTraits{Picks: PicksNthInFrame},
				usage:           "nth_value(x, n)",
				doc:             "The value in the frame's row n, from 1.",
				aggregate:       overAny(bigint),
			},
		}}
}
