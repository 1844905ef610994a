package fileset

// A bucket has no links, and lists all that lies under a prefix in few requests. So its files are chosen from that
// list, by the rules that the walker applies folder by folder.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/sources/internal/store"
)

// Bucket is a store that can list by a prefix.
type Bucket interface {
	store.Store
	Walk(ctx context.Context, prefix string, visit func(page []store.Info) bool) error
}

// listing chooses among the objects under a root.
type listing struct {
	bucket Bucket
	format Format
	// parts is the pattern after the root. It is empty for a folder.
	parts   []string
	pattern string
	set     Set

	// sizes has every object and folder that was listed, and tables the managed ones among the folders.
	sizes  map[string]int64
	tables map[string]Manager
	// matches has, for each of set.Files, the file or folder that the pattern matched.
	matches []string
}

func newListing(bucket Bucket, root string, parts []string, format Format) *listing {
	return &listing{
		bucket: bucket, format: format, parts: parts, pattern: joinPattern(parts),
		set:   Set{Root: strings.TrimSuffix(root, "/"), Filtered: len(parts) > 0},
		sizes: map[string]int64{}, tables: map[string]Manager{},
	}
}

// BucketFolder is Folder for a prefix in a bucket.
func BucketFolder(ctx context.Context, bucket Bucket, folder string, format Format) (*Set, error) {
	l := newListing(bucket, folder, nil, format)
	if err := l.list(ctx); err != nil {
		return nil, err
	}
	return &l.set, cmp.Or(refuseMissingParts(l.set.Files, l.namesBeside(ctx)), refuseCopiedFiles(l.set.Files, l.size))
}

