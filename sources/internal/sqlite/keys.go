package sqlite

import "github.com/daftui/daftui/internal/types"

// KeyFields lists the columns that each identify a row, so that a query grouped by one may select the others.
// Dates and other converted values are left out, as two spellings can become one value.
func (t *table) KeyFields() (fields []int) {
	for i, c := range t.columns {
		readAsStored := c.typ == types.BigInt || c.typ == types.Text && c.declared != "" && !c.asText
		if !c.hidden && c.unique && (c.notNull || c.primary) && readAsStored {
			fields = append(fields, i)
		}
	}
	return fields
}
