// Package gate guards a folder of queries in CI. It keeps a baseline of what each query does, and says which got worse.
//
// A gate that fails by chance is soon ignored. So nothing here depends on the clock: each query runs on one worker,
// which makes it read the same rows every time, and only counts of rows, bytes and files are judged.
package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/daftui/daftui/stages/record"
)

const (
	baselineFormat  = "daftui.baseline"
	baselineVersion = 1
	// maxBaselineBytes has room for some 100,000 queries.
	maxBaselineBytes = 256 << 20
)

// Baseline is the stored file. It has no SQL, values, times or line numbers, so it changes only when the work does.
type Baseline struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Settings has those that decide the figures, by the names of their flags.
	Settings map[string]string `json:"settings"`
	// Queries go by their paths in the folder.
	Queries map[string]*Footprint `json:"queries"`
}

// Footprint is what one query did.
type Footprint struct {
	Engine string `json:"engine"`
	record.Work
	// Tables go by their names, and Joins by the tables below them.
	Tables map[string]*Part `json:"tables"`
	Joins  map[string]*Part `json:"joins"`
	// Findings count each kind, with the table that it is about: "missed_partition events".
	Findings map[string]int `json:"findings"`

	// spill is the operator that spilled most, and found has the findings themselves. Neither is stored.
	spill    Part
	found    map[string][]record.Finding
	handover *record.Handover
}

// Part is the work of all scans of one table, or of one join.
type Part struct {
	RowsRead  int64 `json:"rows_read,omitempty"`
	BytesRead int64 `json:"bytes_read,omitempty"`
	FilesRead int64 `json:"files_read,omitempty"`
	JoinRows  int64 `json:"join_rows,omitempty"`
	// TableRows and TableFiles are the size of the whole table, where it is known.
	TableRows  int64 `json:"table_rows,omitempty"`
	TableFiles int64 `json:"table_files,omitempty"`

	// line is that of the operator that did most, which is weight.
	line   *int
	weight int64
}

// ReadBaseline opens a baseline of this or any earlier version.
func ReadBaseline(path string) (*Baseline, error) {
	content, err := readBounded(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline %s; write it with --update", path)
	} else if err != nil {
		return nil, err
	}
	if err := checkHead(path, content); err != nil {
		return nil, err
	}
	baseline := new(Baseline)
	err = json.Unmarshal(content, baseline)
	if err == nil && (baseline.Version < 1 || baseline.hasNull()) {
		err = errors.New("a part of it is missing")
	}
	if err != nil {
		return nil, fmt.Errorf("the baseline %s is damaged (%w); restore it, or write it again with --update", path, err)
	}
	return baseline, nil
}

// CheckReplaceable refuses a path that holds anything but a baseline that this release can write again.
// One that a merge has damaged may be replaced.
func CheckReplaceable(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // Writing says what is wrong with the path.
	}
	content, err := readBounded(path)
	if err != nil {
		return err
	}
	return checkHead(path, content)
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBaselineBytes+1))
	if len(content) > maxBaselineBytes {
		return nil, fmt.Errorf("%s is not a baseline: it is larger than %d MiB", path, maxBaselineBytes>>20)
	}
	return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), err
}

// checkHead comes first because a newer version may have changed a field's type.
func checkHead(path string, content []byte) error {
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	err := json.Unmarshal(content, &head)
	isDamaged := err != nil && bytes.Contains(content[:min(len(content), 256)], []byte(`"`+baselineFormat+`"`))
	switch {
	case !isDamaged && head.Format != baselineFormat:
		return fmt.Errorf("%s is not a baseline of daftui check; choose another path", path)
	case head.Version > baselineVersion:
		return fmt.Errorf("the baseline %s has version %d, and this daftui reads up to version %d; upgrade daftui",
			path, head.Version, baselineVersion)
	}
	return nil
}

func (b *Baseline) hasNull() bool {
	for _, query := range b.Queries {
		if query == nil {
			return true
		}
		for _, parts := range []map[string]*Part{query.Tables, query.Joins} {
			for _, part := range parts {
				if part == nil {
					return true
				}
			}
		}
	}
	return false
}

// Write encodes the baseline with a figure on each line and its keys in order, so that a diff shows what changed.
func (b *Baseline) Write(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(b)
}
