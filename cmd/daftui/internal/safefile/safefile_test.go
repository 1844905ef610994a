package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writing(text string, then error) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return errors.Join(err, then)
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func expectOnly(t *testing.T, files int, name, want string) {
	t.Helper()
	got, err := os.ReadFile(name)
	if entries, _ := os.ReadDir("."); err != nil || string(got) != want || len(entries) != files {
		t.Errorf("%s holds %q (%v) among %v, want %q among %d files", name, got, err, entries, want, files)
	}
}

func TestAFailureKeepsTheEarlierFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("earlier"), 0o600), Probe("out"))
	if err := Write("out", writing("half", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	expectOnly(t, 1, "out", "earlier")
}

func TestReplacingKeepsPermissionsAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("private", []byte("earlier"), 0o600), os.Symlink("private", "link"),
		Write("link", writing("new", nil)))
	expectOnly(t, 2, "private", "new")
	if info, _ := os.Stat("private"); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o700))
	for path, want := range map[string]string{"nowhere/out": "cannot write nowhere/out: no such file",
		"folder": "it is a folder", "new/": "it is a folder"} {
		if err := Probe(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestSame(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", nil, 0o600), os.Link("a", "hard"), os.Symlink("later", "dangling"))
	for pair, want := range map[[2]string]bool{
		{"a", "hard"}: true, {"later", "./later"}: true, {"dangling", "later"}: true,
		{"a", "later"}: false, {"one", "two"}: false, {os.DevNull, os.DevNull}: false,
	} {
		if got := Same(pair[0], pair[1]); got != want {
			t.Errorf("%v: got %v", pair, got)
		}
	}
}

func TestAWriteProtectedFileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept.csv")
	if err := os.WriteFile(path, []byte("earlier"), 0o444); err != nil {
		t.Fatal(err)
	}
	if err := Probe(path); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
