package spark

// This file makes Spark read a set of files as the local engine does: each file, with the columns of all of them, and
// with a column for each key=value folder on its way.
//
// Spark finds partition columns itself, and then prunes by them, but only in one unbroken run of key=value folders
// that is alike for all files. So files are read in groups that have such a run. A group's other keys are constants.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources"
)

// mostGroups bounds the work of planning: Spark runs a job to find the columns of each group.
const mostGroups = 200

// fileGroup is files that Spark can read at once.
type fileGroup struct {
	// base is the folder above the run of keys that Spark is to find. It is empty if there are none.
	base string
	// keys has a SQL expression of text for each partition column.
	keys  []keyColumn
	paths []string
	// deep says that some file lies in a plain folder below the run.
	deep bool
}

type keyColumn struct{ name, sql string }

// groupFiles leaves out the keys that the files store as columns, by their names in lower case.
func groupFiles(set *sources.FileSet, stored map[string]bool) (groups []*fileGroup) {
	byShape := map[string]*fileGroup{}
	for _, file := range set.Files {
		own, folder, keys := fileGroup{}, path.Dir(file.Path), file.Partition
		isKey := func() bool { return len(keys) > 0 && strings.Index(path.Base(folder), "=") > 0 }
		for len(keys) > 0 && !isKey() && folder != "/" { // Spark passes over plain folders below the run.
			folder, own.deep = path.Dir(folder), true
		}
		var found []keyColumn
		for ; isKey() && !stored[strings.ToLower(keys[len(keys)-1].Key)]; keys = keys[:len(keys)-1] {
			name := keys[len(keys)-1].Key
			found = slices.Insert(found, 0, keyColumn{name, fmt.Sprintf("nullif(%s, 'NULL')", backquote(name))})
			folder = path.Dir(folder)
			own.base = folder
		}
		for _, key := range keys {
			if stored[strings.ToLower(key.Key)] {
				continue
			}
			constant := keyColumn{key.Key, fmt.Sprintf("string(X'%x')", key.Value)}
			if key.Null {
				constant.sql = "NULL"
			}
			own.keys = append(own.keys, constant)
		}
		own.keys = append(own.keys, found...)
		shape := fmt.Sprintf("%q %q", own.base, own.keys)
		if byShape[shape] == nil {
			byShape[shape], groups = &own, append(groups, &own)
		}
		group := byShape[shape]
		group.paths, group.deep = append(group.paths, file.Path), group.deep || own.deep
	}
	return groups
}

// keyTypes gives Spark's name for the type that the local engine gives each partition column.
func keyTypes(set *sources.FileSet) map[string]string {
	values := map[string][]string{}
	for _, file := range set.Files {
		for _, key := range file.Partition {
			if name := strings.ToLower(key.Key); !key.Null {
				values[name] = append(values[name], key.Value)
			}
		}
	}
	sparkNames := map[types.Type]string{
		types.Text: "STRING", types.Timestamp: "TIMESTAMP_NTZ", types.TimestampTZ: "TIMESTAMP",
	}
	names := map[string]string{}
	for name, ofKey := range values {
		t := sources.KeyType(ofKey)
		names[name] = cmp.Or(sparkNames[t], t.String())
	}
	return names
}

func hasKeys(set *sources.FileSet) bool {
	for _, file := range set.Files {
		if len(file.Partition) > 0 {
			return true
		}
	}
	return false
}

// readParquet lets no setting of the server's pass over a damaged file.
func readParquet(options map[string]string, paths ...string) connect.Relation {
	all := map[string]string{"mergeSchema": "true", "ignoreCorruptFiles": "false", "ignoreMissingFiles": "false"}
	maps.Copy(all, options)
	return connect.Read("parquet", all, paths...)
}

