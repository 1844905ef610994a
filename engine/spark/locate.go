package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources"
)

// locate says how Spark is to read the files of a source.
func (s *session) locate(ctx context.Context, source string) (connect.ParquetRead, error) {
	asItIs := connect.ParquetRead{Paths: []string{source}}
	set, err := sources.Files(ctx, source)
	switch {
	case ctx.Err() != nil:
		return asItIs, ctx.Err()
	case err != nil:
		return asItIs, sqlerr.New("%s", err)
	case len(set.Files) == 0:
		return asItIs, s.refuseManaged(ctx, source)
	}
	return readOf(set), nil
}

// patternEscapes keep Spark from taking a path for a pattern.
var patternEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// readOf makes Spark read the files that the local engine would. Left alone, it silently leaves out
// plain subfolders, counts backups and links, and fails on a README.
func readOf(set *sources.FileSet) connect.ParquetRead {
	read := connect.ParquetRead{Paths: []string{patternEscapes.Replace(set.Root)}, Options: map[string]string{}}
	if set.Filtered {
		read.Paths, read.Options["basePath"] = nil, set.Root // The key=value folders below it become columns.
		for _, file := range set.Files {
			read.Paths = append(read.Paths, patternEscapes.Replace(file.Path))
		}
	}
	values := map[string][]string{}
	for _, file := range set.Files {
		below, _ := filepath.Split(strings.TrimPrefix(file.Path, set.Root))
		folders := strings.FieldsFunc(below, func(r rune) bool { return r == '/' })
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.Index(folder, "=") <= 0 }) {
			read.Options["recursiveFileLookup"] = "true" // Spark then makes no partition columns.
			return read
		}
		for _, folder := range file.Partition[len(file.Partition)-len(folders):] {
			if !folder.Null {
				values[folder.Key] = append(values[folder.Key], folder.Value)
			}
		}
	}
	read.Replace = keyCasts(values)
	return read
}

// keyCasts gives nil unless Spark might take a key that is text, such as zip=01234, for a number. Then all
// keys must be read as text, and it gives the casts that restore the types of the others.
func keyCasts(values map[string][]string) map[string]string {
	mayBeNumber := func(value string) bool { return strings.IndexAny(value, "0123456789+-.") == 0 }
	sparkNames := map[types.Type]string{types.Timestamp: "TIMESTAMP_NTZ", types.TimestampTZ: "TIMESTAMP"}
	casts, needed := map[string]string{}, false
	for key, ofKey := range values {
		if t := sources.KeyType(ofKey); t == types.Text {
			needed = needed || slices.ContainsFunc(ofKey, mayBeNumber)
		} else {
			name := cmp.Or(sparkNames[t], t.String())
			casts[key] = fmt.Sprintf("CAST(nullif(%s, 'NULL') AS %s)", backquote(key), name)
		}
	}
	if !needed {
		return nil
	}
	return casts
}

// refuseManaged gives an error for a path that only the cluster sees, if it is a Delta table or the like, or
// a partition folder of one. A glob means the files that it matches.
func (s *session) refuseManaged(ctx context.Context, source string) error {
	if strings.ContainsAny(source, "*?[{") {
		return nil
	}
	source = strings.TrimSuffix(source, "/")
	for root := source; ; {
		for _, manager := range sources.Managers {
			// Spark resolves a path when it analyzes a query, and reads nothing then.
			log := root + "/" + path.Join(manager.Log, manager.Entries)
			_, err := s.remote.Columns(ctx, connect.Statement{SQL: "SELECT path FROM binaryFile." + backquote(log)})
			if err == nil {
				return sqlerr.New("%s", manager.Refusal(source, root))
			}
			if _, isMissing := errors.AsType[*connect.ServerError](err); !isMissing {
				return err
			}
		}
		parent, name := path.Split(root)
		if parent == "" || !mayBePartition(name) {
			return nil
		}
		root = strings.TrimSuffix(parent, "/")
	}
}

// mayBePartition reports a folder name that table formats put between a table's root and its files:
// key=value, Iceberg's data, or a part of a date as in Hudi's 2024/01/31.
func mayBePartition(name string) bool {
	return strings.Contains(name, "=") || name == "data" || name != "" && strings.Trim(name, "0123456789-") == ""
}
