// Package parquet reads a set of Parquet files as a table.
package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lazy"
	"github.com/daftui/daftui/sources/internal/store"
)

// HasName reports whether a file is named as Parquet.
func HasName(name string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, strings.ToLower(filepath.Ext(name)))
}

// Open opens files as one table. Their key=value folders become columns. The table's scans pass each
// thing that the user should know to warn, once, from any goroutine; warn may be nil.
//
// If a log or the first file declares the fields, a footer is read only when a scan cannot rule its file out. Otherwise
// all are read now, since any file may add a column or widen one.
func Open(
	ctx context.Context, from store.Store, name string, set *fileset.Set, warn func(string),
) (catalog.Table, error) {
	o := &opener{store: from, name: name, set: set, warn: warn, opensAgain: set.Fields != nil || set.FirstFileDeclares}
	if set.FirstFileDeclares {
		if err := o.declareByFirstFile(ctx); err != nil {
			return nil, err
		}
	}
	if o.set.Fields != nil {
		return lazy.Table(ctx, name, cmp.Or(set.TableFormat, "parquet"), o.set, o.openFiles), nil
	}
	return o.openFiles(ctx, set.Files)
}

// OpenNow is Open, but reads all footers now in any case.
func OpenNow(ctx context.Context, from store.Store, name string, set *fileset.Set) (catalog.Table, error) {
	return (&opener{store: from, name: name, set: set}).openFiles(ctx, set.Files)
}

// opener makes tables of a set's files. It is safe for concurrent use.
type opener struct {
	store store.Store
	name  string
	set   *fileset.Set
	warn  func(string)

	// If opensAgain is set, earlier has each *file by its path, so that a query reads one footer of it.
	opensAgain bool
	earlier    sync.Map
	keptBytes  atomic.Int64
}

// openFiles makes a table of some of the set's files.
func (o *opener) openFiles(ctx context.Context, listed []fileset.File) (catalog.Table, error) {
	files, known := make([]*file, len(listed)), &layouts{bytesAsText: o.set.BytesAsText}
	err := fileset.Each(ctx, listed, func(ctx context.Context, i int) (err error) {
		files[i], err = o.readFooter(ctx, listed[i].Info(), known)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && o.set.TableFormat != "" {
		return nil, fmt.Errorf("%w; the table's log lists it, so it was cleaned up, as by VACUUM, or not copied", err)
	}
	if err != nil {
		return nil, err
	}
	t := &table{
		ctx: ctx, store: o.store, name: o.name, files: files,
		warnings: warnings{to: o.warn}, partsByPath: map[string]*tableColumn{},
	}
	for i, f := range files {
		f.deleted = listed[i].Deleted
	}
	if o.set.Columns == nil {
		t.mergeLayouts()
	} else if err := t.matchLayouts(o.set.Columns); err != nil {
		return nil, err
	}
	if err := t.addPlaceColumns(o.set); err != nil {
		return nil, err
	}
	if err := t.addPartitions(listed, o.set); err != nil {
		return nil, err
	}
	return t, nil
}
