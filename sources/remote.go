package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// IsURL reports whether a path is read from S3 or over HTTP.
func IsURL(path string) bool { return store.IsURL(path) }

// identify finds out what is at a path of any kind. An empty name is taken from the path.
func (s *Set) identify(ctx context.Context, name, path string) (source, error) {
	return s.identifyAs(ctx, name, path, "")
}

// identifyAs takes a file whose name promises no format for one of textFormat, if that is set.
func (s *Set) identifyAs(ctx context.Context, name, path, textFormat string) (source, error) {
	if !store.IsURL(path) {
		return identify(name, path, textFormat)
	}
	path = s.client.Name(path)
	if src, is := remoteLogged(ctx, s.client, name, path); is {
		return src, nil
	}
	src := remoteSource(s.client, name, path)
	if name == "" {
		src.Name = nameOfURL(path)
	}
	if isGlob(path) && !store.IsHTTP(path) {
		// This checks the settings, so that a fault in them shows when the source is added.
		src.kind, src.Format = kindGlob, cmp.Or(text.FormatOf(path), FormatParquet)
		_, err := s.client.Stat(ctx, store.Join(store.Dir(path[:strings.IndexAny(path, "*?[")])))
		if failed, is := errors.AsType[*store.Error](err); is {
			err = store.CannotRead(path, failed.Err)
		}
		return src, err
	}
	info, err := s.client.Stat(ctx, path)
	switch {
	case err != nil:
		return src, err
	case info.IsFolder:
		src.kind = kindFolder
		return src, nil
	case text.FormatOf(path) != "" || textFormat != "" && !parquet.HasName(store.Base(path)):
		src.Format = cmp.Or(text.FormatOf(path), textFormat)
		return src, nil
	case info.Size == 0:
		return src, fmt.Errorf("%s: the file is empty", path)
	case parquet.HasName(store.Base(path)):
		return src, nil
	}
	is, err := parquet.IsFile(ctx, s.client, info)
	if err == nil && !is {
		advice := "a SQLite database must be copied to this machine first, and " + textAdvice
		if store.IsHTTP(path) {
			advice = "an HTTP URL is one file, and no folder or table; " + advice
		}
		err = fmt.Errorf("%s: not a Parquet file; %s", path, advice)
	}
	return src, err
}

func remoteSource(client *store.Client, name, path string) source {
	return source{
		Source: Source{Name: name, Path: path, Format: FormatParquet},
		real:   strings.TrimSuffix(path, "/"), remote: client,
	}
}

// nameOfURL is the name that the same path would give locally.
func nameOfURL(url string) string {
	_, path, _ := strings.Cut(store.WithoutQuery(url), "://")
	src := source{Source: Source{Path: filepath.Join("/", path)}}
	if isGlob(path) && !store.IsHTTP(url) {
		src.kind = kindGlob
	}
	return defaultName(src)
}

// remoteParquetFiles picks the Parquet files of a prefix or a glob.
func (src source) remoteParquetFiles(ctx context.Context) fileset.Format {
	return fileset.Format{Named: parquet.HasName, Sniff: func(path string) (bool, error) {
		return parquet.IsFile(ctx, src.remote, store.Info{Path: path})
	}}
}

// remoteChildren is listChildren for a prefix.
func (src source) remoteChildren(ctx context.Context) ([]child, error) {
	infos, err := src.remote.List(ctx, src.Path)
	var children []child
	for _, info := range infos {
		name := store.Base(info.Path)
		if info.IsFolder && fileset.IsLog(ctx, src.remote, info.Path) {
			return nil, nil
		}
		if !fileset.IsHidden(name, info.IsFolder) {
			found := fileset.Child{Path: info.Path, IsFolder: info.IsFolder}
			children = append(children, child{Child: found, name: TableName(name), remote: src.remote})
		}
	}
	return children, err
}

// remoteSource is child.source for the child of a prefix.
func (c child) remoteSource(ctx context.Context) (source, bool) {
	src := remoteSource(c.remote, c.name, c.Path)
	format := src.remoteParquetFiles(ctx)
	switch {
	case c.IsFolder:
		if table, is := remoteLogged(ctx, c.remote, c.name, c.Path); is {
			return table, true
		}
		src.kind = kindFolder
		return src, fileset.BucketHasFiles(ctx, c.remote, c.Path, format)
	case format.Named(c.Path):
		return src, true
	}
	is, err := format.Sniff(c.Path)
	return src, is || err != nil // Opening it gives the error.
}
