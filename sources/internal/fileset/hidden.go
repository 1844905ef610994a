package fileset

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	// copyExtensions end the names of backups, and of files and folders that a writer will rename when it is done.
	copyExtensions = []string{".bak", ".backup", ".old", ".orig", ".save", ".tmp", ".temp", "._copying_"}
	// downloadExtensions end the names of files that are still arriving. A folder may well be named tpch.part.
	downloadExtensions = []string{".part", ".partial", ".filepart", ".download", ".crdownload", ".inprogress"}
)

// IsHidden reports whether a file or folder is no part of the table around it, by its name alone.
// A key=value folder may begin with an underscore, as in Spark, and its value may end in anything.
func IsHidden(name string, isFolder bool) bool {
	if isFolder && isPartitionFolder(name) {
		return strings.HasPrefix(name, ".")
	}
	return isMarker(name) || isCopy(name, isFolder)
}

// isMarker reports a name such as _SUCCESS, _temporary or .a.parquet.crc.
func isMarker(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// isCopy reports a name such as a.parquet~, a.parquet.bak or a.parquet._COPYING_.
func isCopy(name string, isFolder bool) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return strings.HasSuffix(name, "~") || slices.Contains(copyExtensions, extension) ||
		!isFolder && slices.Contains(downloadExtensions, extension)
}

// originalOf gives the data file beside path whose whole name begins that of path, as a.parquet
// begins a.parquet.1 and a.parquet-monday. It gives "" if there is none.
func originalOf(path string, format Format, size sizer) string {
	folder, name := filepath.Split(path)
	for end := range name {
		if !format.Named(name[:end]) {
			continue
		}
		if _, found := size(folder + name[:end]); found {
			return folder + name[:end]
		}
	}
	return ""
}
