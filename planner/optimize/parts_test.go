package optimize

import (
	"context"
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// withEvents adds the table events, which has nested columns and can read parts of them, as Parquet can.
type withEvents struct {
	*catalogtest.Catalog
	events *events
}

type events struct {
	*catalogtest.Table
	parts []string
}

func addEvents(tables *catalogtest.Catalog) catalog.Catalog {
	device := types.Struct(types.Field{Name: "os", Type: types.Text}, types.Field{Name: "version", Type: types.Integer})
	item := types.Struct(types.Field{Name: "sku", Type: types.BigInt}, types.Field{Name: "qty", Type: types.Integer})
	table := catalogtest.NewTableOf("events", []catalog.Field{
		{Name: "id", Type: types.Integer}, {Name: "device", Type: device}, {Name: "items", Type: types.List(item)},
		{Name: "attrs", Type: types.Map(types.Text, types.BigInt)}, {Name: "body", Type: types.Variant},
	})
	return withEvents{tables, &events{Table: table.SetRows(100_000, true)}}
}

func (c withEvents) Table(ctx context.Context, schema, name string) (catalog.Table, error) {
	if name == c.events.Name() {
		return c.events, nil
	}
	return c.Catalog.Table(ctx, schema, name)
}

func (t *events) Part(field int, path catalog.Path) int {
	key := fmt.Sprintf("%d %#v", field, path)
	if !slices.Contains(t.parts, key) {
		t.parts = append(t.parts, key)
	}
	return len(t.Fields()) + slices.Index(t.parts, key)
}
