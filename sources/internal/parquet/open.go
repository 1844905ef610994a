// Package parquet reads Parquet files, folders and globs as tables.
package parquet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/planner/catalog"
)

// OpenFile opens one file as a table. The table and its scans pass each thing that
// the user should know to warn, once, from any goroutine; warn may be nil.
func OpenFile(ctx context.Context, name, path string, warn func(string)) (catalog.Table, error) {
	return open(ctx, name, []listed{{path: path}}, warn)
}

// OpenFolder opens all Parquet files under a folder as one table. The key=value
// folders below it become columns.
func OpenFolder(ctx context.Context, name, path string, warn func(string)) (catalog.Table, error) {
	l := lister{ctx: ctx}
	if err := l.folder(path, nil); err != nil {
		return nil, err
	}
	if len(l.found) == 0 {
		return nil, fmt.Errorf("the folder %s holds no Parquet files", path)
	}
	return open(ctx, name, l.found, warn)
}

// OpenGlob opens all Parquet files that a pattern matches as one table. In the
// pattern, ** stands for any number of folders.
func OpenGlob(ctx context.Context, name, pattern string, warn func(string)) (catalog.Table, error) {
	l := lister{ctx: ctx}
	if err := l.glob(pattern); err != nil {
		return nil, err
	}
	if len(l.found) == 0 {
		return nil, fmt.Errorf("no Parquet file matches %s", pattern)
	}
	return open(ctx, name, l.found, warn)
}

func open(ctx context.Context, name string, found []listed, warn func(string)) (catalog.Table, error) {
	files, err := readFooters(ctx, found)
	if err != nil {
		return nil, err
	}
	t := &table{name: name, files: files, warnings: warnings{to: warn}}
	t.mergeLayouts()
	t.addPartitions(found)
	return t, nil
}

// readFooters reads in parallel, with one open file for each worker. Of several
// faults it gives that of the first file.
func readFooters(ctx context.Context, found []listed) ([]*file, error) {
	const maxOpenFiles = 32
	files := make([]*file, len(found))
	faults := make([]error, len(found))
	var known layouts
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for ctx.Err() == nil && !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= len(found) {
				return
			}
			files[i] = &file{path: found[i].path}
			if faults[i] = files[i].readFooter(&known); faults[i] != nil {
				failed.Store(true)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(len(found), 4*runtime.GOMAXPROCS(0), maxOpenFiles) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range faults {
		if err != nil {
			return nil, err
		}
	}
	return files, ctx.Err()
}

// listed is a file of a table, with the key=value folders that lead to it.
type listed struct {
	path    string
	folders []string
}

// lister finds files in the order of their names.
type lister struct {
	ctx   context.Context
	found []listed
	// inside holds the folders being walked, so that a link back to one is not followed.
	inside []os.FileInfo
	seen   map[string]bool
}

// isMarker reports whether a name is one that writers give to what is not data.
// A partition folder may begin with an underscore, as it may in Spark.
func isMarker(name string, isFolder bool) bool {
	isPartition := isFolder && strings.Contains(name, "=")
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !isPartition
}

func withFolder(folders []string, name string) []string {
	if strings.Index(name, "=") <= 0 {
		return folders
	}
	return append(folders[:len(folders):len(folders)], name)
}

// each visits the entries of a folder, with links followed.
func (l *lister) each(path string, visit func(name string, isFolder bool) error) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return cannotRead(path, err)
	}
	for _, entry := range entries {
		mode := entry.Type()
		if mode&os.ModeSymlink != 0 {
			if info, err := os.Stat(filepath.Join(path, entry.Name())); err == nil {
				mode = info.Mode()
			}
		}
		if mode.IsDir() || mode.IsRegular() || hasParquetName(entry.Name()) {
			if err := visit(entry.Name(), mode.IsDir()); err != nil {
				return err
			}
		}
	}
	return nil
}

// descend is each for a walk of any depth.
func (l *lister) descend(path string, visit func(name string, isFolder bool) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return cannotRead(path, err)
	}
	for _, outer := range l.inside {
		if os.SameFile(info, outer) {
			return nil
		}
	}
	l.inside = append(l.inside, info)
	defer func() { l.inside = l.inside[:len(l.inside)-1] }()
	return l.each(path, visit)
}

func (l *lister) folder(path string, folders []string) error {
	return l.descend(path, func(name string, isFolder bool) error {
		switch {
		case isMarker(name, isFolder):
			return nil
		case isFolder:
			return l.folder(filepath.Join(path, name), withFolder(folders, name))
		}
		return l.file(filepath.Join(path, name), folders)
	})
}

func hasParquetName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".parquet") }

// file adds a file that is Parquet by its name, and so must be valid, or by its content.
func (l *lister) file(path string, folders []string) error {
	if l.seen[path] {
		return nil
	}
	if !hasParquetName(path) {
		if is, err := IsFile(path); !is {
			return err
		}
	}
	if l.seen != nil {
		l.seen[path] = true
	}
	l.found = append(l.found, listed{path: path, folders: folders})
	return nil
}
