package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/spark"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

var errSQLiteOnSpark = errors.New("a Spark cluster cannot read SQLite; " +
	"use the local engine, or write the tables to Parquet first")

// sparkSite runs queries on a Spark Connect server. A path that exists on this machine is assumed to lead to the same
// files on the cluster. Any other path is passed on as it is.
type sparkSite struct {
	options Options

	mu    sync.Mutex
	views []spark.View
	// onDisk holds the sources that this machine sees too.
	onDisk []*sources.Set
	// protected are the paths in onDisk that came from a URL or from SQL.
	protected []string
	// session is nil until a query needs it, and again after a source is added.
	session  backend.Backend
	sessions []backend.Backend
}

func (s *sparkSite) add(ctx context.Context, arg string) (record.Source, error) {
	name, path := splitSource(arg)
	source := record.Source{Name: cmp.Or(name, nameAfter(path)), Path: path, Format: formatParquet}
	s.mu.Lock()
	defer s.mu.Unlock()
	if format := sources.TextFormat(ctx, strings.TrimPrefix(path, "file://")); format != "" {
		return source, fmt.Errorf("%s: Spark is given no %s sources, as it would read other rows from them; "+
			"use the local engine, or write the table to Parquet first", redact.Text(path), strings.ToUpper(format))
	}
	if exists(path) || sources.TableFormat(path) != "" || matchesHere(ctx, path) {
		set, err := sources.Open(ctx, []string{arg})
		if err != nil {
			return source, err
		}
		s.onDisk = append(s.onDisk, set)
		found := set.Sources()[0]
		if found.Format == formatSQLite {
			return source, fmt.Errorf("%s: %w", path, errSQLiteOnSpark)
		}
		source.Name, source.Format = found.Name, found.Format
		if path, err = filepath.Abs(path); err != nil {
			return source, err
		}
	} else if !strings.Contains(path, ":/") && !filepath.IsAbs(path) {
		return source, fmt.Errorf("%s: no such file or folder; "+
			"give a path that only the cluster sees in full, or as a URL", path)
	} else {
		s.protect(ctx, path)
	}
	s.views, s.session = append(s.views, parquetViews(ctx, source.Name, path)...), nil
	return source, nil
}

// protect notes that Spark reads a path or a file: URL, if this machine has files there. The caller holds the lock.
func (s *sparkSite) protect(ctx context.Context, path string) {
	if rest, isURL := strings.CutPrefix(path, "file:"); isURL {
		path = filepath.Clean(strings.TrimPrefix(rest, "//localhost"))
		if unescaped, err := url.PathUnescape(path); err == nil && !exists(path) {
			path = unescaped
		}
	}
	if sources.IsURL(path) || slices.Contains(s.protected, path) {
		return
	}
	if set, err := sources.Open(ctx, []string{path}); err == nil {
		s.onDisk, s.protected = append(s.onDisk, set), append(s.protected, path)
	}
}

// pathsInSQL gives the paths that Spark's SQL reads directly, as in FROM parquet.`/data/events`.
func pathsInSQL(sql string) (paths []string) {
	parts := strings.Split(sql, "`")
	for i := 1; i < len(parts); i++ {
		isFormat := func(format string) bool { return strings.HasSuffix(strings.ToLower(parts[i-1]), format+".") }
		if slices.ContainsFunc([]string{"parquet", "delta", "csv", "json"}, isFormat) {
			paths = append(paths, parts[i])
		}
	}
	return paths
}

// matchesHere reports whether a glob finds anything on this machine, be it files or a fault.
func matchesHere(ctx context.Context, glob string) bool {
	set, err := sources.Files(ctx, glob)
	return err != nil || len(set.Files) > 0
}

// nameAfter gives the last part of a path that is no pattern, without its extension.
func nameAfter(path string) string {
	if masked := redact.Text(path); masked != path { // No credential may become a table's name.
		path = strings.ReplaceAll(masked, "*@", "*/")
	}
	for _, part := range slices.Backward(strings.Split(path, "/")) {
		if part != "" && !strings.ContainsAny(part, "*?[{") {
			return sources.TableName(part)
		}
	}
	return path
}

// parquetViews gives a source's own table and, for a folder, those of its children.
func parquetViews(ctx context.Context, name, path string) []spark.View {
	var views []spark.View
	for _, child := range sources.Children(ctx, path) {
		views = append(views, spark.View{Name: child.Name, Path: child.Path})
	}
	if slices.ContainsFunc(views, func(view spark.View) bool { return strings.EqualFold(view.Name, name) }) {
		return views
	}
	return append(views, spark.View{Name: name, Path: path})
}

func (s *sparkSite) backend(ctx context.Context, sql string) (backend.Backend, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range pathsInSQL(sql) {
		s.protect(ctx, path)
	}
	if s.session == nil {
		session, err := spark.Connect(ctx, s.options.Address, slices.Clone(s.views),
			spark.Options{UI: s.options.SparkUI})
		if err != nil {
			return nil, err
		}
		s.session, s.sessions = session, append(s.sessions, session)
	}
	return s.session, nil
}

func (s *sparkSite) tables(ctx context.Context, _ Settings) ([]Table, error) {
	session, err := s.backend(ctx, "")
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	views := slices.Clone(s.views)
	s.mu.Unlock()
	tables := make([]Table, len(views))
	for i, view := range views {
		sql := "SELECT * FROM `" + strings.ReplaceAll(view.Name, "`", "``") + "`"
		plan, err := session.Explain(ctx, backend.Query{SQL: sql, Settings: setting.Resolve(Settings{})})
		tables[i] = Table{Name: view.Name, Format: formatParquet, Path: view.Path, Err: err}
		if err == nil {
			tables[i].Columns = plan.Columns
		}
	}
	all := slices.Clone(tables)
	return slices.DeleteFunc(tables, func(table Table) bool { return holdsUnrelated(table, all) }), ctx.Err()
}

// holdsUnrelated reports a folder of tables of several kinds, to which Spark would give the columns of just one.
func holdsUnrelated(folder Table, all []Table) bool {
	return slices.ContainsFunc(all, func(child Table) bool {
		shared := 0
		for _, column := range child.Columns {
			if slices.Contains(folder.Columns, column) {
				shared++
			}
		}
		return filepath.Dir(child.Path) == folder.Path && 2*shared < len(child.Columns)
	})
}

func (s *sparkSite) reads(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.onDisk, func(set *sources.Set) bool { return set.Contains(path) })
}

func (s *sparkSite) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		err = errors.Join(err, session.Close())
	}
	for _, set := range s.onDisk {
		err = errors.Join(err, set.Close())
	}
	s.session, s.sessions, s.onDisk = nil, nil, nil
	return err
}
