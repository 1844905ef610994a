package parquet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const anyFolders = "**"

func isPattern(name string) bool { return strings.ContainsAny(name, `*?[\`) }

// glob lists what a pattern matches. A folder that it matches stands for the
// files under it. Every key=value folder that the pattern spells or matches counts.
func (l *lister) glob(pattern string) error {
	parts := strings.Split(filepath.Clean(pattern), "/")
	for _, part := range parts {
		if _, err := filepath.Match(shellClasses(part), ""); err != nil {
			return fmt.Errorf("%s is not a valid pattern; write \\[ for a bracket", pattern)
		}
	}
	l.seen = map[string]bool{}
	if parts[0] == "" {
		return l.match("/", parts[1:], nil)
	}
	return l.match(".", parts, nil)
}

// shellClasses rewrites the shell's [!a] as Go spells it.
func shellClasses(part string) string { return strings.ReplaceAll(part, "[!", "[^") }

// match lists what the remaining parts of a pattern match in a folder.
func (l *lister) match(path string, parts, folders []string) error {
	if len(parts) == 0 || len(parts) == 1 && parts[0] == anyFolders {
		return l.folder(path, folders)
	}
	part, rest := parts[0], parts[1:]
	enter := func(name string, isFolder bool) error {
		switch {
		case isFolder:
			return l.match(filepath.Join(path, name), rest, withFolder(folders, name))
		case len(rest) == 0:
			return l.file(filepath.Join(path, name), folders)
		}
		return nil
	}
	if part == anyFolders {
		if err := l.match(path, rest, folders); err != nil {
			return err
		}
		return l.descend(path, func(name string, isFolder bool) error {
			if !isFolder || isMarker(name, true) {
				return nil
			}
			return l.match(filepath.Join(path, name), parts, withFolder(folders, name))
		})
	}
	// A folder such as "data [old]" is meant as it is spelled.
	if info, err := os.Stat(filepath.Join(path, part)); err == nil && !strings.ContainsAny(part, "*?") {
		return enter(part, info.IsDir())
	} else if !isPattern(part) {
		if os.IsPermission(err) {
			return cannotRead(filepath.Join(path, part), err)
		}
		return nil
	}
	return l.each(path, func(name string, isFolder bool) error {
		matches, _ := filepath.Match(shellClasses(part), name) // glob has checked the pattern.
		if !matches || isMarker(name, isFolder) && name[0] != part[0] {
			return nil
		}
		return enter(name, isFolder)
	})
}
