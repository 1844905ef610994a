package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/sources/internal/store"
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
// Beside gives the names in each folder that lies beside one.
func refuseMissingParts(files []File, beside func(folder string) [][]string) error {
	var order []series
	parts := map[series][]int{}
	for _, file := range files {
		if part, total, is := parsePart(filepath.Base(file.Path)); is {
			s := series{store.Dir(file.Path), total}
			if parts[s] == nil {
				order = append(order, s)
			}
			parts[s] = append(parts[s], part)
		}
	}
	for _, s := range order {
		// A table too small to share out is written with part 1 alone, beside the tables that have every part.
		found := parts[s]
		if len(found) < s.total && (!slices.Equal(found, []int{1}) || !slices.ContainsFunc(beside(s.folder), s.isWhole)) {
			return fmt.Errorf("%s holds %d of the %d parts that its files are named for; "+
				"add the others, or name these with a glob", s.folder, len(found), s.total)
		}
	}
	return nil
}

// isWhole reports whether the names in a folder are those of all parts of as many as the series has.
func (s series) isWhole(names []string) bool {
	found := 0
	for _, name := range names {
		if _, total, is := parsePart(name); is && total == s.total && !IsHidden(name, false) {
			found++
		}
	}
	return found >= s.total
}

func localNamesBeside(folder string) (names [][]string) {
	parent := folder + "/.."
	siblings, _ := os.ReadDir(parent) // One that cannot be listed proves nothing.
	for _, sibling := range siblings {
		entries, _ := os.ReadDir(parent + "/" + sibling.Name())
		var own []string
		for _, entry := range entries {
			own = append(own, entry.Name())
		}
		names = append(names, own)
	}
	return names
}
