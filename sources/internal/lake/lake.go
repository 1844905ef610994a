// Package lake has what the readers of table formats share. Each of those, in a package below this one, turns a
// table's log into a file set: which files hold the rows of one version, and which of their rows are deleted.
package lake

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/sources/internal/store"
)

// Each calls do for 0 up to n, many at a time, since each may wait for a request. It stops at the first error.
func Each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	const mostAtOnce = 32
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(mostAtOnce)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return do(running, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Damaged is the error for a file of a log that is not what its specification says.
func Damaged(path string, cause error) error { return fmt.Errorf("%s is damaged: %w", path, cause) }

// Unsupported is the error for a table that would give wrong rows if a feature of it were ignored.
func Unsupported(root, feature string) error {
	return fmt.Errorf("%s cannot be read: it uses %s, which daftui does not support", root, feature)
}

// Normal gives one spelling to a location that writers spell in several ways, such as file:/a and file:///a.
func Normal(location string) string {
	scheme, rest := cutScheme(location)
	switch scheme {
	case "":
		return filepath.Clean(location)
	case "file":
		return filepath.Clean("/" + strings.TrimPrefix(rest, "//localhost/"))
	case "s3a", "s3n":
		scheme = "s3"
	}
	return scheme + ":" + strings.TrimSuffix(rest, "/")
}

// cutScheme splits off the scheme of a URL, in lower case. A path has none.
func cutScheme(location string) (scheme, rest string) {
	if before, after, found := strings.Cut(location, ":"); found && strings.HasPrefix(after, "/") &&
		!strings.ContainsAny(before, "/=") {
		return strings.ToLower(before), after
	}
	return "", location
}

// IsAbsolute reports whether a location is a URL, or a path from the root.
func IsAbsolute(location string) bool {
	scheme, _ := cutScheme(location)
	return scheme != "" || filepath.IsAbs(location)
}

// Outside gives the path of a file that the table at root names in full. Whoever writes a remote table must not
// be able to make a query read this machine's files, and no table can make it contact a web server.
func Outside(root, location string) (string, error) {
	path := Normal(location)
	switch scheme, _ := cutScheme(path); {
	case scheme == "" && store.IsURL(root):
		return "", fmt.Errorf("%s cannot be read: it is remote, but lists the local file %s", root, path)
	case scheme != "" && scheme != "s3":
		return "", fmt.Errorf("%s cannot be read: it lists a file at a %s: URL, "+
			"and a table's files must be local or on S3", root, scheme)
	}
	return path, nil
}

// Absolute gives a local path from the root, and a URL as it is.
func Absolute(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && !store.IsURL(path) {
		return absolute
	}
	return path
}
