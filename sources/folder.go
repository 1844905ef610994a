package sources

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// parquetFiles picks the Parquet files of a folder or a glob.
var parquetFiles = fileset.Format{
	Named: parquet.HasName,
	Sniff: func(path string) (bool, error) {
		if hasWholePages(path) && sqlite.Owns(path) { // Opening it here could drop SQLite's locks on it.
			return false, nil
		}
		return isParquetFile(path)
	},
}

// isParquetFile reads the start of a local file.
func isParquetFile(path string) (bool, error) {
	return parquet.IsFile(context.Background(), store.Local, store.Info{Path: path})
}

// hasWholePages is true of every SQLite database and -shm file, and rules out most other files at little cost.
func hasWholePages(path string) bool {
	const smallestPage = 512
	info, err := os.Stat(path)
	return err != nil || info.Size() < smallestPage || info.Size()%smallestPage == 0
}

// isParquet reports whether a file is Parquet, or would be taken for it in a folder. It need not exist.
func isParquet(path string) bool {
	if parquetFiles.Named(path) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	is, err := parquetFiles.Sniff(path)
	return is && err == nil
}

// list finds the files of a Parquet source.
func (src source) list(ctx context.Context, from store.Store) (*fileset.Set, error) {
	switch {
	case src.kind == kindLogged:
		return src.logged.list(ctx, from)
	case src.remote != nil:
		return src.listOf(ctx, src.remoteParquetFiles(ctx))
	}
	return src.listOf(ctx, parquetFiles)
}

// listOf finds the files of one format in a folder or a glob. A file stands for itself.
func (src source) listOf(ctx context.Context, format fileset.Format) (*fileset.Set, error) {
	switch {
	case src.kind == kindFolder && src.remote != nil:
		return fileset.BucketFolder(ctx, src.remote, src.Path, format)
	case src.kind == kindGlob && src.remote != nil:
		return fileset.BucketGlob(ctx, src.remote, src.Path, format)
	case src.kind == kindFolder:
		return fileset.Folder(ctx, src.Path, format)
	case src.kind == kindGlob:
		return fileset.Glob(ctx, src.Path, format)
	}
	return &fileset.Set{Root: src.Path, Files: []fileset.File{{Path: src.Path}}}, nil
}

// FileSet is the files of a Parquet source.
type FileSet = fileset.Set

// KeyValue is the name of a key=value folder.
type KeyValue = fileset.KeyValue

// KeyType is the type of a partition column with the given values.
func KeyType(values []string) types.Type { return fileset.KeyType(values) }

// Manager is a system that keeps a log of which files make up a table.
type Manager = fileset.Manager

// Managers are the systems, such as Delta, whose tables Files refuses.
var Managers = fileset.Managers

// Files lists a Parquet file, folder or glob as a query would, for an engine that reads the files itself.
// The set is empty if this machine has none at the path.
func Files(ctx context.Context, path string) (*FileSet, error) {
	if !exists(path) && (!isGlob(path) || !exists(globFolder(path))) {
		return &FileSet{}, nil
	}
	src, err := identify("", path, "")
	if err != nil {
		return nil, err
	}
	if src.kind == kindLogged {
		return nil, src.logged.refusal()
	}
	return src.list(ctx, store.Local)
}

// Covers reports whether a path is that of a file, folder or glob's match, or lies inside one.
func Covers(source, path string) bool { return fileset.Covers(source, path) }

// Children lists the files and folders directly inside a folder that may be tables of their own.
// It looks only at their names. Any other path has none.
func Children(ctx context.Context, folder string) []Source {
	children, _ := listChildren(ctx, folder) // The folder's own table reports what is wrong with it.
	var tables []Source
	for _, c := range children {
		if name := filepath.Base(c.Path); (c.IsFolder || parquet.HasName(name)) && !strings.Contains(name, "=") {
			tables = append(tables, Source{Name: c.name, Path: c.Path, Format: FormatParquet})
		}
	}
	return tables
}

// child is a direct child of a folder source.
type child struct {
	fileset.Child
	name string
	// remote is set for a URL.
	remote *store.Client
	// textFormat is set for a CSV or JSON file in a folder that has no Parquet.
	textFormat string
}

func (src source) children(ctx context.Context) (children []child, err error) {
	if src.remote != nil {
		children, err = src.remoteChildren(ctx)
	} else {
		children, err = listChildren(ctx, src.Path)
	}
	holdsText := sync.OnceValue(func() bool { return src.holdsText(ctx) })
	for i, c := range children {
		if format := text.FormatOf(c.Path); format != "" && !c.IsFolder && holdsText() {
			children[i].textFormat = format
		}
	}
	return children, err
}

// listChildren names what is in a folder, and opens none of it. The parts of a Delta table
// or the like are no tables, so such a folder has no children.
func listChildren(ctx context.Context, folder string) ([]child, error) {
	if fileset.RefuseManaged(folder) != nil {
		return nil, nil //nolint:nilerr // The folder's own table gives the error.
	}
	found, err := fileset.Children(ctx, folder)
	children := make([]child, len(found))
	for i, one := range found {
		children[i] = child{Child: one, name: TableName(filepath.Base(one.Path))}
	}
	return children, err
}

// source gives the child as a source, if it is a Parquet file, a folder with one in it, or has a textFormat.
func (c child) source(ctx context.Context) (source, bool) {
	if c.textFormat != "" {
		src := remoteSource(c.remote, c.name, c.Path)
		if src.Format = c.textFormat; c.remote == nil {
			src.real = resolve(c.Path)
		}
		return src, true
	}
	if c.remote != nil {
		return c.remoteSource(ctx)
	}
	src := source{Source: Source{Name: c.name, Path: c.Path, Format: FormatParquet}, real: resolve(c.Path)}
	if !c.IsFolder {
		return src, isParquet(c.Path)
	}
	if table := loggedAt(c.Path); table.format != "" {
		return identifyLogged(c.name, c.Path, table), true
	}
	src.kind = kindFolder
	return src, fileset.HasFiles(ctx, c.Path, parquetFiles)
}

// isPiece reports whether a child's name marks it as a piece of the folder's
// table, as key=value, part-00017 and 3f2a9c04-0 do, and not as a table of its own.
func (c child) isPiece() bool {
	digits := 0
	for _, r := range c.name {
		if '0' <= r && r <= '9' {
			digits++
		}
	}
	stem := strings.TrimRight(c.name, "0123456789")
	const digitsOfAnID = 10
	switch strings.TrimRight(stem, "_-.") {
	case "", "part", "data", "chunk":
		return digits > 0
	}
	return strings.Contains(c.name, "=") || strings.HasPrefix(c.name, "part-") || digits >= digitsOfAnID
}
