package filelock

import (
	"os"
	"path/filepath"
	"testing"
)

func create(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func isOpen(file *os.File) bool {
	_, err := file.Stat()
	return err == nil
}

func TestCloseWaitsForTheLastGuard(t *testing.T) {
	folder := t.TempDir()
	database, index := filepath.Join(folder, "a.db"), filepath.Join(folder, "a.db-shm")
	openedBefore := create(t, database)
	first, second := Protect(database, index), Protect(database, index)
	createdSince, renamed := create(t, index), create(t, index)
	other := create(t, filepath.Join(folder, "other"))
	for _, file := range []*os.File{openedBefore, createdSince, other} {
		if err := CloseFile(file); err != nil {
			t.Fatal(err)
		}
	}
	first.Settle()
	second.Settle()
	if err := os.Rename(index, index+"2"); err != nil {
		t.Fatal(err)
	}
	if err := CloseFile(renamed); err != nil || isOpen(other) || !IsProtected(index+"2") {
		t.Errorf("got %v; an unrelated file is open: %v", err, isOpen(other))
	}
	for _, guard := range []*Guard{first, second} {
		guard.End()
		for _, file := range []*os.File{openedBefore, createdSince, renamed} {
			if isOpen(file) != (guard == first) {
				t.Errorf("%s: open is %v, with a guard left: %v", file.Name(), isOpen(file), guard == first)
			}
		}
	}
}
