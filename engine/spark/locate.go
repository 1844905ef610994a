package spark

// This file finds the files of a source. The local engine's rules choose them, also where only the cluster can list
// them: left to its own, Spark leaves out plain subfolders, takes ** for *, counts backups and fails on a README.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/sources"
)

const (
	patternCharacters = "*?[{"
	// A file of up to sniffedBytes is read to see whether it is Parquet. Spark can only read it whole.
	sniffedBytes = 1 << 20
	// fileColumn has the URL of each row's file.
	fileColumn = "_metadata.file_path"
)

// errNoFiles says that a path leads to no Parquet file.
var errNoFiles = errors.New("it leads to no Parquet file")

// patternEscapes keep Spark from taking a path for a pattern.
var patternEscapes = strings.NewReplacer(
	`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// located is what a source turned out to be: a set of files, or a table that has a log.
type located struct {
	// origin goes before each path of files, as hdfs://namenode does.
	origin string
	files  *sources.FileSet
	// tableFormat is set for a table that has a log, such as "delta".
	tableFormat string
}

// splitOrigin cuts a URL into its scheme and host, and its path. Any other path has no origin.
func splitOrigin(source string) (origin, rest string) {
	scheme, rest, isURL := strings.Cut(source, ":/")
	if !isURL || strings.Contains(scheme, "/") {
		return "", source
	}
	if host, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		host, rest, _ = strings.Cut(host, "/")
		return scheme + "://" + host, "/" + rest
	}
	return scheme + ":", "/" + rest
}

func (s *session) locate(ctx context.Context, source string) (located, error) {
	if origin, local := splitOrigin(source); slices.Contains([]string{"", "file:", "file://"}, origin) {
		if format := sources.TableFormat(local); format != "" {
			return located{tableFormat: format}, nil
		}
		set, err := sources.Files(ctx, local)
		if err != nil {
			return located{}, refusal(ctx, err)
		}
		if len(set.Files) > 0 {
			return located{origin: origin, files: set}, nil
		}
	}
	if strings.ContainsAny(source, patternCharacters) { // A glob means the files that it matches.
		return s.listOnCluster(ctx, source)
	}
	switch manager, root, err := s.tableAround(ctx, source); {
	case err != nil:
		return located{}, err
	case manager == nil:
		return s.listOnCluster(ctx, source)
	case root == strings.TrimSuffix(source, "/"):
		return located{tableFormat: manager.Format}, nil
	default:
		return located{}, sqlerr.New("%s", manager.Refusal(source, root))
	}
}

// refusal marks an error as a fault in a source.
func refusal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return sqlerr.New("%s", err)
}

// list gives the path of each file under some patterns. Spark leaves out names that begin with a dot or an underscore,
// but for the folders that a pattern spells.
func (s *session) list(ctx context.Context, pattern string) ([]string, error) {
	urls, err := s.remote.Files(ctx, binaryFiles(pattern))
	if errorClass(err) == "PATH_NOT_FOUND" {
		return nil, nil
	}
	return pathsOf(urls), err
}

func binaryFiles(patterns ...string) connect.Relation {
	return connect.Read("binaryFile", map[string]string{"recursiveFileLookup": "true"}, patterns...)
}

func pathsOf(urls []string) []string {
	paths := make([]string, len(urls))
	for i, one := range urls {
		_, paths[i] = splitOrigin(one)
		if unescaped, err := url.PathUnescape(paths[i]); err == nil {
			paths[i] = unescaped
		}
	}
	return paths
}

func (s *session) listOnCluster(ctx context.Context, source string) (located, error) {
	origin, pattern := splitOrigin(source)
	// Spark expands the pattern as far as it knows how, and lists all that lies below. It alone knows {a,b}.
	parts := strings.Split(path.Clean(pattern), "/")
	known := parts
	if at := slices.Index(parts, "**"); at >= 0 {
		known = parts[:at]
	}
	files, err := s.list(ctx, origin+strings.Join(known, "/")+"/")
	if err != nil {
		return located{}, err
	}
	for i, part := range known {
		if strings.Contains(part, "{") {
			parts[i] = "*"
		}
	}
	isParquet, err := s.sniff(ctx, origin, slices.DeleteFunc(slices.Clone(files), sources.HasParquetName))
	if err != nil {
		return located{}, err
	}
	logs, err := s.hiddenLogs(ctx, origin, parts, files)
	if err != nil {
		return located{}, err
	}
	files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(files, logs))))
	// The rules are for paths below some folder, which stands for the origin here.
	const top = "/…"
	for i := range files {
		files[i] = top + files[i]
	}
	set, err := sources.FilesAmong(ctx, path.Clean(top+strings.Join(parts, "/")), files,
		func(file string) bool { return isParquet[file[len(top):]] })
	if err != nil {
		return located{}, refusal(ctx, errors.New(strings.ReplaceAll(err.Error(), top, origin)))
	}
	if len(set.Files) == 0 {
		return located{}, errNoFiles
	}
	set.Root = set.Root[len(top):]
	for i := range set.Files {
		set.Files[i].Path = set.Files[i].Path[len(top):]
	}
	for i, warning := range set.Warnings {
		set.Warnings[i] = strings.ReplaceAll(warning, top, origin)
	}
	return located{origin: origin, files: set}, nil
}

// sniff finds the files that begin as Parquet does. A large one is taken for Parquet unseen. If it is not, reading it
// is an error.
func (s *session) sniff(ctx context.Context, origin string, files []string) (map[string]bool, error) {
	if len(files) == 0 {
		return nil, nil
	}
	all := binaryFiles(spell(origin, files...)...)
	small := all.Where(fmt.Sprintf("length <= %d AND substr(content, 1, 4) = binary('PAR1')", sniffedBytes))
	large := all.Where(fmt.Sprintf("length > %d", sniffedBytes))
	return s.filesOf(ctx, connect.Union(small.Select(fileColumn), large.Select(fileColumn)))
}

// filesOf runs a selection of fileColumn, and gives the set of its paths.
func (s *session) filesOf(ctx context.Context, selection connect.Relation) (map[string]bool, error) {
	operation := s.remote.NewQuery(selection)
	defer operation.Release()
	var urls textColumn
	err := operation.Run(ctx, &urls)
	files := map[string]bool{}
	for _, file := range pathsOf(urls) {
		files[file] = true
	}
	return files, err
}

// spell gives paths as Spark is to be told them.
func spell(origin string, paths ...string) []string {
	spelt := make([]string, len(paths))
	for i, one := range paths {
		spelt[i] = origin + patternEscapes.Replace(one)
	}
	return spelt
}

// textColumn receives a result of one column of text.
type textColumn []string

func (c *textColumn) Rows(stream io.Reader, rows int64) error {
	batches, err := decodeRows(stream, rows, arrow.NewSchema([]arrow.Field{{Type: arrow.BinaryTypes.String}}, nil))
	for _, batch := range batches {
		for row := range int(batch.NumRows()) {
			*c = append(*c, batch.Column(0).ValueStr(row))
		}
	}
	return err
}

func (*textColumn) Progress([]connect.StageProgress)  {}
func (*textColumn) Metrics([]connect.OperatorMetrics) {}
