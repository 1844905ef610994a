package sources

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// child is a direct child of a folder source.
type child struct{ name, path string }

// isSkipped reports whether a file or folder is a marker, or hidden.
func isSkipped(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// isParquet reports whether a file is Parquet, or would be taken for it in a folder.
func isParquet(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".parquet") {
		return true
	}
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	kind, err := fileKind(path, info)
	return err == nil && kind == kindParquetFile
}

// listChildren names what is in a folder, and opens none of it.
func listChildren(folder string) ([]child, error) {
	entries, err := os.ReadDir(folder)
	var children []child
	for _, entry := range entries {
		if !isSkipped(entry.Name()) {
			children = append(children, child{withoutExtension(entry.Name()), filepath.Join(folder, entry.Name())})
		}
	}
	return children, err
}

// source gives the child as a source, if it is a Parquet file or a folder with one in it.
func (c child) source() (source, bool) {
	src := source{Source: Source{Name: c.name, Path: c.path, Format: FormatParquet}, real: resolve(c.path)}
	if info, err := os.Stat(c.path); err != nil || !info.IsDir() {
		return src, isParquet(c.path)
	}
	src.kind = kindFolder
	found := false
	_ = filepath.WalkDir(src.real, func(path string, entry fs.DirEntry, err error) error { // It returns no error of ours.
		switch skipped := path != src.real && isSkipped(filepath.Base(path)); {
		case err != nil, entry.Type()&fs.ModeSymlink != 0 && !skipped:
			found = true // It may hold anything, and opening it will tell.
		case skipped && entry.IsDir():
			return filepath.SkipDir
		case !skipped && !entry.IsDir():
			found = isParquet(path)
		}
		if found {
			return filepath.SkipAll
		}
		return nil
	})
	return src, found
}

// isPiece reports whether a child's name marks it as a piece of the folder's
// table, as key=value, part-00017 and 3f2a9c04-0 do, and not as a table of its own.
func (c child) isPiece() bool {
	digits := 0
	for _, r := range c.name {
		if '0' <= r && r <= '9' {
			digits++
		}
	}
	stem := strings.TrimRight(c.name, "0123456789")
	const digitsOfAnID = 10
	switch strings.TrimRight(stem, "_-.") {
	case "", "part", "data", "chunk":
		return digits > 0
	}
	return strings.Contains(c.name, "=") || strings.HasPrefix(c.name, "part-") || digits >= digitsOfAnID
}
