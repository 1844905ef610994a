package estimate

import (
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// Column is the estimate for one column.
type Column struct {
	ID expr.ColumnID
	// Distinct values occur in the column. They are taken to be drawn at random
	// from Domain values, which filters on other columns leave as they are.
	Distinct, Domain float64
	// Known says that Domain comes from statistics. Otherwise it is only an upper bound.
	Known        bool
	NullFraction float64
	// NoNulls says that the table has none. An outer join may still add some, and then sets NullFraction.
	NoNulls bool
	// Ranged says that the values are numbers or times from Low to High.
	// Measured says that they are the ends of the very rows described, and not only those of their table.
	Ranged, Measured bool
	Low, High        float64
	// Text is the range of a text column, if known.
	Text *TextRange
	// Dense says that the values are integers close enough together to index an array.
	Dense bool
	// Sorted says that equal values lie together in the table.
	Sorted bool
	// Width is the bytes that one value takes in an exchange.
	Width float64
	// HotShare of the rows hold the value Hot.
	Hot      *types.Value
	HotShare float64
	// Source names the scan of a table that the values come from, if there is one.
	Source Source
	// Within lists key sets that hold all of the column's values. Two columns
	// within one set match far more often than their domain suggests.
	Within []KeySet
}

// Source is one scan of a table. Its columns together take no more values than it has Rows.
type Source struct {
	First expr.ColumnID
	Rows  float64
}

// KeySet is the values of one column of a stage's output.
type KeySet struct {
	Owner    int
	Column   expr.ColumnID
	Distinct float64
}

func (c *Column) find(set KeySet) int {
	return slices.IndexFunc(c.Within, func(other KeySet) bool {
		return other.Owner == set.Owner && other.Column == set.Column
	})
}

// addWithin adds a key set. A long chain of joins on one key would collect one from each, and comparing two lists
// is quadratic, so a full list forgets the one in its middle.
func (c *Column) addWithin(set KeySet) {
	const most = 24
	if len(c.Within) < most {
		c.Within = append(slices.Clip(c.Within), set)
	} else {
		c.Within = slices.Concat(c.Within[:most/2], c.Within[most/2+1:], []KeySet{set})
	}
}

// LiesWithin reports whether c's values are known to be among those of a stage's output column. See Sealed.
func (c *Column) LiesWithin(sealed *Column) bool {
	return len(sealed.Within) > 0 && c.find(sealed.Within[len(sealed.Within)-1]) >= 0
}

// Universe is the size of the smallest known set that holds the column's values.
func (c *Column) Universe() float64 {
	universe := c.Domain
	for _, set := range c.Within {
		universe = min(universe, set.Distinct)
	}
	return max(universe, 1)
}

// CommonDomain is the number of values from which two equated columns are drawn.
func CommonDomain(a, b *Column) float64 {
	domain := max(a.Domain, b.Domain)
	// A domain without statistics is only an upper bound. It is trusted for integers, which are often keys that
	// nearly fill it. For other types the side that has statistics decides.
	switch {
	case b.aimsAt(a), a.Known && !b.Known && !b.Dense:
		domain = a.Domain
	case a.aimsAt(b), b.Known && !a.Known && !a.Dense:
		domain = b.Domain
	}
	// Where neither range holds the other, some values of both are lost.
	domain /= max(a.Overlap(b), b.Overlap(a))
	for _, set := range a.Within {
		if at := b.find(set); at >= 0 {
			domain = min(domain, max(set.Distinct, b.Within[at].Distinct))
		}
	}
	return max(domain, 1)
}

// MatchChance is the chance that a value of a equals a value of b.
func MatchChance(a, b *Column) float64 {
	chance := (1 - a.NullFraction) * (1 - b.NullFraction) / CommonDomain(a, b)
	if a.Hot != nil && b.Hot != nil && !a.Hot.Null && !b.Hot.Null && types.Compare(*a.Hot, *b.Hot) == 0 {
		chance = a.HotShare*b.HotShare + (1-a.HotShare)*(1-b.HotShare)*chance
	}
	return max(chance, 1e-15)
}

// MatchedShare is the share of target's rows whose value occurs in source.
func MatchedShare(target, source *Column) float64 {
	return min(1, source.Distinct/CommonDomain(target, source)) * (1 - target.NullFraction)
}

// Equated is c among the rows where it equals other.
func (c Column) Equated(other *Column) Column {
	c.Distinct = max(1, min(other.Distinct, c.Distinct*MatchedShare(&c, other)))
	own, others := c.Domain, other.Domain
	if low, high := max(c.Low, other.Low), min(c.High, other.High); c.Ranged && other.Ranged && low <= high {
		own, others = own*c.shareBetween(low, high), others*other.shareBetween(low, high)
		c.Low, c.High = low, high
	}
	if other.Known && (!c.Known || others > own) {
		own, c.Known = others, true
	}
	c.Domain = max(own, c.Distinct)
	c.NullFraction = 0
	for _, set := range other.Within {
		if c.find(set) < 0 {
			c.addWithin(set)
		}
	}
	return c
}

// Number places a numeric or temporal value on the number line.
func Number(v types.Value) (float64, bool) {
	switch {
	case v.Null:
		return 0, false
	case v.Type.Kind == types.KindDecimal:
		return types.DecimalToFloat(v.Unscaled(), int(v.Type.Scale)), true
	case v.Type.IsFloat():
		return v.F64, v.F64-v.F64 == 0 // Neither NaN nor infinite.
	}
	return float64(v.I64), v.Type.Layout() == types.LayoutInt64
}

const (
	stringViewBytes  = 16
	typicalTextBytes = 20
)

func widthOf(t types.Type) float64 {
	switch t.Layout() {
	case types.LayoutString:
		return stringViewBytes + typicalTextBytes
	case types.LayoutInt128:
		return 16
	case types.LayoutBool:
		return 1
	case types.LayoutInt64, types.LayoutFloat64:
	}
	return 8
}
