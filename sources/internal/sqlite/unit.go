package sqlite

import (
	"fmt"
	"math"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// A column of numeric times has one unit. No single number tells it: 253402300799 is 9999-12-31 in seconds and a day
// of 1978 in milliseconds. So a sample of the column votes.

// timeUnit is what the numbers of a time column count.
type timeUnit struct {
	remark string
	// micros is the length of the unit, and epoch the number that stands for 1970-01-01.
	micros, epoch float64
	// Numbers of a size from low to high suggest the unit.
	low, high float64
}

var timeUnits = [...]timeUnit{
	{remarkUnit + "seconds since 1970", 1e6, 0, 1e8, 1e10},
	{remarkUnit + "milliseconds since 1970", 1e3, 0, 1e11, 1e13},
	{remarkUnit + "microseconds since 1970", 1, 0, 1e14, 1 << 53},
	{remarkUnit + "Julian days", microsPerDay, 2440587.5, 1721425.5, 5373484.5}, // The years 1 to 9999.
}

// moment gives a number's microseconds since 1970, if it lies in the years 1 to 9999.
func (u *timeUnit) moment(stored capi.Value) (micros int64, fits bool) {
	exact := (stored.Float() - u.epoch) * u.micros
	switch {
	case !(exact >= types.MinFourDigitDate*microsPerDay && exact <= (types.MaxFourDigitDate+1)*microsPerDay):
		return 0, false
	case u.epoch != 0: // A Julian day is no finer than a millisecond.
		return int64(math.Round(exact/1000)) * 1000, true
	case stored.Kind == capi.Integer:
		return stored.Int * int64(u.micros), true
	}
	return int64(math.Round(exact)), true
}

// around gives two literals: every number that is read as micros is at least below, and less than above.
func (u *timeUnit) around(micros float64) (below, above string) {
	const slack = 2000
	return realText((micros-slack)/u.micros + u.epoch), realText((micros+slack)/u.micros + u.epoch)
}

// unitVotes counts, for each unit, the numbers that suggest it, and those that then lie in the years 1980 to 2099.
type unitVotes struct {
	suggest, recent [len(timeUnits)]int
	// small counts the numbers other than zero that suggest none, such as 2024 or 20240131.
	small int
}

func (v *unitVotes) add(stored capi.Value) {
	const from1980, to2100, lastDaySeconds = 3652 * microsPerDay, 47482 * microsPerDay, types.MaxFourDigitDate * 86400
	n := stored.Float()
	if !stored.IsNumber() || n == 0 {
		return
	}
	if math.Abs(n-lastDaySeconds) <= 2*86400 { // Applications write 9999-12-31 for "never".
		v.suggest[0]++
		return
	}
	for i, u := range timeUnits {
		if size := math.Abs(n); size >= u.low && size < u.high && (n > 0 || u.epoch == 0) {
			micros := (n - u.epoch) * u.micros
			v.suggest[i]++
			v.recent[i] += types.BoolToInt(micros >= from1980 && micros < to2100)
			return
		}
	}
	v.small++
}

// winner gives the unit with the most recent times, and else the one that is most suggested. It is nil if there are
// only small numbers. Mixed says that recent times in another unit are too many to be chance.
func (v *unitVotes) winner() (unit *timeUnit, mixed bool) {
	const chanceShare = 20
	best := 0
	for i := range timeUnits {
		if v.recent[i] > v.recent[best] || v.recent[i] == v.recent[best] && v.suggest[i] > v.suggest[best] {
			best = i
		}
	}
	for i, recent := range v.recent {
		mixed = mixed || i != best && recent*chanceShare > v.recent[best] && (recent > 1 || recent == v.recent[best])
	}
	if v.suggest[best] == 0 && v.small > 0 {
		return nil, false
	}
	return &timeUnits[best], mixed
}

// settleUnit gives a time column its unit. If the sample does not tell, the column is searched once a number is met.
func (t *table) settleUnit(c *column, seen census) {
	votes := seen.units
	isTold := votes.suggest != [len(timeUnits)]int{}
	c.storesNumbers = isTold && seen.of[capi.Integer]+seen.of[capi.Real] > seen.of[capi.Text]
	c.unit = sync.OnceValues(func() (*timeUnit, error) {
		if !isTold {
			number := "typeof(" + c.sql + ") IN ('integer', 'real') AND " + c.collated(binaryCollation).sql + " <> 0"
			numbers := statement{list: c.sql, from: t.from, where: []string{number}, limit: sampleRows}
			vote := func(cells *capi.Cells, row int) { votes.add(cells.Peek(0, row)) }
			if err := t.snapshot.each(t.ctx, numbers.String(), vote); err != nil {
				return nil, err
			}
		}
		unit, mixed := votes.winner()
		if mixed {
			return nil, MisfitError(fmt.Sprintf("column %s of %s holds times in several units, such as seconds and "+
				"milliseconds; to read the numbers as text, add --as-text %s",
				c.sql, quoteName(t.name), shellWord(t.name+":"+c.name)))
		}
		return unit, nil
	})
}
