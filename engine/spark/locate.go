package spark

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/sources"
)

// locate gives the paths and options with which Spark reads the files of a source.
func (s *session) locate(ctx context.Context, source string) (paths []string, options map[string]string, err error) {
	set, err := sources.Files(ctx, source)
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err != nil:
		return nil, nil, sqlerr.New("%s", err)
	case len(set.Files) == 0:
		return []string{source}, nil, s.refuseManaged(ctx, source)
	}
	paths, options = readOptions(set)
	return paths, options, nil
}

// readOptions makes Spark read the files that the local engine would. Left alone, it takes a path
// for a pattern, silently leaves out plain subfolders, counts backups and links, and fails on a README.
func readOptions(set *sources.FileSet) (paths []string, options map[string]string) {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace
	isPlain := func(folder string) bool { return folder != "" && !strings.Contains(folder, "=") }
	options = map[string]string{}
	for _, file := range set.Files {
		folders, _ := filepath.Split(strings.TrimPrefix(file.Path, set.Root))
		if slices.ContainsFunc(strings.Split(folders, "/"), isPlain) {
			options["recursiveFileLookup"] = "true"
		}
		paths = append(paths, literal(file.Path))
	}
	if !set.Filtered {
		return []string{literal(set.Root)}, options
	}
	options["basePath"] = set.Root // The key=value folders below it become columns.
	return paths, options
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
			_, err := s.remote.Columns(ctx, "SELECT path FROM binaryFile."+backquote(log))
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
