package fileset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob lists the data files that a pattern matches. In the pattern, ** stands for any number of
// folders. A folder that it matches stands for the files under it. Every key=value folder that
// the pattern spells or matches counts.
func Glob(ctx context.Context, pattern string, format Format) (*Set, error) {
	root, parts := splitPattern(pattern)
	view := &globView{ctx: ctx, root: root, parts: parts, format: format}
	view.links, view.unlinked, view.plain = map[string]bool{}, map[string]bool{}, map[string]bool{}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if n := len(parts); n > 0 && parts[n-1] == "**" || n > 1 && parts[n-2] == "**" && parts[n-1] == "*" {
		options = append(options, doublestar.WithFilesOnly()) // It matches the files of each folder itself.
	}
	w := newWalker(ctx, root, format)
	w.set.Filtered = true
	err := doublestar.GlobWalk(view, joinPattern(parts), func(match string, found fs.DirEntry) error {
		p := view.place(match, found.IsDir())
		if p.linked {
			w.links = append(w.links, p)
			return nil
		}
		return w.start(p)
	}, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, badPattern(pattern)
	}
	if err != nil {
		return nil, err
	}
	set, err := w.finish()
	if err == nil {
		w.warnOfManaged(view.plain)
	}
	return set, err
}

func badPattern(pattern string) error {
	return fmt.Errorf("%s is not a valid pattern; write \\[ for a bracket", pattern)
}

func (m Manager) globWarning(root string) string {
	return fmt.Sprintf("%s is %s; a glob reads its files as they are, with deleted and uncommitted rows", root, m.Table)
}

// warnOfManaged tells the user of each managed table whose files a glob has picked out.
// A plain folder lies in the table that its parent does, which saves asking the system about each of many.
func (w *walker) warnOfManaged(plain map[string]bool) {
	folders, tables := map[string]bool{}, map[*managedTable]bool{}
	for _, file := range w.set.Files {
		folder := filepath.Dir(file.Path)
		for plain[folder] {
			folder = filepath.Dir(folder)
		}
		if folders[folder] {
			continue
		}
		folders[folder] = true
		if table := w.managed.around(folder); table != nil && !tables[table] {
			tables[table] = true
			w.set.Warnings = append(w.set.Warnings, table.globWarning(table.root))
		}
	}
}

// Covers reports whether a path is a match of a pattern, or lies in a folder that is one. The path need not exist.
func Covers(pattern, path string) bool {
	root, parts := splitPattern(pattern)
	inside, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	matches, _ := doublestar.Match(joinPattern(append(parts, "**")), inside) // A malformed pattern matches nothing.
	return matches
}

// splitPattern gives the folder in which a pattern starts, and the pattern's parts after it.
// A folder that exists as it is spelled, such as "data [old]", is no pattern.
func splitPattern(pattern string) (root string, parts []string) {
	root, parts = ".", strings.Split(filepath.Clean(pattern), "/")
	if parts[0] == "" {
		root, parts = "/", parts[1:]
	}
	for len(parts) > 1 && !strings.ContainsAny(parts[0], "*?") && exists(filepath.Join(root, parts[0])) {
		root, parts = filepath.Join(root, parts[0]), parts[1:]
	}
	return root, parts
}

// joinPattern spells a pattern for doublestar. Braces stand for themselves. A part whose only
// wildcards are brackets matches its own spelling too.
func joinPattern(parts []string) string {
	spelled := make([]string, len(parts))
	for i, part := range parts {
		spelled[i] = escape(part, "{},")
		if strings.Contains(part, "[") && !strings.ContainsAny(part, `*?\`) {
			spelled[i] = "{" + spelled[i] + "," + escape(part, "{},[]") + "}"
		}
	}
	return strings.Join(spelled, "/")
}

// escape puts a backslash before each of some characters that has none.
func escape(part, characters string) string {
	var escaped strings.Builder
	for i := range len(part) {
		if strings.IndexByte(characters, part[i]) >= 0 && !strings.HasSuffix(part[:i], `\`) {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(part[i])
	}
	return escaped.String()
}

// globView is the folder in which a glob starts, as doublestar sees it: without what is hidden,
// and without links that lead in a circle.
type globView struct {
	ctx    context.Context
	root   string
	parts  []string
	format Format
	// links holds the paths, from root, of the links that have been seen.
	links map[string]bool
	// unlinked holds the folders that were seen to be no links, and plain those of them that were also seen to
	// hold nothing named as a table's log. Their paths include root.
	unlinked, plain map[string]bool
}

// Open implements fs.FS. Doublestar calls only Stat and ReadDir.
func (v *globView) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (v *globView) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(v.root, name))
}

func (v *globView) ReadDir(folder string) ([]fs.DirEntry, error) {
	path := filepath.Join(v.root, folder)
	entries, err := readFolder(v.ctx, path)
	v.plain[path] = v.unlinked[path] && err == nil && !slices.ContainsFunc(entries, isNamedAsLog)
	var visible []fs.DirEntry
	for _, e := range entries {
		if !e.mayBeData(v.format) || IsHidden(e.Name(), e.IsDir()) && !asksFor(v.parts, e.Name(), e.IsDir()) {
			continue
		}
		if e.isLink {
			link := filepath.Join(folder, e.Name())
			if v.links[link] = true; e.IsDir() && v.leadsBack(link) {
				continue
			}
		} else if e.IsDir() {
			v.unlinked[filepath.Join(path, e.Name())] = true
		}
		visible = append(visible, e)
	}
	return visible, err
}

func isNamedAsLog(e entry) bool {
	return slices.ContainsFunc(Managers, func(m Manager) bool { return strings.EqualFold(e.Name(), m.Log) })
}

// asksFor reports whether a pattern spells out what hides a name, as _* and *.bak do.
func asksFor(parts []string, name string, isFolder bool) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		spellsIt := (!isMarker(name) || isMarker(part)) && (!isCopy(name, isFolder) || isCopy(part, isFolder))
		return spellsIt && doublestar.MatchUnvalidated(joinPattern([]string{part}), name)
	})
}

// leadsBack reports whether a link points to one of the folders on the way to it.
func (v *globView) leadsBack(link string) bool {
	target, _ := identify(filepath.Join(v.root, link)) // The link has just been followed.
	for folder := link; folder != "."; {
		folder = filepath.Dir(folder)
		if id, err := identify(filepath.Join(v.root, folder)); err == nil && id == target {
			return true
		}
	}
	return false
}

// place describes a match, whose path is from root.
func (v *globView) place(match string, isFolder bool) place {
	p := place{File: File{Path: filepath.Join(v.root, match)}, isFolder: isFolder}
	for path := match; path != "."; path = filepath.Dir(path) {
		p.linked = p.linked || v.links[path]
	}
	folder := p.Path
	if !isFolder {
		folder = filepath.Dir(folder)
	}
	p.Partition = PartitionOf(strings.Split(folder, "/"))
	return p
}
