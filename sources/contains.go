package sources

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/store"
	"github.com/daftui/daftui/sources/internal/text"
)

// Contains reports whether writing a file at path would replace a source or a part of one, or add to one.
// Paths in table functions, such as read_csv, count once a query that names them has been planned.
//
// Links give a file any number of paths, so an existing file is compared by its identity with the files that a query
// would read. A new file is judged by the identity of its folder, and by its path.
func (s *Set) Contains(path string) bool {
	s.mu.Lock()
	all := slices.Concat(s.sources, s.named)
	s.mu.Unlock()
	places := linkChain(path)
	return slices.ContainsFunc(all, func(src source) bool { return slices.ContainsFunc(places, src.contains) })
}

// linkChain gives a path and each one that it links to, each with its folder resolved. The last need not exist.
func linkChain(path string) (places []string) {
	const mostLinks = 40
	for range mostLinks {
		// filepath.Dir would shorten link/.. as text, which names another folder.
		folder, name := filepath.Split(path)
		if followed, err := filepath.EvalSymlinks(folder + "."); err == nil {
			folder = followed
		}
		folder = resolve(folder)
		places = append(places, filepath.Join(folder, name))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + string(filepath.Separator) + target
		}
	}
	return places
}

func (src source) contains(path string) bool {
	if src.remote != nil {
		return false
	}
	if path == src.real || sameFile(path, src.real) || src.holdsLogged(path) {
		return true
	}
	switch src.kind {
	case kindDatabase:
		isPath := func(companion string) bool { return sameFile(companion, path) }
		return sameFile(databaseOf(path), src.real) || slices.ContainsFunc(sqlite.Companions(src.real), isPath)
	case kindLogged: // Its log may list files outside its folder.
		return exists(path) && isParquet(path) && src.reaches(path)
	case kindGlob:
		return fileset.Covers(src.real, path) || isParquet(path) && src.reaches(path) ||
			exists(path) && src.reachesText(path)
	case kindFolder:
		return isParquet(path) && (isVisibleIn(src.real, path) || src.reaches(path)) || src.reachesText(path)
	}
	return false
}

// isVisibleIn reports whether a path lies in a folder, with no hidden name on the way.
func isVisibleIn(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	if err != nil || fileset.IsHidden(filepath.Base(path), false) {
		return false
	}
	// The ".." of a path outside the folder is hidden too.
	isHidden := func(name string) bool { return name != "." && fileset.IsHidden(name, true) }
	return !slices.ContainsFunc(strings.Split(filepath.Dir(inside), string(filepath.Separator)), isHidden)
}

// reaches reports whether a folder or a glob leads to the Parquet file at path, through links or not, or would lead to
// it once it is written.
func (src source) reaches(path string) bool {
	ctx := context.Background()
	listed, err := src.list(ctx, store.Local)
	if err != nil { // The folder as a whole cannot be read, but a query may still read one of its children.
		children, _ := listChildren(ctx, src.Path)
		return slices.ContainsFunc(children, func(c child) bool {
			own, isTable := c.source(ctx)
			return isTable && src.kind == kindFolder && own.containsAsChild(path)
		})
	}
	target, missing := os.Stat(path)
	home, lastFolder := filepath.Dir(path), ""
	return slices.ContainsFunc(listed.Files, func(file fileset.File) bool {
		if missing == nil {
			info, err := os.Stat(file.Path)
			return err == nil && os.SameFile(info, target)
		}
		folder := filepath.Dir(file.Path)
		if folder == lastFolder {
			return false
		}
		lastFolder = folder
		sibling := filepath.Join(folder, filepath.Base(path))
		return sameFile(folder, home) && !fileset.IsHidden(filepath.Base(path), false) &&
			(src.kind == kindFolder || fileset.Covers(src.Path, sibling))
	})
}

// containsAsChild is contains for a child of a folder. A query cannot name the child's own children, so they are not
// tried, and a loop of links ends here.
func (src source) containsAsChild(path string) bool {
	if _, err := src.list(context.Background(), store.Local); err != nil {
		return false
	}
	return src.contains(path)
}

// databaseOf gives the path of the database whose -wal, -shm or -journal file would be at path, or "".
func databaseOf(path string) string {
	database := path[:max(strings.LastIndexByte(path, '-'), 0)]
	if !slices.Contains(sqlite.Companions(database), path) {
		return ""
	}
	return database
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsData reports whether path leads to a file that some query could read: a Parquet, CSV or JSON-lines file, a SQLite
// database, or the journal of one. A file named .json is not counted, since run records are named so.
func IsData(path string) bool {
	holdsData := func(path string) bool {
		info, err := os.Stat(path)
		isText := text.FormatOf(path) != "" && !strings.EqualFold(filepath.Ext(path), ".json")
		if err == nil && isText && info.Size() > 0 {
			return true
		}
		if err == nil {
			_, err = fileFormat(path, info, "")
		}
		return err == nil
	}
	return slices.ContainsFunc(linkChain(path), func(place string) bool {
		return holdsData(place) || holdsData(databaseOf(place))
	})
}
