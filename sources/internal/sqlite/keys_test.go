package sqlite

import (
	"slices"
	"testing"
)

func TestKeyFieldsIdentifyRows(t *testing.T) {
	s := snapshot(t, create(t, `
		CREATE TABLE keyed (id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, optional TEXT UNIQUE,
			day DATE NOT NULL UNIQUE, partly INTEGER NOT NULL);
		CREATE UNIQUE INDEX some ON keyed (partly) WHERE partly > 0;
		CREATE TABLE paired (a INTEGER NOT NULL, b INTEGER NOT NULL, PRIMARY KEY (a, b));
		CREATE TABLE named (name TEXT PRIMARY KEY);
		CREATE VIEW twice AS SELECT id FROM keyed, paired`), Options{})
	for name, want := range map[string][]int{"keyed": {0, 1}, "named": {0}, "paired": nil, "twice": nil} {
		if got := openTable(t, s, name).(*table).KeyFields(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
