// Package stream reads the log that a Spark stream keeps of its output.
//
// The folder _spark_metadata has a file for each batch, named by its number. Every tenth or so is named N.compact,
// and repeats all the files before it. A data file that no entry lists is from an attempt that failed.
package stream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// entry is a line of a batch.
type entry struct {
	Path   string
	Size   int64
	Action string
}

// Read lists the files that the stream at root had committed at a version.
func Read(ctx context.Context, from store.Store, root string, at lake.Version) (*fileset.Set, error) {
	batches, err := findBatches(ctx, from, root, at)
	if err != nil {
		return nil, err
	}
	entries := make([][]entry, len(batches))
	err = lake.Each(ctx, len(batches), func(ctx context.Context, i int) (err error) {
		entries[i], err = readBatch(ctx, from, root, batches[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	files := map[string]fileset.File{}
	for _, e := range slices.Concat(entries...) {
		if file := locate(root, e); e.Action == "add" {
			files[file.Path] = file
		} else {
			delete(files, file.Path)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the Spark stream at %s has committed no files yet", root)
	}
	set := &fileset.Set{Root: root, Filtered: true}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		set.Files = append(set.Files, files[path])
	}
	return set, nil
}

// findBatches gives the last compact file up to a version, and the batches after it.
func findBatches(ctx context.Context, from store.Store, root string, at lake.Version) ([]store.Info, error) {
	listed, err := from.List(ctx, store.Join(root, "_spark_metadata"))
	if err != nil {
		return nil, err
	}
	isCompact := func(file store.Info) bool { return strings.HasSuffix(file.Path, ".compact") }
	byNumber, last := map[int64]store.Info{}, int64(-1)
	for _, file := range listed {
		number, err := strconv.ParseUint(strings.TrimSuffix(store.Base(file.Path), ".compact"), 10, 63)
		if err == nil && !isCompact(byNumber[int64(number)]) {
			byNumber[int64(number)], last = file, max(last, int64(number))
		}
	}
	wanted := last
	switch at.Kind {
	case lake.Current:
	case lake.Numbered, lake.Counted:
		wanted = at.Number
	case lake.Earlier:
		wanted = last - at.Number
	default:
		return nil, at.Missing(root, "a stream's versions are the numbers of its batches")
	}
	if at.Kind != lake.Current && (wanted < 0 || wanted > last) {
		return nil, at.Missing(root, fmt.Sprintf("its last batch is %d", last))
	}
	var batches []store.Info
	for number := wanted; number >= 0; number-- {
		batch, found := byNumber[number]
		if !found {
			return nil, fmt.Errorf("%s cannot be read as of batch %d: its _spark_metadata lacks batch %d",
				root, wanted, number)
		}
		if batches = append(batches, batch); isCompact(batch) {
			break
		}
	}
	slices.Reverse(batches)
	return batches, nil
}

func readBatch(ctx context.Context, from store.Store, root string, batch store.Info) ([]entry, error) {
	content, err := store.ReadAll(ctx, from, batch)
	if err != nil {
		return nil, err
	}
	version, lines, _ := strings.Cut(string(content), "\n")
	if version = strings.TrimSpace(version); !strings.HasPrefix(version, "v") {
		return nil, lake.Damaged(batch.Path, errors.New("it does not begin with its version"))
	}
	if version != "v1" {
		return nil, lake.Unsupported(root, fmt.Sprintf("version %.20q of the log of a stream", version))
	}
	var entries []entry
	for decoder := json.NewDecoder(strings.NewReader(lines)); decoder.More(); {
		var e entry
		if err = decoder.Decode(&e); err == nil {
			e.Path, err = url.PathUnescape(e.Path)
		}
		if err != nil {
			return nil, lake.Damaged(batch.Path, err)
		}
		if e.Action != "add" && e.Action != "delete" {
			return nil, lake.Unsupported(root, fmt.Sprintf("the action %q", e.Action))
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// locate finds an entry's file under root. The log gives the place where it was written, and the folder may have been
// moved since. Spark puts only key=value folders between the two, so those and the file's name are what counts.
func locate(root string, e entry) fileset.File {
	names := trailingKeys(strings.Split(e.Path, "/"), 1)
	// The stream's own folder may be named key=value too.
	own := trailingKeys(strings.Split(strings.TrimSuffix(lake.Absolute(root), "/"), "/"), 0)
	if len(own) > 0 {
		names = names[slices.Index(names, own[len(own)-1])+1:]
	}
	partition := fileset.PartitionOf(names[:len(names)-1])
	for i, folder := range partition { // Spark has another name for the folder of NULLs, so this is a text.
		partition[i].Null = folder.Null && folder.Value != "NULL"
	}
	return fileset.File{Path: store.Join(root, names...), Size: e.Size, Partition: partition}
}

// trailingKeys gives the last few names, and the key=value names directly before them.
func trailingKeys(names []string, last int) []string {
	first := len(names) - last
	for first > 0 && strings.Index(names[first-1], "=") > 0 {
		first--
	}
	return names[first:]
}
