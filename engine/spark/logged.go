package spark

// This file finds the logs of Delta tables and the like where only the cluster can look. Its listings hide them.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/sources"
)

const (
	placesInACall = 200
	callsAtOnce   = 32
)

// anyForSpecial makes a path fit to stand between braces, where Hadoop drops the backslash of an escape.
var anyForSpecial = strings.NewReplacer(`\`, "?", "*", "?", "[", "?", "]", "?", "{", "?", "}", "?", ",", "?")

// tableAround finds the table with a log that a path is, or is a partition of.
func (s *session) tableAround(ctx context.Context, source string) (manager *sources.Manager, root string, err error) {
	source = strings.TrimSuffix(source, "/")
	for root = source; ; {
		for i, manager := range sources.Managers {
			// Spark resolves a path when it analyzes a plan, and reads nothing then.
			_, err := s.remote.Columns(ctx, binaryFiles(root+"/"+path.Join(manager.Log, manager.Entries)))
			if err == nil {
				return &sources.Managers[i], root, nil
			}
			// Access may end at the source's own folder, and HDFS refuses to look inside a file.
			_, isRefusal := errors.AsType[*connect.ServerError](err)
			if errorClass(err) != "PATH_NOT_FOUND" && (!isRefusal || root == source && !sources.HasParquetName(source)) {
				return nil, "", err
			}
		}
		parent, name := path.Split(root)
		if parent == "" || !mayBePartition(name) {
			return nil, "", nil
		}
		root = strings.TrimSuffix(parent, "/")
	}
}

// hiddenLogs gives a path in each log that lies on the way to the files of a source, whose path is given in parts.
// With those in the listing, the local engine's rules refuse the table, or warn of it.
func (s *session) hiddenLogs(ctx context.Context, origin string, parts, files []string) (logs []string, err error) {
	pattern := slices.IndexFunc(parts, func(part string) bool { return strings.ContainsAny(part, patternCharacters) })
	if pattern >= 0 {
		parts = parts[:pattern]
	}
	root := strings.TrimSuffix(strings.Join(parts, "/"), "/")
	if pattern >= 0 && len(files) > 0 { // Any other source has been asked about.
		manager, table, err := s.tableAround(ctx, origin+root)
		if err != nil {
			return nil, err
		}
		if manager != nil {
			entry := strings.ReplaceAll(cmp.Or(manager.Entries, "*"), "*", "0")
			return []string{table[len(origin):] + "/" + manager.Log + "/" + entry}, nil
		}
	}
	// Partitions can be thousands, and the driver tries the places of one call in turn, so calls are made side by side.
	calls := slices.Collect(slices.Chunk(placesOfLogs(root, files), placesInACall))
	found := make([][]string, len(calls))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i, places := range calls {
		group.Go(func() (err error) {
			found[i], err = s.existing(ctx, origin+root, places)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, log := range slices.Concat(found...) {
		logs = append(logs, root+"/"+log+"/0")
	}
	return logs, nil
}

// placesOfLogs gives each path from a root at which a hidden log would have a say about one of the files.
func placesOfLogs(root string, files []string) []string {
	places := map[string]bool{}
	for _, file := range files {
		for folder := path.Dir(file); len(folder) > len(root)+1; folder = path.Dir(folder) {
			for _, manager := range sources.Managers {
				if manager.Entries == "" { // Any other log is not hidden.
					places[folder[len(root)+1:]+"/"+manager.Log] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(places))
}

// existing gives those of some paths from a root that exist. Spark lists nothing in a stream's log, even by name, but
// it does say whether a pattern has a match. So the paths are halved for as long as it has.
func (s *session) existing(ctx context.Context, root string, paths []string) ([]string, error) {
	choice := patternEscapes.Replace(paths[0])
	if len(paths) > 1 {
		loose := make([]string, len(paths))
		for i, one := range paths {
			loose[i] = anyForSpecial.Replace(one)
		}
		choice = "{" + strings.Join(loose, ",") + "}"
	}
	switch _, err := s.remote.Columns(ctx, binaryFiles(patternEscapes.Replace(root)+"/"+choice)); {
	case errorClass(err) == "PATH_NOT_FOUND":
		return nil, nil
	case err != nil || len(paths) == 1:
		return paths, err
	}
	first, err := s.existing(ctx, root, paths[:len(paths)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.existing(ctx, root, paths[len(paths)/2:])
	return slices.Concat(first, second), err
}

// mayBePartition reports a folder name that table formats put between a table's root and its files:
// key=value, Iceberg's data, or a part of a date as in Hudi's 2024/01/31.
func mayBePartition(name string) bool {
	return strings.Contains(name, "=") || name == "data" || name != "" && strings.Trim(name, "0123456789-") == ""
}
