package workbench

import (
	"os"
	"testing"

	"github.com/daftui/daftui/ui"
)

func TestLongValuesAreReadInPartAndSearchedWhole(t *testing.T) {
	w := benchIn(t, t.TempDir(), "tpch:0.001")
	done := finished(t, w, "SELECT n_nationkey, repeat('é', 300000) || n_name FROM nation ORDER BY 1")
	if pages := done.(*job).rows.pages; len(pages) < 10 {
		t.Errorf("15 MB lie in %d pages: %+v", len(pages), done.Record().Error)
	}
	rows, err := done.Cells(ui.Window{Row: 17, Rows: 100, Column: 1, Columns: 9, ValueBytes: 5})
	want := ui.Cell{Text: "éé", Omitted: 600000}
	if err != nil || len(rows) != 8 || len(rows[0]) != 1 || rows[0][0] != want {
		t.Fatalf("got %.80v, %v", rows, err)
	}
	for from, backwards := range map[int64]bool{0: false, 17: false, 24: true} {
		if at, err := done.Find(t.Context(), "Éperu", from, backwards); at == nil ||
			*at != (ui.Place{Row: 17, Column: 1}) {
			t.Errorf("from row %d: found %v, %v", from, at, err)
		}
	}
	if at, err := done.Find(t.Context(), "peru", 16, true); at != nil || err != nil {
		t.Errorf("before its row: found %v, %v", at, err)
	}
}

func TestADraftIsKeptUntilItHasRun(t *testing.T) {
	const sql = "SELECT 1\n-- unfinished"
	dir := t.TempDir()
	w := benchIn(t, dir)
	id := w.NewDraft()
	path, err := w.KeepDraft(id, sql)
	if kept, _ := os.ReadFile(path); err != nil || string(kept) != sql {
		t.Fatalf("kept %q, %v", kept, err)
	}
	entries, _ := benchIn(t, dir).History(t.Context())
	if len(entries) != 1 || !entries[0].Draft || entries[0].SQL != sql {
		t.Errorf("after a restart the history is %+v", entries)
	}
	finished(t, w, sql)
	if entries, _ := w.History(t.Context()); len(entries) != 1 || entries[0].Draft {
		t.Errorf("after the run the history is %+v", entries)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the file is still there")
	}
	if again, err := w.KeepDraft(id, sql); again != "" || err != nil {
		t.Errorf("after the run it is kept in %q, %v", again, err)
	}
	if _, err := benchIn(t, "").KeepDraft(id, sql); err == nil {
		t.Error("without a folder the draft was dropped in silence")
	}
}
