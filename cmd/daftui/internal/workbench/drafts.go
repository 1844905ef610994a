package workbench

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// A draft is a query that was edited and not run. Each is a plain SQL file, and none is removed for its age.

func (w *Workbench) draftsDir() string { return filepath.Join(w.config.StateDir, "drafts") }

// Decode gives the text of a file that an external editor has saved.
func (w *Workbench) Decode(content []byte, path string) (string, error) {
	return parse.Decode(content, path)
}

// NewDraft gives a name that no other draft has.
func (w *Workbench) NewDraft() string {
	return fmt.Sprintf("%s-%d-%d.sql", time.Now().Format("20060102-150405"), os.Getpid(), w.drafts.Add(1))
}

// KeepDraft writes a draft. It removes it instead if it is blank, or if a run in the history has the same SQL.
func (w *Workbench) KeepDraft(id, sql string) (path string, err error) {
	needed := strings.TrimSpace(sql) != "" && !w.history.holds(sql)
	if w.config.StateDir == "" {
		if needed {
			err = errors.New("there is no home folder")
		}
		return "", err
	}
	path = filepath.Join(w.draftsDir(), id)
	if !needed {
		_ = os.Remove(path) // It may never have been written, and one that stays does no harm.
		return "", nil
	}
	if err := os.MkdirAll(w.draftsDir(), 0o700); err != nil {
		return "", err
	}
	return path, safefile.Write(path, func(out io.Writer) error {
		_, err := io.WriteString(out, sql)
		return err
	})
}

func (h *history) holds(sql string) bool {
	files, _ := h.files()
	return slices.ContainsFunc(files, func(file fs.DirEntry) bool {
		entry, ok := h.summary(file.Name())
		return ok && entry.SQL == sql
	})
}

// withDrafts adds the drafts to a list of runs, newest first. It removes a draft that has been run, which would
// otherwise come back when that run leaves the history.
func (w *Workbench) withDrafts(entries []ui.HistoryEntry) []ui.HistoryEntry {
	if w.config.StateDir == "" {
		return entries
	}
	files, _ := os.ReadDir(w.draftsDir())
	for _, file := range files {
		info, err := file.Info()
		if err != nil || filepath.Ext(file.Name()) != ".sql" {
			continue
		}
		path := filepath.Join(w.draftsDir(), file.Name())
		sql, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		ran := func(e ui.HistoryEntry) bool { return !e.Draft && e.SQL == string(sql) }
		if slices.ContainsFunc(entries[len(w.config.Opened):], ran) {
			_ = os.Remove(path) // One that stays does no harm.
			continue
		}
		draft := ui.HistoryEntry{
			ID: file.Name(), Draft: true, SQL: string(sql), Status: record.Planned, StartedAt: info.ModTime(),
		}
		at := len(w.config.Opened)
		for at < len(entries) && entries[at].StartedAt.After(draft.StartedAt) {
			at++
		}
		entries = slices.Insert(entries, at, draft)
	}
	return entries
}
