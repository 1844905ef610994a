package sources

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// HasParquetName reports whether a file's name promises Parquet.
func HasParquetName(path string) bool { return parquet.HasName(store.Base(path)) }

// TextFormat gives FormatCSV or FormatJSON for a path that stands for such files, and "" for any other. One that this
// machine does not have is judged by its name.
func TextFormat(ctx context.Context, path string) string {
	src, err := identify("", path, "")
	switch {
	case err != nil:
		return text.FormatOf(path)
	case IsText(src.Format):
		return src.Format
	case src.kind != kindFolder && src.kind != kindGlob:
		return ""
	}
	if src.kind == kindFolder && !src.holdsText(ctx) { // That stops at the first Parquet file.
		return ""
	}
	if set, err := src.list(ctx, store.Local); err != nil || len(set.Files) > 0 {
		return ""
	}
	set, err := src.listOf(ctx, textFiles(FormatCSV, FormatJSON))
	if err != nil || len(set.Files) == 0 {
		return ""
	}
	return text.FormatOf(set.Files[0].Path)
}

// FilesAmong is Files for a path that only another engine sees. That engine has listed the files at and under the
// path, and isParquet says which of those with other names are Parquet. All paths are clean, and none is a URL.
func FilesAmong(ctx context.Context, path string, files []string, isParquet func(string) bool) (*FileSet, error) {
	format := fileset.Format{
		Named: parquet.HasName,
		Sniff: func(path string) (bool, error) { return isParquet(path), nil },
	}
	switch {
	case slices.Contains(files, path):
		return &FileSet{Root: path, Files: []fileset.File{{Path: path}}}, nil
	case isGlob(path):
		return fileset.BucketGlob(ctx, listed(files), path, format)
	}
	return fileset.BucketFolder(ctx, listed(files), path, format)
}

// listed is a bucket of which only the paths are known. Each file counts as one byte long.
type listed []string

func (l listed) Walk(_ context.Context, prefix string, visit func([]store.Info) bool) error {
	var page []store.Info
	for _, path := range l {
		if strings.HasPrefix(path, prefix) {
			page = append(page, store.Info{Path: path, Size: 1})
		}
	}
	visit(page)
	return nil
}

func (l listed) List(_ context.Context, folder string) (children []store.Info, err error) {
	seen := map[string]bool{}
	for _, path := range l {
		inside, isInside := strings.CutPrefix(path, folder+"/")
		if name, _, isFolder := strings.Cut(inside, "/"); isInside && !seen[name] {
			seen[name] = true
			children = append(children, store.Info{Path: store.Join(folder, name), IsFolder: isFolder, Size: 1})
		}
	}
	if children == nil {
		return nil, store.CannotRead(folder, fs.ErrNotExist)
	}
	return children, nil
}

func (listed) Stat(_ context.Context, path string) (store.Info, error) {
	return store.Info{}, store.CannotRead(path, errors.ErrUnsupported)
}

func (listed) Open(_ context.Context, file store.Info) (store.File, error) {
	return nil, store.CannotRead(file.Path, errors.ErrUnsupported)
}
