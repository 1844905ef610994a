package estimate

import "math"

// Composite collects the keys by which two inputs are joined. Its zero value has none.
type Composite struct {
	Keys             int
	product, largest float64
	// For each side: the rows of the largest table that a key comes from, and how many keys have no NULL in theirs.
	rows     [2]float64
	complete [2]int
}

// Add takes in a pair of columns that are equal, of inputs with so many rows.
func (c *Composite) Add(e *Estimator, columns [2]*Column, rows [2]float64) {
	domain := max(1, columns[0].Domain, columns[1].Domain)
	c.Keys, c.product, c.largest = c.Keys+1, max(c.product, 1)*domain, max(c.largest, domain)
	for side, column := range columns {
		stored, tableRows, _ := e.TableColumn(column.ID)
		if c.rows[side] = max(c.rows[side], rows[side], tableRows); stored.NullFraction == 0 {
			c.complete[side]++
		}
	}
}

// Factor corrects the product of the keys' match chances. The columns of a composite key are rarely independent:
// together they take no more values than the smaller table has rows.
//
// But a table's key has no NULLs. If neither side has two columns without, then neither refers to the other, as when
// sales and returns are joined by customer and item. The factor is then halfway to independence, on a scale of ratios.
func (c *Composite) Factor() float64 {
	factor := max(1, c.product/max(min(c.rows[0], c.rows[1]), c.largest))
	if max(c.complete[0], c.complete[1]) < 2 {
		return math.Sqrt(factor)
	}
	return factor
}
