package fileset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/sources/internal/store"
)

// Folder lists the data files under a folder, at any depth.
func Folder(ctx context.Context, path string, format Format) (*Set, error) {
	w := newWalker(ctx, path, format)
	if err := w.start(place{File: File{Path: path}, isFolder: true}); err != nil {
		return nil, err
	}
	set, err := w.finish()
	if err != nil {
		return nil, err
	}
	return set, cmp.Or(refuseMissingParts(set.Files, localNamesBeside), refuseCopiedFiles(set.Files, localSize))
}

// HasFiles reports whether Folder would give a file or an error. It stops at the first of either.
func HasFiles(ctx context.Context, path string, format Format) bool {
	w := newWalker(ctx, path, format)
	w.firstOnly = true
	err := w.start(place{File: File{Path: path}, isFolder: true})
	if err == nil {
		_, err = w.finish()
	}
	return err != nil
}

var errFound = errors.New("a file was found")

// walker collects files, and visits each file and folder once.
//
// It follows links only after everything that can be reached without one. So of day=2 and a link
// named latest that points to it, the path that counts is day=2, which gives the rows their key.
// As no folder is entered twice, a loop of links ends, and the work is linear in the entries.
type walker struct {
	ctx       context.Context
	format    Format
	firstOnly bool
	set       Set

	// links are the places that wait for the direct paths to be done.
	links   []place
	folders map[identity]bool
	files   map[identity][]place
	managed managedTables
}

// place is a file or a folder, with the way that it was reached.
type place struct {
	File
	isFolder bool
	// linked says that the path leads through a symbolic link below the root.
	linked bool
}

// identity is the same for every path to a file or folder.
type identity struct{ device, inode uint64 }

