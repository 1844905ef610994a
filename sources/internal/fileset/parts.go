package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// series is the files of one folder that are named part-K-of-N with the same N.
type series struct {
	folder string
	total  int
}

func parsePart(name string) (part, total int, is bool) {
	if !strings.HasPrefix(name, "part-") || !strings.Contains(name, "-of-") {
		return 0, 0, false
	}
	_, err := fmt.Sscanf(name, "part-%d-of-%d", &part, &total)
	return part, total, err == nil
}

// refuseMissingParts gives an error if the names of files say that there should be more of them.
func refuseMissingParts(files []File) error {
	var order []series
	parts := map[series][]int{}
	for _, file := range files {
		if part, total, is := parsePart(filepath.Base(file.Path)); is {
			s := series{filepath.Dir(file.Path), total}
			if parts[s] == nil {
				order = append(order, s)
			}
			parts[s] = append(parts[s], part)
		}
	}
	for _, s := range order {
		// A table too small to share out is written with part 1 alone, beside the tables that have every part.
		if found := parts[s]; len(found) < s.total && (!slices.Equal(found, []int{1}) || !s.hasWholeSibling()) {
			return fmt.Errorf("%s holds %d of the %d parts that its files are named for; "+
				"add the others, or name these with a glob", s.folder, len(found), s.total)
		}
	}
	return nil
}

// hasWholeSibling reports whether a folder beside the series' own holds all parts of as many.
func (s series) hasWholeSibling() bool {
	parent := s.folder + "/.."
	siblings, _ := os.ReadDir(parent) // One that cannot be listed proves nothing.
	return slices.ContainsFunc(siblings, func(sibling os.DirEntry) bool {
		entries, _ := os.ReadDir(parent + "/" + sibling.Name())
		found := 0
		for _, e := range entries {
			if _, total, is := parsePart(e.Name()); is && total == s.total && !IsHidden(e.Name(), false) {
				found++
			}
		}
		return found >= s.total
	})
}
