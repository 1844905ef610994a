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

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/sources"
)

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

// hiddenLogs gives some files of each log that lies on the way to the files of a source, whose path is given in parts.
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
	folders := foldersToSearch(root, files)
	if len(folders) == 0 {
		return nil, nil
	}
	anyFolder := spell(origin, root)[0] + "/{" + strings.Join(folders, ",") + "}/"
	for _, manager := range sources.Managers {
		if manager.Entries != "" {
			continue // Its log is not hidden.
		}
		entries, err := s.list(ctx, anyFolder+manager.Log+"/*")
		if err != nil {
			return nil, err
		}
		logs = append(logs, entries...)
	}
	return logs, nil
}

// foldersToSearch gives the folders between a root and some files, as parts of a pattern. The driver asks about each in
// turn, and partitions can be thousands, so those of the first and the last file stand for the rest.
func foldersToSearch(root string, files []string) []string {
	if len(files) == 0 {
		return nil
	}
	first, last, folders := slices.Min(files), slices.Max(files), map[string]bool{}
	for _, file := range files {
		for folder := path.Dir(file); len(folder) > len(root)+1; folder = path.Dir(folder) {
			if file == first || file == last || !mayBePartition(path.Base(folder)) {
				folders[strings.ReplaceAll(patternEscapes.Replace(folder[len(root)+1:]), ",", `\,`)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// mayBePartition reports a folder name that table formats put between a table's root and its files:
// key=value, Iceberg's data, or a part of a date as in Hudi's 2024/01/31.
func mayBePartition(name string) bool {
	return strings.Contains(name, "=") || name == "data" || name != "" && strings.Trim(name, "0123456789-") == ""
}
