package ui

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

func TestCtrlCLeavesTheEditorAndKeepsItsText(t *testing.T) {
	d := drive(t, newPlayback(t), Options{}, 100, 30).do("enter select space 42 ctrl+c").
		expect("select 42", "not editing")
	if d.quit {
		t.Error("the explorer quit")
	}
}

func TestNoWayOfLeavingLosesAnEdit(t *testing.T) {
	for way, leave := range map[string]func(*driver){
		"quit":          func(d *driver) { d.do("esc q") },
		"ctrl+c twice":  func(d *driver) { d.do("ctrl+c ctrl+c") },
		"a signal":      func(*driver) {},
		"a TPC-H query": func(d *driver) { d.do("esc h enter enter x") },
		"a past run":    func(d *driver) { d.do("esc l l enter") },
		"a peek":        func(d *driver) { d.do("esc l p") },
		"a paste": func(d *driver) {
			d.do("esc").send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("x"), Paste: true})
		},
	} {
		bench := newPlayback(t)
		d := drive(t, bench, Options{}, 100, 30).do("enter select space 42")
		leave(d)
		var said strings.Builder
		d.keepEdits(&said)
		if !slices.Contains(bench.drafts, "select 42") || !strings.Contains(said.String(), "0.sql") {
			t.Errorf("%s: kept %q, and said %q", way, bench.drafts, said.String())
		}
	}
}

func TestAnUneditedQueryLeavesNoDraft(t *testing.T) {
	var said strings.Builder
	explore(t, newPlayback(t), 100, 30).do("1 enter left esc h enter l p q").keepEdits(&said)
	if said.Len() > 0 {
		t.Error(said.String())
	}
}

func TestADraftIsDeletedOnlyByTwoKeysInARow(t *testing.T) {
	bench := newPlayback(t)
	bench.drafts = []string{"select 42"}
	d := explore(t, bench, 100, 30).do("1 l l G d").expect("d again").do("k j d").expect("select 42", "d again")
	if d.do("d").expect("not select 42"); bench.drafts[0] != "" {
		t.Errorf("kept %q", bench.drafts)
	}
}

func TestALongNoticeIsShownWhole(t *testing.T) {
	d := explore(t, newPlayback(t), 60, 16)
	d.send(resume(func() tea.Cmd {
		d.warn("First %s last.", strings.Repeat("word ", 30))
		return nil
	}))
	d.expect("First word", "last\\.", "quit")
}

func TestAnEditThatCannotBeWrittenIsPrinted(t *testing.T) {
	bench := newPlayback(t)
	bench.full = true
	var said strings.Builder
	drive(t, bench, Options{}, 100, 30).do("enter select enter 42").keepEdits(&said)
	if !strings.Contains(said.String(), "disk is full") || !strings.Contains(said.String(), "select\n42\n") {
		t.Errorf("said %q", said.String())
	}
}

func TestWhatAnExternalEditorSavedIsKept(t *testing.T) {
	for way, end := range map[string]func(*driver){
		"it fails":       func(d *driver) { d.takeEdited(d.outside, "vi", errors.New("exit status 1")) },
		"a signal comes": func(*driver) {},
	} {
		bench := newPlayback(t)
		d := explore(t, bench, 100, 30)
		d.outside = filepath.Join(t.TempDir(), "query.sql")
		if err := os.WriteFile(d.outside, []byte("select 42"), 0o600); err != nil {
			t.Fatal(err)
		}
		end(d)
		d.keepEdits(new(strings.Builder))
		if !slices.Equal(bench.drafts, []string{"select 42"}) {
			t.Errorf("%s: kept %q", way, bench.drafts)
		}
	}
}

func TestLongValuesAreReadInPartAndNeverCopiedInPart(t *testing.T) {
	bench, huge := newPlayback(t), strings.Repeat("x", 1<<20)
	bench.cell = func(row int64, _ int) Cell { return Cell{Text: huge[:[]int{len(huge), clipboardBytes}[row%2]]} }
	d := explore(t, bench, 100, 30).do("r 6")
	if read := bench.bytesRead.Load(); read > windowBytes {
		t.Errorf("%d bytes were read", read)
	}
	d.do("y").expect("Too large to copy: 1(.0)? MiB", "not Copied").do("j Y").expect("Too large to copy")
	d.do("enter G").expect("… and 5.* KiB more").do("esc y").expect("Copied the value")
	if d.sent.String() != ansi.SetSystemClipboard(huge[:clipboardBytes]) {
		t.Errorf("%d bytes were sent to the terminal", d.sent.Len())
	}
}

func TestACopiedRowKeepsItsColumnsAndHoldsNoFormula(t *testing.T) {
	bench := newPlayback(t)
	bench.cell = func(_ int64, column int) Cell { return Cell{Text: []string{"=1+1", "a\tb", "c"}[min(column, 2)]} }
	d := explore(t, bench, 100, 30).do("r 6 Y").expect("before 1 formula").do("y")
	row := "'=1+1\t\"a\tb\"" + strings.Repeat("\tc", len(bench.adaptive.Columns)-2)
	if d.sent.String() != ansi.SetSystemClipboard(row)+ansi.SetSystemClipboard("=1+1") {
		t.Errorf("sent %q", d.sent.String())
	}
}

func TestAnEditInAnUnknownEncodingStaysInItsFile(t *testing.T) {
	d, path := explore(t, newPlayback(t), 100, 30), filepath.Join(t.TempDir(), "query.sql")
	if err := os.WriteFile(path, []byte("select 'caf\xe9'"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.send(resume(func() tea.Cmd { return d.takeEdited(path, "vi", nil) }))
	d.expect("the edit is left in", "UTF-8")
	if _, err := os.Stat(path); err != nil || strings.Contains(d.query.SQL, "caf") {
		t.Errorf("the query is %q, and the file: %v", d.query.SQL, err)
	}
}
