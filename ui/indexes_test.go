package ui

import (
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func TestATableListsItsKeysAndIndexes(t *testing.T) {
	lines := tableList([]Table{{Name: "users", Indexes: []record.Index{
		{Name: "rowid", Keys: []string{"id"}, Primary: true, Unique: true},
		{Name: "by_email", Keys: []string{"email COLLATE NOCASE"}, Unique: true},
		{Name: "live", Keys: []string{"team", "seen DESC"}, Where: "deleted\n  IS NULL"},
	}}})
	for i, want := range []string{
		"  primary key (id) · rowid",
		"  unique (email COLLATE NOCASE) · by_email",
		"  index (team, seen DESC) where deleted IS NULL · live",
	} {
		if len(lines) != 4 || lines[i+1].String() != want {
			t.Fatalf("got %v, want a line %q", lines, want)
		}
	}
}
