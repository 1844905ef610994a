package store

import (
	"os"
	"path/filepath"
	"testing"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func pathOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	check(os.WriteFile(path, content, 0o600))
	return path
}
