package function

// Traits are what the planner and the sources may know about a scalar function, whatever its arguments.
// They ask for a trait and never test a name, so a new function needs only its entry in the registry.
// The zero value claims nothing, and is always safe.
type Traits struct {
	// Precedence says how a call is written as SQL.
	Precedence Precedence
	// Growth bounds a result by the arguments, so that the optimizer can rule out overflow.
	Growth Growth
	// Trend says when the result never falls as an argument rises, so that a test of it is a range of that argument.
	Trend Trend
	// Gauge says what the result tells of the arguments, so that a join can search by a test of it.
	Gauge Gauge
	// Indexable means that SQLite has the function, and that an equality on it is worth an index of its own.
	Indexable bool
	// Pattern is the language in which the second argument describes the text in the first.
	Pattern Pattern
	// TestsPrefix means that the result is whether the first argument starts with the second.
	TestsPrefix bool
	// LowersCase means that the result is the argument with all of its letters in lower case.
	LowersCase bool
	// Recodes marks a call made by a Codebook: results are equal just if the arguments are.
	Recodes bool
	// TextInSQLite means that SQLite's function of this name gives text, where ours gives a date or a time.
	TextInSQLite bool
	// FormatsTime means that one of the first two arguments is a pattern of strftime.
	FormatsTime bool
	// PacksValue marks a call made by Ranked.
	PacksValue bool
	// FirstDirection is that of the first key of such a call.
	FirstDirection Direction
	// Nested is what it does with a list, a struct or a map.
	Nested Nested
	// FollowsJSONPath means that the result is NULL if the second argument, a path, leads nowhere in the first,
	// and otherwise depends only on what it leads to.
	FollowsJSONPath bool
	// Collation names the collation for which a call made by CollationKey gives the key.
	Collation string
	// SeesStorageClass means that the result differs between an integer argument and an equal real.
	SeesStorageClass bool
	// GivesJSON means that SQLite marks the result as JSON, and TakesJSON that the function heeds such a mark.
	// With IsNumber, only arrays and objects have the mark.
	GivesJSON, TakesJSON bool
}

// Precedence is how tightly an operator holds its two operands, as in PostgreSQL.
type Precedence uint8

// The precedences, from the loosest to the tightest.
const (
	PrecedenceNone    Precedence = iota // written as name(arguments)
	PrecedenceLike                      // LIKE and ILIKE, which take NOT before them
	PrecedenceOther                     // ||, ~, -> and so on
	PrecedenceSum                       // + and -
	PrecedenceProduct                   // *, / and %
)

// Growth is a bound on the magnitude of a result.
type Growth uint8

// The bounds.
const (
	GrowthUnknown   Growth = iota
	GrowthSum              // at most the sum of the arguments' magnitudes, plus one for rounding
	GrowthProduct          // at most their product
	GrowthQuotient         // for integers, at most the first argument's
	GrowthRemainder        // at most the first argument's, and less than the second's
)

// Trend is the case in which a result never falls as one argument rises, while the others are constants.
type Trend uint8

// The trends.
const (
	TrendUnknown    Trend = iota
	TrendRises            // with its only argument
	TrendDay              // the same, and the result is the day of a moment or of its text
	TrendSum              // with either argument
	TrendDifference       // with the first
	TrendProduct          // with either, if the other is positive
	TrendQuotient         // with the first, if the second is positive
	TrendTruncation       // with the second, whatever unit the first names
	TrendField            // with the second, if FieldRises is true of the first
	TrendStrftime         // if the pattern of strftime goes from the year downwards
	TrendTemplate         // if the template of to_char does
	TrendLeft             // with the text, if the count is positive
	TrendSubstring        // the same, if the start is 1
)

// FieldRises reports whether a field of a moment never starts again, as a month or an hour does.
func FieldRises(field string) bool { return field == "year" || field == "epoch" }

// FieldIsSeconds reports whether a field of an interval is its whole length in seconds.
func FieldIsSeconds(field string) bool { return field == "epoch" }

// Gauge is a way in which a result follows from the sizes of the arguments.
type Gauge uint8

// The gauges.
const (
	GaugeNone      Gauge = iota
	GaugeMagnitude       // the argument without its sign
	GaugeGreatest        // at least each argument that is not NULL
	GaugeLeast           // at most each argument that is not NULL
	GaugeSeconds         // of an interval, its length in seconds
	GaugeUnits           // the third argument less the second, in the units that the first names, give or take two
)

