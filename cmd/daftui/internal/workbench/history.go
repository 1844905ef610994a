package workbench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// The oldest runs go once there are more than historyRuns, or historyBytes of them.
const (
	historyRuns  = 200
	historyBytes = 128 << 20
	// historyStamp starts a run's file name, so that names sort by age.
	historyStamp = "20060102T150405.000000000Z"
)

// history is a folder of run records, which several processes may share.
type history struct {
	dir      string
	maxRuns  int
	maxBytes int64

	mu     sync.Mutex
	newest time.Time
}

func newHistory(stateDir string) *history {
	h := &history{maxRuns: historyRuns, maxBytes: historyBytes}
	if stateDir != "" {
		h.dir = filepath.Join(stateDir, "history")
	}
	return h
}

// remember adds a run to the history. If that fails, it adds a warning to the run.
func (w *Workbench) remember(run *record.Run) {
	if err := w.history.add(run); err != nil {
		run.Warnings = append(run.Warnings, "the run was not kept in the history: "+err.Error())
	}
}

func (h *history) add(run *record.Run) error {
	if h.dir == "" {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := os.MkdirAll(h.dir, 0o700); err != nil {
		return err
	}
	h.newest = slices.MaxFunc([]time.Time{time.Now().UTC(), h.newest.Add(time.Nanosecond)}, time.Time.Compare)
	name := fmt.Sprintf("%s-%d.json", h.newest.Format(historyStamp), os.Getpid())
	if err := safefile.Write(filepath.Join(h.dir, name), run.Write); err != nil {
		return err
	}
	files, err := h.files()
	var size int64
	for i, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
		if file.Name() != name && (i >= h.maxRuns || size > h.maxBytes) {
			_ = os.Remove(filepath.Join(h.dir, file.Name())) // Another process may have been first.
		}
	}
	return err
}

// files lists the runs, newest first. It leaves out other files in the folder, so that they are never deleted.
func (h *history) files() ([]fs.DirEntry, error) {
	files, err := os.ReadDir(h.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.Reverse(files)
	return slices.DeleteFunc(files, func(file fs.DirEntry) bool { return keptAt(file.Name()).IsZero() }), err
}

func keptAt(name string) time.Time {
	stamp, rest, _ := strings.Cut(name, "-")
	when, err := time.Parse(historyStamp, stamp)
	if err != nil || !strings.HasSuffix(rest, ".json") || filepath.Base(name) != name {
		return time.Time{}
	}
	return when
}

// History lists the opened and then the kept runs and drafts, newest first.
// It passes over those that it cannot read.
func (w *Workbench) History(ctx context.Context) ([]ui.HistoryEntry, error) {
	files, err := w.history.files()
	if err != nil {
		return nil, fmt.Errorf("cannot read the history: %w", err)
	}
	var entries []ui.HistoryEntry
	for i, run := range slices.Backward(w.config.Opened) {
		entry := ui.HistoryEntry{
			ID: strconv.Itoa(i), Label: run.Label, SQL: run.SQL, Mode: run.Mode, Status: run.Status,
			Seconds: run.Seconds, Rows: run.Rows, Parameters: run.Parameters,
		}
		if run.StartedAt != nil {
			entry.StartedAt = *run.StartedAt
		}
		entries = append(entries, entry)
	}
	for _, file := range files {
		if entry, ok := w.history.summary(file.Name()); ok {
			entries = append(entries, entry)
		}
	}
	return w.withDrafts(entries), ctx.Err()
}

// summary stops reading once it has its fields, which come before the plans.
func (h *history) summary(name string) (entry ui.HistoryEntry, ok bool) {
	file, err := os.Open(filepath.Join(h.dir, name))
	if err != nil {
		return entry, false
	}
	defer file.Close()
	entry = ui.HistoryEntry{ID: name, StartedAt: keptAt(name)}
	var format string
	var version int
	err = decodeFields(file, "settings", map[string]any{
		"format": &format, "version": &version, "sql": &entry.SQL, "label": &entry.Label, "mode": &entry.Mode,
		"status": &entry.Status, "started_at": &entry.StartedAt, "seconds": &entry.Seconds, "rows": &entry.Rows,
		"parameters": &entry.Parameters,
	})
	return entry, err == nil && format == record.Format && version <= record.Version
}

// decodeFields fills targets from a JSON object's fields before the one named last.
func decodeFields(r io.Reader, last string, targets map[string]any) error {
	decoder := json.NewDecoder(r)
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for {
		token, err := decoder.Token()
		key, isKey := token.(string)
		if err != nil || !isKey || key == last {
			return err
		}
		target, wanted := targets[key]
		if !wanted {
			target = new(json.RawMessage)
		}
		if err := decoder.Decode(target); err != nil {
			return err
		}
	}
}

// LoadRun reads a kept run.
func (w *Workbench) LoadRun(_ context.Context, id string) (*record.Run, error) {
	if i, err := strconv.Atoi(id); err == nil && i >= 0 && i < len(w.config.Opened) {
		return w.config.Opened[i], nil
	}
	if keptAt(id).IsZero() {
		return nil, fmt.Errorf("there is no run %q in the history", id)
	}
	return ReadRecord(filepath.Join(w.history.dir, id))
}

// ReadRecord reads a file that holds a run record.
func ReadRecord(path string) (*record.Run, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	run, err := record.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return run, nil
}
