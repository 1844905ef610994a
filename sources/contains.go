package sources

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/sqlite"
)

// Contains reports whether writing a file at path would replace a source or a
// part of one, or add to one. Paths in read_parquet and read_sql count once a
// query that names them has been planned.
func (s *Set) Contains(path string) bool {
	s.mu.Lock()
	all := slices.Concat(s.sources, s.named)
	s.mu.Unlock()
	// If path is a link, a writer may replace either it or what it points at.
	places := []string{resolve(path), filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))}
	return slices.ContainsFunc(all, func(src source) bool { return slices.ContainsFunc(places, src.contains) })
}

func (src source) contains(path string) bool {
	if path == src.real || sameFile(path, src.real) {
		return true
	}
	switch src.kind {
	case kindDatabase:
		return slices.Contains(sqlite.Companions(src.real), path)
	case kindGlob:
		return fileset.Covers(src.real, path)
	case kindFolder:
		inside, err := filepath.Rel(src.real, path)
		// The ".." of a path outside the folder is hidden too.
		isHidden := func(folder string) bool { return folder != "." && fileset.IsHidden(folder, true) }
		return err == nil && !slices.ContainsFunc(splitPath(filepath.Dir(inside)), isHidden) &&
			!fileset.IsHidden(filepath.Base(path), false) && isParquet(path)
	}
	return false
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func splitPath(path string) []string { return strings.Split(path, string(filepath.Separator)) }
