// Package parquet reads a set of Parquet files as a table.
package parquet

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
)

// HasName reports whether a file is named as Parquet.
func HasName(name string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(name)))
}

// Open opens files as one table. Their key=value folders become columns. The table's scans pass each
// thing that the user should know to warn, once, from any goroutine; warn may be nil.
func Open(ctx context.Context, name string, listed []fileset.File, warn func(string)) (catalog.Table, error) {
	files, err := readFooters(ctx, listed)
	if err != nil {
		return nil, err
	}
	t := &table{name: name, files: files, warnings: warnings{to: warn}, partsByPath: map[string]*tableColumn{}}
	t.mergeLayouts()
	t.addPartitions(listed)
	return t, nil
}

// readFooters reads in parallel. Of several faults it gives that of the first file, so that
// the error is the same on every run.
func readFooters(ctx context.Context, listed []fileset.File) ([]*file, error) {
	const maxOpenFiles = 32
	files, faults := make([]*file, len(listed)), make([]error, len(listed))
	var known layouts
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(min(4*runtime.GOMAXPROCS(0), maxOpenFiles))
	for i := 0; i < len(listed) && running.Err() == nil; i++ {
		files[i] = &file{path: listed[i].Path}
		group.Go(func() error {
			faults[i] = files[i].readFooter(&known)
			return faults[i]
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(faults...)
	}
	return files, ctx.Err()
}