// Pattern is a language of patterns.
type Pattern uint8

// The languages.
const (
	PatternNone Pattern = iota
	PatternLike         // case-sensitive, so LikePrefix applies
	PatternILike
	PatternGlob
	PatternRegexp
)

// AggregateTraits are what the planner and the operators may know about an aggregate or window function.
// A ranking function has none of them: the window operator holds its code under its name.
type AggregateTraits struct {
	// Accumulator is the state of bounded size that computes the function a row at a time, if there is one.
	Accumulator Accumulator
	// Compensated means that a sum of doubles also keeps what rounding took from it, as SQLite's does.
	Compensated bool
	// Holistic is what the function does with all of a group's values, if it needs them at once and in order.
	Holistic Holistic
	// Picks is the row whose value a window function gives, if it gives one.
	Picks Pick
}

// Accumulator is a kind of running state.
type Accumulator uint8

// The accumulators. All skip NULLs.
const (
	AccumulatesNothing Accumulator = iota
	AccumulatesCount
	AccumulatesSum
	AccumulatesMean // a sum and a count
	AccumulatesMin
	AccumulatesMax
	AccumulatesFirst
	AccumulatesLast
	AccumulatesBitAnd
	AccumulatesBitOr
	AccumulatesBitXor
	AccumulatesMoments // the count, means and co-moments of one or two doubles
	AccumulatesSketch  // an estimate of the number of distinct values
)

// Holistic is a kind of aggregate that has no state of bounded size.
type Holistic uint8

// The holistic aggregates.
const (
	NotHolistic Holistic = iota
	HolisticContinuousPercentile
	HolisticDiscretePercentile
	HolisticMode
	HolisticConcatenation
	HolisticCollection // array_agg; see collect.go
)

// Pick is a row, relative to the current row or to its frame.
type Pick uint8

// The rows that a window function can pick.
const (
	PicksNothing Pick = iota
	PicksPreceding
	PicksFollowing
	PicksFirstInFrame
	PicksLastInFrame
	PicksNthInFrame
)

// LastNonNull names the aggregate that gives the last value in a frame that is not NULL.
// The binder uses it for IGNORE NULLS. A query cannot call it.
const LastNonNull = "last_non_null"

// CompensatedSum and CompensatedMean name what the SQLite dialect makes of sum and avg of reals.
const CompensatedSum, CompensatedMean = "fsum", "favg"

// TraitsOf gives the traits of an aggregate or window function, by any of its names in lower case.
func TraitsOf(name string) AggregateTraits {
	if entries := registry()[name]; entries != nil {
		return entries[0].aggregateTraits
	}
	switch name {
	case LastNonNull:
		return AggregateTraits{Accumulator: AccumulatesLast}
	case CompensatedSum:
		return AggregateTraits{Accumulator: AccumulatesSum, Compensated: true}
	case CompensatedMean:
		return AggregateTraits{Accumulator: AccumulatesMean, Compensated: true}
	}
	return AggregateTraits{}
}

// Counts reports whether the function is a count: it takes * for an argument, and gives 0, not NULL, over no rows.
func (t AggregateTraits) Counts() bool { return t.Accumulator == AccumulatesCount }

// IsPercentile reports whether the function takes a value and a fraction.
func (t AggregateTraits) IsPercentile() bool {
	return t.Holistic == HolisticContinuousPercentile || t.Holistic == HolisticDiscretePercentile
}

// Gathers reports whether the result holds all values, in an order that the call may choose.
func (t AggregateTraits) Gathers() bool {
	return t.Holistic == HolisticConcatenation || t.Holistic == HolisticCollection
}

// IgnoresRepeats reports whether the result is the same however often each row occurs.
func (t AggregateTraits) IgnoresRepeats() bool {
	switch t.Accumulator {
	case AccumulatesMin, AccumulatesMax, AccumulatesFirst, AccumulatesBitAnd, AccumulatesBitOr:
		return true
	}
	return false
}

// Decomposable reports whether a plan can aggregate parts of a group, and then aggregate the results.
func (t AggregateTraits) Decomposable() bool {
	switch t.Accumulator {
	case AccumulatesCount, AccumulatesSum, AccumulatesMean, AccumulatesBitXor:
		return !t.Compensated // The result for each part would be rounded.
	}
	return t.IgnoresRepeats()
}