// storedKeys gives the keys, in lower case, that files store as columns. A stored value counts, and Spark would take
// the folder's, so such a key is read as a plain column.
func (s *session) storedKeys(ctx context.Context, found located) (map[string]bool, error) {
	set, isKey, paths := found.files, map[string]bool{}, []string{}
	for _, file := range set.Files {
		paths = append(paths, file.Path)
		for _, key := range file.Partition {
			isKey[strings.ToLower(key.Key)] = true
		}
	}
	if len(isKey) == 0 {
		return nil, nil
	}
	if !set.Filtered {
		paths = []string{set.Root}
	}
	asStored := readParquet(map[string]string{"recursiveFileLookup": "true"}, spell(found.origin, paths...)...)
	columns, err := s.remote.Columns(ctx, asStored)
	if err != nil {
		return nil, err
	}
	stored := map[string]bool{}
	for _, column := range columns {
		if name := strings.ToLower(column.Name); isKey[name] {
			if err := s.checkAllStore(ctx, found, asStored, column.Name); err != nil {
				return nil, err
			}
			stored[name] = true
		}
	}
	return stored, nil
}

// checkAllStore refuses a key that only some files store. Spark gives NULL for a column that a file lacks, where the
// local engine gives the folder's value. So the two agree if no file has a NULL below a folder that has a value.
// Parquet's statistics spare Spark the rows of files that have no NULL.
func (s *session) checkAllStore(ctx context.Context, found located, asStored connect.Relation, key string) error {
	withNulls, err := s.filesOf(ctx, asStored.Where(backquote(key)+" IS NULL").Select(fileColumn).Distinct())
	if err != nil {
		return err
	}
	hasValue := func(folder sources.KeyValue) bool { return strings.EqualFold(folder.Key, key) && !folder.Null }
	for _, file := range found.files.Files {
		if withNulls[file.Path] && slices.ContainsFunc(file.Partition, hasValue) {
			return sqlerr.New("some files store the partition key %s as a column, but %s lacks it or has NULL in it; "+
				"Spark cannot read both kinds as one table", key, found.origin+file.Path).
				WithHint("choose files of one kind with a glob, or use the local engine")
		}
	}
	return nil
}

// readFiles gives the table of a set of files. Spark must be kept from guessing the types of its keys.
func (s *session) readFiles(ctx context.Context, found located) (table connect.Relation, err error) {
	set := found.files
	for _, file := range set.Files {
		if name := path.Base(file.Path); strings.IndexAny(name, "._") == 0 || strings.HasSuffix(name, "._COPYING_") {
			return table, sqlerr.New("Spark would pass over %s because of its name", found.origin+file.Path).
				WithHint("rename the file, or use the local engine")
		}
	}
	stored, err := s.storedKeys(ctx, found)
	if err != nil {
		return table, err
	}
	groups, typeOf := groupFiles(set, stored), keyTypes(set)
	if len(groups) > mostGroups {
		return table, sqlerr.New("the key=value folders in %s make %d groups of files for Spark, and the most is %d",
			found.origin+set.Root, len(groups), mostGroups).
			WithHint("choose fewer folders with a glob, or use the local engine")
	}
	reads := make([]connect.Relation, len(groups))
	for i, group := range groups {
		options := map[string]string{"basePath": found.origin + group.base}
		if group.base == "" {
			options = map[string]string{"recursiveFileLookup": "true"} // Spark then looks for no keys.
		}
		// Spark lists one folder much faster than it checks each of many paths.
		isWholeRoot := len(groups) == 1 && !set.Filtered && !group.deep && cmp.Or(group.base, set.Root) == set.Root
		if isWholeRoot {
			group.paths = []string{set.Root}
		}
		reads[i] = readParquet(options, spell(found.origin, group.paths...)...)
		for _, key := range group.keys {
			as := cmp.Or(typeOf[strings.ToLower(key.name)], "STRING")
			reads[i] = reads[i].With(key.name, fmt.Sprintf("CAST(%s AS %s)", key.sql, as))
		}
	}
	return connect.Union(reads...), nil
}

// readLogged leaves a table that has a log to Spark's own reader of that format.
func readLogged(format, source string) (connect.Relation, error) {
	_, local := splitOrigin(source)
	if _, version := sources.CutVersion(local); version != "" && sources.TableFormat(local) != "" {
		return connect.Relation{}, sqlerr.New("%s names a version of a table, which only the local engine takes", source).
			WithHint("on Spark, write VERSION AS OF in the query")
	}
	if format == "stream" { // Spark's reader of Parquet follows that log.
		return readParquet(nil, source), nil
	}
	return connect.Read(format, nil, source), nil
}