// BucketGlob is Glob for a pattern in a bucket.
func BucketGlob(ctx context.Context, bucket Bucket, pattern string, format Format) (*Set, error) {
	root := pattern[:strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/')]
	l := newListing(bucket, root, strings.Split(strings.Trim(pattern[len(root):], "/"), "/"), format)
	if !doublestar.ValidatePattern(l.pattern) {
		return nil, badPattern(pattern)
	}
	return &l.set, l.list(ctx)
}

// BucketHasFiles is HasFiles for a prefix in a bucket.
func BucketHasFiles(ctx context.Context, bucket Bucket, folder string, format Format) bool {
	l, found := newListing(bucket, folder, nil, format), false
	err := bucket.Walk(ctx, store.Join(folder), func(page []store.Info) bool {
		l.set.Files = nil
		l.add(page)
		found = len(l.tables) > 0 || slices.ContainsFunc(l.set.Files, func(file File) bool {
			return format.Named(file.Path)
		}) || l.dropOtherFormats(ctx) != nil || len(l.set.Files) > 0
		return !found
	})
	return found || err != nil
}

func (l *listing) list(ctx context.Context) error {
	var around map[string]Manager
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return l.fetch(running) })
	group.Go(func() (err error) {
		around, err = l.tablesAround(running)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	maps.Copy(l.tables, around)
	if err := cmp.Or(l.checkManaged(), l.checkPartitions()); err != nil {
		return err
	}
	slices.SortFunc(l.set.Files, func(a, b File) int { return comparePaths(a.Path, b.Path) })
	return l.dropOtherFormats(ctx)
}

// fetch lists no more than the pattern's fixed beginning allows. A pattern for the names in one folder does not
// descend into folders that it does not match.
func (l *listing) fetch(ctx context.Context) error {
	walk := func(prefix string) error {
		return l.bucket.Walk(ctx, prefix, func(page []store.Info) bool {
			l.add(page)
			return true
		})
	}
	if len(l.parts) == 0 {
		return walk(store.Join(l.set.Root))
	}
	fixed := l.parts[0][:strings.IndexAny(l.parts[0], `*?[\`)]
	if fixed != "" || len(l.parts) > 1 || l.parts[0] == "**" || l.parts[0] == "*" {
		return walk(store.Join(l.set.Root, fixed))
	}
	infos, err := l.bucket.List(ctx, l.set.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	l.add(infos)
	for _, info := range infos {
		if err == nil && info.IsFolder && doublestar.MatchUnvalidated(l.pattern, store.Base(info.Path)) {
			err = walk(store.Join(info.Path))
		}
	}
	return err
}

// add takes in some of the objects under the root.
func (l *listing) add(infos []store.Info) {
	for _, info := range infos {
		inside, isInside := strings.CutPrefix(info.Path, l.set.Root+"/")
		if !isInside {
			continue
		}
		names := strings.Split(inside, "/")
		l.note(info, names)
		if depth, matches := l.match(names); matches && !info.IsFolder && l.isVisible(names, depth) {
			l.set.Files = append(l.set.Files, File{
				Path: info.Path, Size: info.Size, Version: info.Version, Partition: l.partitionOf(info.Path),
			})
			l.matches = append(l.matches, l.pathOf(names[:depth]))
		}
	}
}

func (l *listing) pathOf(names []string) string {
	return strings.TrimSuffix(store.Join(l.set.Root, names...), "/")
}

// note records an object, the folders on the way to it, and the managed table whose log it is part of.
func (l *listing) note(info store.Info, names []string) {
	l.sizes[info.Path] = info.Size
	for i, name := range names[:len(names)-1] {
		l.sizes[l.pathOf(names[:i+1])] = 0
		for _, m := range Managers {
			if name == m.Log && m.isEntry(names[i+1]) {
				l.tables[l.pathOf(names[:i])] = m
			}
		}
	}
}

// match gives how many of a path's names the pattern matches. If that is not all, it has matched a folder.
func (l *listing) match(names []string) (depth int, matches bool) {
	if len(l.parts) == 0 {
		return 0, true
	}
	for depth = len(names); depth > 0; depth-- {
		if doublestar.MatchUnvalidated(l.pattern, strings.Join(names[:depth], "/")) {
			return depth, true
		}
	}
	return 0, false
}

// isVisible reports whether no name hides a file. Of the first depth names, the pattern may ask for hidden ones.
func (l *listing) isVisible(names []string, depth int) bool {
	for i, name := range names {
		if isFolder := i < len(names)-1; IsHidden(name, isFolder) && (i >= depth || !asksFor(l.parts, name, isFolder)) {
			l.set.Filtered = l.set.Filtered || !isMarker(name)
			return false
		}
	}
	return true
}

// partitionOf counts the folders below a folder source, and all that a glob spells or matches.
func (l *listing) partitionOf(path string) (partition []KeyValue) {
	if len(l.parts) == 0 {
		path = path[len(l.set.Root):]
	}
	for name := range strings.SplitSeq(path[:strings.LastIndexByte(path, '/')], "/") {
		partition = withFolder(partition, name)
	}
	return partition
}

func (l *listing) size(path string) (int64, bool) {
	size, found := l.sizes[path]
	return size, found
}

// tablesAround finds the managed tables whose logs the listing cannot show. It asks for all possible logs at once.
// One that the user may not list proves nothing.
func (l *listing) tablesAround(ctx context.Context) (map[string]Manager, error) {
	folders := foldersFrom(l.set.Root)
	if len(l.parts) == 0 {
		folders = folders[1:]
	}
	found := make([]bool, len(folders)*len(Managers))
	group, running := errgroup.WithContext(ctx)
	for i := range found {
		group.Go(func() (err error) {
			found[i], err = Managers[i%len(Managers)].keepsIn(running, l.bucket, folders[i/len(Managers)])
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	tables := map[string]Manager{}
	for i := range found {
		if found[i] {
			tables[folders[i/len(Managers)]] = Managers[i%len(Managers)]
		}
	}
	return tables, nil
}

// isEntry reports whether a name in a folder that is named as the manager's log shows it to be one.
func (m Manager) isEntry(name string) bool {
	return m.Entries == "" || doublestar.MatchUnvalidated(m.Entries, name)
}

func (m Manager) keepsIn(ctx context.Context, bucket Bucket, folder string) (bool, error) {
	entries, err := bucket.List(ctx, store.Join(folder, m.Log))
	return slices.ContainsFunc(entries, func(entry store.Info) bool { return m.isEntry(store.Base(entry.Path)) }), err
}

// ManagerIn is ManagerOf for a folder in a bucket.
func ManagerIn(ctx context.Context, bucket Bucket, folder string) *Manager {
	keeps := make([]bool, len(Managers))
	var all sync.WaitGroup
	for i, m := range Managers {
		all.Go(func() { // A log that cannot be seen is none. Listing the folder finds it, or gives the error.
			if m.Entries != "" {
				keeps[i], _ = m.keepsIn(ctx, bucket, folder)
			} else if _, err := bucket.Stat(ctx, store.Join(folder, m.Log, "")); err == nil {
				keeps[i] = true
			}
		})
	}
	all.Wait()
	if i := slices.Index(keeps, true); i >= 0 {
		return &Managers[i]
	}
	return nil
}

// IsLog reports whether a folder in a bucket is the log of a managed table.
func IsLog(ctx context.Context, bucket Bucket, folder string) bool {
	return slices.ContainsFunc(Managers, func(m Manager) bool {
		if store.Base(folder) != m.Log {
			return false
		}
		is, err := m.keepsIn(ctx, bucket, store.Dir(folder))
		return is || err != nil // The table around it gives the error.
	})
}

// foldersFrom gives a folder and all above it, up to the bucket.
func foldersFrom(folder string) []string {
	folders := []string{folder}
	for ; store.Dir(folder) != folder; folder = store.Dir(folder) {
		folders = append(folders, store.Dir(folder))
	}
	return folders
}

// checkManaged refuses a folder that is a managed table, lies in one or holds one. It warns of files that a glob picks.
func (l *listing) checkManaged() error {
	if m, is := l.tables[l.set.Root]; is && len(l.parts) == 0 {
		return m.Refusal(l.set.Root, l.set.Root)
	}
	warned := map[string]bool{}
	for i := 0; i < len(l.set.Files) && len(l.tables) > 0; i++ {
		path, match := l.set.Files[i].Path, l.matches[i]
		for _, folder := range foldersFrom(store.Dir(path)) {
			switch m, is := l.tables[folder]; {
			case !is || warned[folder]:
			case match == path:
				warned[folder], l.set.Warnings = true, append(l.set.Warnings, m.globWarning(folder))
			case len(folder) >= len(match):
				return m.Refusal(folder, folder)
			default:
				return m.Refusal(match, folder)
			}
		}
	}
	return nil
}

func (l *listing) checkPartitions() error {
	for i, file := range l.set.Files {
		for folder := store.Dir(file.Path); len(folder) > len(l.matches[i]); folder = store.Dir(folder) {
			if err := refuseCopiedPartition(folder, l.size); err != nil {
				return err
			}
		}
	}
	return nil
}

// dropOtherFormats looks into the files whose names do not say what they are.
func (l *listing) dropOtherFormats(ctx context.Context) error {
	files := l.set.Files
	isData := make([]bool, len(files))
	err := Each(ctx, files, func(_ context.Context, i int) (err error) {
		if isData[i] = l.format.Named(store.Base(files[i].Path)); !isData[i] && files[i].Size > 0 {
			isData[i], err = l.format.Sniff(files[i].Path)
		}
		return err
	})
	kept := map[string]int64{}
	l.set.Files = nil
	for i, file := range files {
		original := ""
		if isData[i] && !l.format.Named(store.Base(file.Path)) {
			original = originalOf(file.Path, l.format, func(path string) (int64, bool) {
				size, found := kept[path]
				return size, found
			})
		}
		if original != "" {
			l.set.Warnings = append(l.set.Warnings, fmt.Sprintf(leftOutAsCopy, file.Path, original))
		}
		if original != "" || !isData[i] {
			l.set.Filtered = true
			continue
		}
		kept[file.Path], l.set.Files = file.Size, append(l.set.Files, file)
	}
	return err
}

// namesBeside gives the names in each folder beside one. One that cannot be listed has none.
func (l *listing) namesBeside(ctx context.Context) func(folder string) [][]string {
	return func(folder string) (names [][]string) {
		siblings, _ := l.bucket.List(ctx, store.Dir(folder))
		for _, sibling := range slices.DeleteFunc(siblings, func(info store.Info) bool { return !info.IsFolder }) {
			entries, _ := l.bucket.List(ctx, sibling.Path)
			var own []string
			for _, entry := range entries {
				own = append(own, store.Base(entry.Path))
			}
			names = append(names, own)
		}
		return names
	}
}