func identify(path string) (identity, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return identity{}, store.CannotRead(path, err)
	}
	return identity{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert // The type differs by system.
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func newWalker(ctx context.Context, root string, format Format) *walker {
	return &walker{
		ctx: ctx, format: format, set: Set{Root: root},
		folders: map[identity]bool{}, files: map[identity][]place{}, managed: managedTables{},
	}
}

// start visits a place that was not reached by walking down to it, and so may lie inside a managed table.
func (w *walker) start(p place) error {
	if !p.isFolder {
		return w.file(p)
	}
	if err := w.managed.refuse(p.Path); err != nil {
		return err
	}
	return w.folder(p)
}

// finish follows the links that were put off, and gives the files.
func (w *walker) finish() (*Set, error) {
	for len(w.links) > 0 {
		links := w.links
		w.links = nil
		// Of two links to one place, the one that says more about its rows counts.
		slices.SortStableFunc(links, func(a, b place) int { return cmp.Compare(len(b.Partition), len(a.Partition)) })
		for _, link := range links {
			if err := w.start(link); err != nil {
				return nil, err
			}
		}
	}
	for _, places := range w.files {
		for _, p := range places {
			w.set.Files = append(w.set.Files, p.File)
		}
	}
	slices.SortFunc(w.set.Files, func(a, b File) int { return comparePaths(a.Path, b.Path) })
	return &w.set, nil
}

// comparePaths orders paths name by name, so that the files of a folder stay together.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == filepath.Separator:
			return -1
		case b[i] == filepath.Separator:
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (w *walker) folder(p place) error {
	id, err := identify(p.Path)
	if err != nil || w.folders[id] {
		w.set.Filtered = true
		return err
	}
	w.folders[id] = true
	entries, err := readFolder(w.ctx, p.Path)
	if err != nil {
		return err
	}
	if err := refuseManaged(p.Path, entries); err != nil {
		return err
	}
	for _, e := range entries {
		if err := w.entry(p, e); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entry(parent place, e entry) error {
	name := e.Name()
	p := place{
		File:     File{Path: filepath.Join(parent.Path, name), Partition: parent.Partition},
		isFolder: e.IsDir(), linked: parent.linked || e.isLink,
	}
	if IsHidden(name, e.IsDir()) || !e.mayBeData(w.format) {
		w.set.Filtered = w.set.Filtered || !isMarker(name)
		return nil
	}
	if p.isFolder {
		if err := refuseCopiedPartition(p.Path, localSize); err != nil {
			return err
		}
		p.Partition = withFolder(p.Partition, name)
	}
	switch {
	case e.isLink:
		w.links = append(w.links, p)
		return nil
	case p.isFolder:
		return w.folder(p)
	}
	return w.file(p)
}

// refuseCopiedPartition gives an error for day=1.bak beside day=1. It may be a backup or a value of its
// own, and a wrong guess would repeat or lose rows.
func refuseCopiedPartition(path string, size sizer) error {
	if name := filepath.Base(path); !isPartitionFolder(name) || !isCopy(name, true) {
		return nil
	}
	original, found := strings.CutSuffix(path, "~")
	if !found {
		original = strings.TrimSuffix(path, filepath.Ext(path))
	}
	if _, found := size(original); !found {
		return nil
	}
	return fmt.Errorf("%s looks like a copy of %s; move it away, or choose the folders with a glob", path, original)
}

func (w *walker) file(p place) error {
	id, err := identify(p.Path)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(w.files[id], p.repeats); i >= 0 {
		// Of two hard links, the one that says more about its rows counts.
		if earlier := &w.files[id][i]; p.linked == earlier.linked && len(p.Partition) > len(earlier.Partition) {
			*earlier = p
		}
		w.set.Filtered = true
		return nil
	}
	if is, err := w.isData(p.Path); !is {
		w.set.Filtered = true
		return err
	}
	if w.files[id] = append(w.files[id], p); w.firstOnly {
		return errFound
	}
	return nil
}

// repeats reports whether p gives the rows of an earlier path to the same file again.
//
// It does, with one exception. Tools that save space make one file of all that have equal content,
// by hard links or by links into a store. Under different keys, such paths still give different rows.
func (p place) repeats(earlier place) bool {
	hasOwnKeys := len(p.Partition) > 0 && len(earlier.Partition) > 0 && !slices.Equal(p.Partition, earlier.Partition)
	if !hasOwnKeys || p.linked != earlier.linked {
		return true
	}
	own, ownErr := identify(filepath.Dir(p.Path))
	other, otherErr := identify(filepath.Dir(earlier.Path))
	return ownErr == nil && otherErr == nil && own == other
}

func (w *walker) isData(path string) (bool, error) {
	if w.format.Named(filepath.Base(path)) {
		return true, nil
	}
	if is, err := w.format.Sniff(path); !is || err != nil {
		return false, err
	}
	original := originalOf(path, w.format, localSize)
	if id, err := identify(original); err != nil || len(w.files[id]) == 0 {
		return true, nil //nolint:nilerr // Without an original in the table, it repeats nothing.
	}
	w.set.Warnings = append(w.set.Warnings, fmt.Sprintf(leftOutAsCopy, path, original))
	return false, nil
}

// entry is an entry of a folder. For a link, its type is that of the target.
type entry struct {
	fs.DirEntry
	mode   fs.FileMode
	isLink bool
}

func (e entry) IsDir() bool       { return e.mode.IsDir() }
func (e entry) Type() fs.FileMode { return e.mode.Type() }

// mayBeData rules out pipes, devices and links that lead nowhere. One that has the name of a data
// file or of a partition stays, so that it becomes an error, and not a table with rows missing.
func (e entry) mayBeData(format Format) bool {
	isBroken := e.mode&fs.ModeSymlink != 0
	return e.mode.IsDir() || e.mode.IsRegular() || format.Named(e.Name()) || isBroken && isPartitionFolder(e.Name())
}

func readFolder(ctx context.Context, path string) ([]entry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found, err := os.ReadDir(path)
	if err != nil {
		return nil, store.CannotRead(path, err)
	}
	entries := make([]entry, len(found))
	for i, one := range found {
		entries[i] = entry{one, one.Type(), one.Type()&fs.ModeSymlink != 0}
		if !entries[i].isLink {
			continue
		}
		if info, err := os.Stat(filepath.Join(path, one.Name())); err == nil {
			entries[i].mode = info.Mode()
		}
	}
	return entries, nil
}

// Child is a file or a folder directly inside another.
type Child struct {
	Path     string
	IsFolder bool
}

// Children lists what is in a folder and not hidden. It opens none of it.
func Children(ctx context.Context, folder string) ([]Child, error) {
	entries, err := readFolder(ctx, folder)
	var children []Child
	for _, e := range entries {
		if !IsHidden(e.Name(), e.IsDir()) {
			children = append(children, Child{filepath.Join(folder, e.Name()), e.IsDir()})
		}
	}
	return children, err
}
