package fileset

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/sources/internal/store"
)

const bucketURL = "s3://" + s3test.Bucket + "/"

// fitsABucket reports that the working folder has no link and no empty folder, which a bucket cannot have.
func fitsABucket() bool {
	return fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		inside, _ := os.ReadDir(path)
		if entry.Type()&fs.ModeSymlink != 0 || entry.IsDir() && len(inside) == 0 ||
			!entry.IsDir() && info.Sys().(*syscall.Stat_t).Nlink > 1 {
			return fs.ErrInvalid
		}
		return nil
	}) == nil
}

// expectSameInBucket serves the working folder as a bucket. A source must give there what it gives locally.
func expectSameInBucket(t *testing.T, source string) {
	t.Helper()
	if !fitsABucket() || source == "." || strings.Contains(source, "..") || strings.HasPrefix(source, "/") {
		return
	}
	here, _ := os.Getwd()
	s3test.StartFake(t, here)
	client := store.NewClient()
	defer client.Close()
	format := Format{Named: testFormat.Named, Sniff: func(path string) (bool, error) {
		return testFormat.Sniff(strings.TrimPrefix(path, bucketURL))
	}}
	findHere, findThere := Folder, BucketFolder
	if !exists(source) {
		findHere, findThere = Glob, BucketGlob
	}
	describe := func(set *Set, err error) string {
		text := fmt.Sprint(err)
		if err == nil {
			text = fmt.Sprint(set.Warnings)
			for _, file := range set.Files {
				text += fmt.Sprint(" ", file.Path, file.Partition)
			}
		}
		return strings.NewReplacer(bucketURL, "", here+"/", "").Replace(text)
	}
	want := describe(findHere(t.Context(), source, testFormat))
	if got := describe(findThere(t.Context(), client, bucketURL+source, format)); got != want {
		t.Errorf("%s in a bucket:\n got %s\nwant %s", source, got, want)
	}
}
