package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// sizer gives the size of what is at a path, if anything is.
type sizer func(path string) (size int64, found bool)

func localSize(path string) (int64, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

const leftOutAsCopy = "%s is left out, as a copy of %s"

// copyMark matches what file managers, browsers and people put before the extension of a copy:
// "a copy 2", "a - Copy", "a (copy)" and "a.bak" in its first group, and "a (1)" in its second.
var copyMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:( (?:- )?copy(?: \d+| \(\d+\))?| \(copy(?: \d+)?\)|` +
		`\.(?:bak|backup|old|orig|tmp))|( ?\(\d+\)))$`)
})

// refuseCopiedFiles gives an error for "a copy.parquet" beside a.parquet. It may be a copy or have rows of its own,
// and a wrong guess would repeat or lose rows.
func refuseCopiedFiles(files []File, size sizer) error {
	for _, file := range files {
		extension := filepath.Ext(file.Path)
		stem := strings.TrimSuffix(file.Path, extension)
		if !strings.ContainsAny(filepath.Base(stem), " (.") {
			continue
		}
		folder, name := filepath.Split(stem)
		mark := copyMark().FindStringSubmatch(name)
		if mark == nil {
			continue
		}
		path := folder + strings.TrimSuffix(name, mark[0]) + extension
		original, found := size(path)
		if !found {
			continue
		}
		// A browser also numbers different downloads of one name, so a number alone needs the same size.
		if own, found := size(file.Path); mark[1] != "" || found && own == original {
			return fmt.Errorf("%s looks like a copy of %s; move it away, or choose the files with a glob",
				file.Path, path)
		}
	}
	return nil
}
