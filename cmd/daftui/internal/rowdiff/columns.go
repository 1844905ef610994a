package rowdiff

import (
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/stages/record"
)

// column is one that both results have.
type column struct {
	name string
	// at is its position in each result.
	at [2]int
	// inexact says that it is floating-point on one side, and a number on the other.
	inexact bool
	// slack is how far apart two of its values may be, because an engine rounded one of them to a decimal.
	slack float64
}

// pairColumns pairs columns by name. If both results have equally many, the others are paired in their order,
// since an edit often changes an expression, and with it the column's name.
func pairColumns(sides [2]Side) (columns []column, changes []record.ColumnChange) {
	left, right := sides[0].Run.Columns, sides[1].Run.Columns
	partners, taken := slices.Repeat([]int{-1}, len(left)), make([]bool, len(right))
	byName := map[string][]int{}
	for j, c := range right {
		byName[strings.ToLower(c.Name)] = append(byName[strings.ToLower(c.Name)], j)
	}
	for i, c := range left {
		if name := strings.ToLower(c.Name); len(byName[name]) > 0 {
			partners[i], byName[name] = byName[name][0], byName[name][1:]
			taken[partners[i]] = true
		}
	}
	for i := range left {
		if partners[i] < 0 && len(left) == len(right) {
			partners[i] = slices.Index(taken, false)
			taken[partners[i]] = true
		}
	}
	inOrder := slices.DeleteFunc(slices.Sorted(slices.Values(partners)), func(j int) bool { return j < 0 })
	for i, j := range partners {
		if j < 0 {
			changes = append(changes, record.ColumnChange{Baseline: &left[i]})
			continue
		}
		if moved := inOrder[len(columns)] != j; moved || left[i].Type != right[j].Type {
			changes = append(changes, record.ColumnChange{Baseline: &left[i], Candidate: &right[j], Moved: moved})
		}
		columns = append(columns, newColumn(left[i].Name, [2]int{i, j}, sides))
	}
	for j := range right {
		if !taken[j] {
			changes = append(changes, record.ColumnChange{Candidate: &right[j]})
		}
	}
	return columns, changes
}

func newColumn(name string, at [2]int, sides [2]Side) column {
	c := column{name: name, at: at}
	a, b := sides[0].Schema.Field(at[0]).Type, sides[1].Schema.Field(at[1]).Type
	if arrow.IsFloating(b.ID()) {
		a, b = b, a
	}
	c.inexact = arrow.IsFloating(a.ID()) && isNumber(b)
	if decimal, is := b.(arrow.DecimalType); is && c.inexact && sides[0].Run.Engine != sides[1].Run.Engine {
		c.slack = math.Pow10(-int(decimal.GetScale())) / 2
	}
	return c
}

func isNumber(kind arrow.DataType) bool {
	return arrow.IsInteger(kind.ID()) || arrow.IsFloating(kind.ID()) || arrow.IsDecimal(kind.ID())
}
