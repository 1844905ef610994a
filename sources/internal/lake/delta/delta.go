// Package delta reads the log of a Delta Lake table, as the Delta Transaction Log Protocol defines it.
//
// A version is a checkpoint and the commits after it. Replaying their actions gives the protocol, the schema, and the
// data files with their partition values, statistics and deletion vectors.
package delta

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// table is the state of a table while its log is replayed.
type table struct {
	store store.Store
	root  string

	protocol *protocol
	metadata *metadata
	// files is by decoded path.
	files map[string]*dataFile
}

// Read lists the files of the table at root, at a version.
func Read(ctx context.Context, from store.Store, root string, at lake.Version) (*fileset.Set, error) {
	t := &table{store: from, root: root, files: map[string]*dataFile{}}
	log, version, err := t.findVersion(ctx, at)
	if err != nil {
		return nil, err
	}
	checkpoint, commits, err := log.segment(version)
	if err != nil {
		return nil, err
	}
	if err := t.replayCheckpoint(ctx, checkpoint); err != nil {
		return nil, err
	}
	if _, err := t.replay(ctx, commits); err != nil {
		return nil, err
	}
	set, err := t.fileSet()
	if err == nil {
		set.Version = fmt.Sprint(version)
	}
	return set, err
}

// replay applies the files of a log in order, and gives the sidecars that they name.
func (t *table) replay(ctx context.Context, files []store.Info) (sidecars []string, _ error) {
	const mostHeld = 256
	for some := range slices.Chunk(files, mostHeld) {
		read := make([]actions, len(some))
		err := lake.Each(ctx, len(some), func(ctx context.Context, i int) error {
			return read[i].read(ctx, t.store, some[i])
		})
		if err != nil {
			return nil, err
		}
		for _, a := range read {
			t.apply(a)
			sidecars = append(sidecars, a.sidecars...)
		}
	}
	return sidecars, nil
}

func (t *table) replayCheckpoint(ctx context.Context, parts []store.Info) error {
	names, err := t.replay(ctx, parts)
	if err != nil {
		return err
	}
	sidecars := make([]store.Info, len(names))
	for i, name := range names { // They lie in the table's own folder, whatever path it had when they were written.
		sidecars[i].Path = store.Join(t.root, logFolder, "_sidecars", store.Base(name))
	}
	_, err = t.replay(ctx, sidecars)
	return err
}

// apply reconciles the actions of one file with those before. They have no order among themselves. A file is known by
// its path together with its deletion vector, so one commit can remove it with the old vector and add it with a new one.
func (t *table) apply(a actions) {
	if a.protocol != nil {
		t.protocol = a.protocol
	}
	if a.metadata != nil {
		t.metadata = a.metadata
	}
	for _, removed := range a.removed {
		if file := t.files[removed.path]; file != nil && file.vector.id() == removed.vector.id() {
			delete(t.files, removed.path)
		}
	}
	for _, added := range a.added {
		t.files[added.path] = added
	}
}

func (t *table) fileSet() (*fileset.Set, error) {
	if t.protocol == nil || t.metadata == nil {
		return nil, lake.Damaged(store.Join(t.root, logFolder), errors.New("it has no protocol or no schema"))
	}
	if feature := t.protocol.unsupported(); feature != "" {
		return nil, lake.Unsupported(t.root, feature)
	}
	s, err := t.readSchema()
	if err != nil {
		return nil, err
	}
	set := &fileset.Set{Root: t.root, TableFormat: fileset.Delta, Filtered: true}
	set.Declare(s.columns)
	set.Files = make([]fileset.File, len(t.files))
	for i, path := range slices.Sorted(maps.Keys(t.files)) {
		if set.Files[i], err = t.describe(s, t.files[path]); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (t *table) describe(s *schema, added *dataFile) (file fileset.File, err error) {
	file.Size, file.Statistics = added.size, s.statistics(added.statistics)
	if file.Path, err = t.locate(added.path); err != nil {
		return file, err
	}
	if file.Partition, err = s.partition(added.partition); err != nil {
		return file, fmt.Errorf("the log's entry for %s is damaged: %w", file.Path, err)
	}
	if added.vector != nil {
		file.Deleted, err = t.deletions(added.vector, file.Path)
	}
	return file, err
}

// locate gives the path of a file that the log names.
func (t *table) locate(path string) (string, error) {
	if lake.IsAbsolute(path) {
		return lake.Outside(t.root, path)
	}
	return store.Join(t.root, path), nil
}

// decodePath reads a path of the log, which is a URI.
func decodePath(uri string) (string, error) {
	if uri == "" {
		return "", errors.New("an action has no path")
	}
	return url.PathUnescape(uri)
}
