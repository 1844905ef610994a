// Package s3test starts S3 servers on loopback for tests: a real one, and a small one that can be made to fail.
package s3test

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The names and keys of every server.
const (
	Bucket    = "lake"
	AccessKey = "test"
	SecretKey = "not-a-real-secret"
)

// PointAt makes the test's AWS settings name an endpoint and the test keys, and nothing of the user's.
func PointAt(t *testing.T, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // This restores it when the test ends.
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

// Fake serves a folder as s3://lake, and as plain HTTP under URL/lake. It checks no signature.
type Fake struct {
	URL    string
	folder string

	mu       sync.Mutex
	requests []string
	fault    Fault
}

// Fault may answer a request in the server's place, and reports whether it did. Requests are numbered from 1.
type Fault func(number int, w http.ResponseWriter, r *http.Request) bool

// StartFake gives a server that stops when the test ends, and points the AWS settings at it.
func StartFake(t *testing.T, folder string) *Fake {
	f := &Fake{folder: folder}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.URL = server.URL
	PointAt(t, f.URL)
	return f
}

// Reset forgets the requests, and sets the fault, which may be nil.
func (f *Fake) Reset(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests, f.fault = nil, fault
}

// Requests gives the path and the query of each request so far.
func (f *Fake) Requests() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Refuse answers as S3 does when it fails. It gives true, for a Fault to return.
func Refuse(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code)
	return true
}

func (f *Fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	f.requests = append(f.requests, r.URL.RequestURI())
	number, fault := len(f.requests), f.fault
	f.mu.Unlock()
	if fault == nil || !fault(number, w, r) {
		f.Answer(w, r)
	}
}

// Answer answers without a fault.
func (f *Fake) Answer(w http.ResponseWriter, r *http.Request) {
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	path := filepath.Join(f.folder, filepath.Clean("/"+key))
	switch info, err := os.Stat(path); {
	case bucket != Bucket:
		Refuse(w, http.StatusNotFound, "NoSuchBucket")
	case key == "":
		f.list(w, r)
	case err != nil || !info.Mode().IsRegular():
		Refuse(w, http.StatusNotFound, "NoSuchKey")
	case info.Size() == 0:
		Refuse(w, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
	default:
		w.Header().Set("ETag", tagOf(info))
		http.ServeFile(w, r, path)
	}
}

func tagOf(info fs.FileInfo) string {
	return fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size())
}

// list gives pages of 50 entries, so that small tests have several.
func (f *Fake) list(w http.ResponseWriter, r *http.Request) {
	const pageEntries = 50
	type object struct {
		Key, ETag string
		Size      int64
	}
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		Contents              []object
		CommonPrefixes        []struct{ Prefix string }
		IsTruncated           bool
		NextContinuationToken string
	}
	query := r.URL.Query()
	entries := f.entries(query.Get("prefix"), query.Get("delimiter") != "")
	var names []string
	for name := range entries {
		if name > max(query.Get("continuation-token"), query.Get("start-after")) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	page.IsTruncated = len(names) > pageEntries
	for _, name := range names[:min(len(names), pageEntries)] {
		if page.NextContinuationToken = name; entries[name] == nil {
			page.CommonPrefixes = append(page.CommonPrefixes, struct{ Prefix string }{name})
		} else {
			page.Contents = append(page.Contents, object{name, tagOf(entries[name]), entries[name].Size()})
		}
	}
	_ = xml.NewEncoder(w).Encode(page) // The client may have hung up.
}

// entries has the keys under a prefix, and nil for each folder that stands for some.
func (f *Fake) entries(prefix string, byFolder bool) map[string]fs.FileInfo {
	entries := map[string]fs.FileInfo{}
	_ = fs.WalkDir(os.DirFS(f.folder), ".", func(key string, entry fs.DirEntry, err error) error {
		rest, isUnder := strings.CutPrefix(key, prefix)
		if err != nil || !isUnder || !entry.Type().IsRegular() {
			return err
		}
		if folder, _, isDeeper := strings.Cut(rest, "/"); isDeeper && byFolder {
			entries[prefix+folder+"/"] = nil
		} else {
			entries[key], err = entry.Info()
		}
		return err
	})
	return entries
}
