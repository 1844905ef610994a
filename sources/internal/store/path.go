package store

import (
	"path"
	"path/filepath"
	"strings"
)

// IsURL reports whether a path is one of a remote store's.
func IsURL(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	if !found {
		return false
	}
	switch strings.ToLower(scheme) {
	case "s3", "s3a", "http", "https":
		return true
	}
	return false
}

// Join is filepath.Join for paths of every kind. It does not clean a URL, where // and .. can be part of a key.
func Join(folder string, names ...string) string {
	if !IsURL(folder) {
		return filepath.Join(append([]string{folder}, names...)...)
	}
	return strings.TrimSuffix(folder, "/") + "/" + strings.Join(names, "/")
}

// Dir is filepath.Dir for paths of every kind. A bucket or a host is its own folder.
func Dir(file string) string {
	if !IsURL(file) {
		return filepath.Dir(file)
	}
	file = WithoutQuery(file)
	if last := strings.LastIndexByte(file, '/'); last >= strings.Index(file, "://")+len("://") {
		return file[:last]
	}
	return file
}

// Base is filepath.Base for paths of every kind.
func Base(file string) string { return path.Base(WithoutQuery(file)) }

// WithoutQuery cuts the query string and the fragment off an HTTP URL. In other paths, ? and # are part of a name.
func WithoutQuery(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 && IsHTTP(path) {
		return path[:end]
	}
	return path
}

// IsHTTP reports whether a path is an http or https URL. That is always one file, and never a folder or a glob.
func IsHTTP(path string) bool { return IsURL(path) && strings.EqualFold(path[:1], "h") }
