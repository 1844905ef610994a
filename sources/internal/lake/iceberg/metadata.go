package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// metadata is what a reader needs of a metadata file.
type metadata struct {
	FormatVersion int    `json:"format-version"`
	UUID          string `json:"table-uuid"`
	Location      string
	Properties    map[string]string

	Schemas         []json.RawMessage
	CurrentSchemaID int64  `json:"current-schema-id"`
	Specs           []spec `json:"partition-specs"`
	// Version 1 may have only one schema and one spec.
	Schema json.RawMessage
	Spec   []partitionField `json:"partition-spec"`

	Snapshots         []*snapshot
	CurrentSnapshotID *int64 `json:"current-snapshot-id"`
	Refs              map[string]reference
	SnapshotLog       []logEntry `json:"snapshot-log"`
	MetadataLog       []logEntry `json:"metadata-log"`
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	ParentID     *int64 `json:"parent-snapshot-id"`
	SchemaID     *int64 `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	// Manifests takes the place of ManifestList in some tables of version 1.
	Manifests []string
	Summary   map[string]any
}

// reference is a branch or a tag.
type reference struct {
	SnapshotID int64 `json:"snapshot-id"`
	Type       string
}

// logEntry says when a snapshot became current, or a metadata file was written.
type logEntry struct {
	Millis     int64  `json:"timestamp-ms"`
	SnapshotID int64  `json:"snapshot-id"`
	File       string `json:"metadata-file"`
}

func (t *table) readMetadata(ctx context.Context, file store.Info) (*metadata, error) {
	content, err := store.ReadAll(ctx, t.store, file)
	if err != nil {
		return nil, err
	}
	var text io.Reader = bytes.NewReader(content)
	if bytes.HasPrefix(content, []byte("\x1f\x8b")) {
		if text, err = gzip.NewReader(text); err != nil {
			return nil, lake.Damaged(file.Path, err)
		}
	}
	m := &metadata{}
	switch err := json.NewDecoder(text).Decode(m); {
	case m.FormatVersion > 2:
		return nil, lake.Unsupported(t.name, fmt.Sprintf("version %d of the Iceberg format", m.FormatVersion))
	case err != nil:
		return nil, lake.Damaged(file.Path, err)
	case m.FormatVersion < 1 || m.Schemas == nil && m.Schema == nil:
		return nil, fmt.Errorf("%s is not the metadata file of an Iceberg table", file.Path)
	}
	if m.Schemas == nil {
		m.Schemas = []json.RawMessage{m.Schema}
	}
	if m.Specs == nil {
		m.Specs = []spec{{Fields: m.Spec}}
	}
	return m, nil
}

func (m *metadata) snapshot(id *int64) *snapshot {
	if i := slices.IndexFunc(m.Snapshots, func(s *snapshot) bool { return id != nil && s != nil && s.ID == *id }); i >= 0 {
		return m.Snapshots[i]
	}
	return nil
}

// snapshotAt gives the snapshot of a version, which is nil for a table that has none yet, and the schema to read it by.
// An earlier snapshot or a tag has the schema of its time. A branch has the current one.
func (t *table) snapshotAt(at lake.Version) (s *snapshot, schemaID int64, _ error) {
	current := t.snapshot(t.CurrentSnapshotID)
	if id := t.CurrentSnapshotID; current == nil && id != nil && *id != -1 {
		return nil, 0, lake.Damaged(t.name, fmt.Errorf("it lacks its current snapshot, %d", *id))
	}
	instead := "that snapshot has expired"
	switch at.Kind {
	case lake.Current, lake.Counted:
		return current, t.CurrentSchemaID, nil
	case lake.Numbered:
		s, instead = t.snapshot(&at.Number), t.describeSnapshots()
	case lake.Earlier:
		s, instead = t.ancestor(current, at.Number)
	case lake.AsOf:
		s, instead = t.asOf(at.Time.UnixMilli())
	case lake.Named:
		ref, found := t.Refs[at.Text]
		if !found && at.Text == "main" {
			return current, t.CurrentSchemaID, nil
		}
		if s = t.snapshot(&ref.SnapshotID); !found {
			s, instead = nil, "its branches and tags are "+
				cmp.Or(strings.Join(slices.Sorted(maps.Keys(t.Refs)), ", "), "main")
		}
		if s != nil && ref.Type == "branch" {
			return s, t.CurrentSchemaID, nil
		}
	}
	if s == nil {
		return nil, 0, at.Missing(t.name, instead)
	}
	return s, *cmp.Or(s.SchemaID, &t.CurrentSchemaID), nil
}

func (m *metadata) describeSnapshots() string {
	const mostShown = 5
	var shown []string
	for _, entry := range m.SnapshotLog[max(len(m.SnapshotLog)-mostShown, 0):] {
		shown = append(shown, fmt.Sprintf("%d of %s", entry.SnapshotID, lake.FormatTime(entry.Millis)))
	}
	if shown == nil {
		return "no snapshot has that id"
	}
	return "the ids of its last snapshots are " + strings.Join(shown, ", ")
}

// ancestor goes back so many snapshots. If it cannot, it says why.
func (m *metadata) ancestor(s *snapshot, steps int64) (_ *snapshot, instead string) {
	byID := map[int64]*snapshot{}
	for _, one := range m.Snapshots {
		if one != nil {
			byID[one.ID] = one
		}
	}
	for taken := range min(steps, int64(len(m.Snapshots))+1) {
		if s == nil || s.ParentID == nil || byID[*s.ParentID] == nil {
			return nil, fmt.Sprintf("the number of snapshots that it keeps before the current one is %d", taken)
		}
		s = byID[*s.ParentID]
	}
	return s, "it has no snapshot"
}

// asOf gives the snapshot that was current at a time. The log knows of rollbacks, which the snapshots do not.
func (m *metadata) asOf(millis int64) (_ *snapshot, instead string) {
	for _, entry := range slices.Backward(m.SnapshotLog) {
		if entry.Millis <= millis {
			return m.snapshot(&entry.SnapshotID), "the snapshot of that time has expired"
		}
	}
	if len(m.SnapshotLog) == 0 {
		return nil, "it has no log of snapshots"
	}
	return nil, "its oldest snapshot is of " + lake.FormatTime(m.SnapshotLog[0].Millis)
}
