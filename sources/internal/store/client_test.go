package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/daftui/daftui/internal/testing/s3test"
	"github.com/daftui/daftui/planner/catalog"
)

// served is one file on a server, by both kinds of URL.
type served struct {
	*s3test.Fake
	client  *Client
	folder  string
	content []byte
	paths   []string
}

const s3File = "s3://lake/a b/f+1%.bin"

func serve(t *testing.T) *served {
	s := &served{client: NewClient(), folder: t.TempDir(), content: make([]byte, 100_000)}
	must(rand.NewChaCha8([32]byte{}).Read(s.content))
	s.write("a b/f+1%.bin", s.content)
	s.Fake, s.client.firstPause = s3test.StartFake(t, s.folder), time.Microsecond
	s.paths = []string{s3File, s.client.Name(s.URL + "/lake/a%20b/f+1%25.bin?sig=hunter2")}
	t.Cleanup(s.client.Close)
	return s
}

func (s *served) write(key string, content []byte) {
	path := filepath.Join(s.folder, key)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, content, 0o600))
}

func always(status int, code string, headers ...string) s3test.Fault {
	return func(_ int, w http.ResponseWriter, _ *http.Request) bool {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		return s3test.Refuse(w, status, code)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v\nwant an error with %q, and no secret", err, want)
	}
}

func TestPassingFaultsAreRetriedAndCounted(t *testing.T) {
	s := serve(t)
	s.client.patience = time.Second
	for name, fault := range map[string]func(http.ResponseWriter, *http.Request){
		"throttled": func(w http.ResponseWriter, _ *http.Request) { s3test.Refuse(w, 503, "SlowDown") },
		"too many":  func(w http.ResponseWriter, _ *http.Request) { s3test.Refuse(w, 429, "") },
		"hung up":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut short": func(w http.ResponseWriter, r *http.Request) {
			whole := httptest.NewRecorder()
			s.Answer(whole, r)
			for name, values := range whole.Header() {
				w.Header()[name] = values
			}
			w.WriteHeader(whole.Code)
			must(w.Write(whole.Body.Bytes()[:whole.Body.Len()/2]))
		},
	} {
		for _, path := range s.paths {
			file := must(s.client.Open(t.Context(), Info{Path: path}))
			s.client.Close() // The library itself repeats a request on a connection that was idle.
			s.Reset(func(number int, w http.ResponseWriter, r *http.Request) bool {
				if w.Header().Set("Connection", "close"); number <= 2 {
					fault(w, r)
				}
				return number <= 2
			})
			var traffic catalog.Traffic
			got := make([]byte, 50_000)
			err := file.ReadAt(catalog.WithMeter(t.Context(), &traffic, nil), got, 7)
			if err != nil || !bytes.Equal(got, s.content[7:50_007]) {
				t.Errorf("%s, %s: other bytes, or the error %v", name, path, err)
			}
			if traffic.Requests.Load() != 3 || traffic.Retries.Load() != 2 || traffic.Bytes.Load() < 50_000 {
				t.Errorf("%s, %s: %d requests, %d retries", name, path, traffic.Requests.Load(), traffic.Retries.Load())
			}
		}
	}
}

func TestEachRefusalHasItsMessage(t *testing.T) {
	s := serve(t)
	for want, fault := range map[string]s3test.Fault{
		"is in the region eu-west-1, not us-east-1": always(301, "PermanentRedirect", "X-Amz-Bucket-Region", "eu-west-1"),
		"is not in the region us-east-1":            always(400, "AuthorizationHeaderMalformed"),
		"access is denied":                          always(403, "AccessDenied", "X-Amz-Bucket-Region", "eu-west-1"),
		"does not accept the AWS credentials":       always(403, "InvalidAccessKeyId"),
		"have expired":                              always(400, "ExpiredToken"),
		"no such bucket":                            always(404, "NoSuchBucket"),
		"403 Forbidden (InvalidObjectState)":        always(403, "InvalidObjectState"),
	} {
		s.Reset(fault)
		_, err := s.client.Open(t.Context(), Info{Path: s3File})
		if expectError(t, err, want); len(s.Requests()) != 1 {
			t.Errorf("%s: %d requests", want, len(s.Requests()))
		}
	}
	s.Reset(always(500, "InternalError"))
	_, err := s.client.Stat(t.Context(), s3File)
	expectError(t, err, "(tried 9 times)")
	s.Reset(always(403, ""))
	_, err = s.client.Stat(t.Context(), s.paths[1])
	expectError(t, err, "access is denied")
	_, err = s.client.Stat(t.Context(), s.client.Name("http://me:hunter2@127.0.0.1:1/f?hunter2"))
	expectError(t, err, "connection refused (tried 3 times)")
}

func TestWithoutCredentialsNothingIsSent(t *testing.T) {
	s := serve(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	_, err := NewClient().Stat(t.Context(), s3File)
	expectError(t, err, "no AWS credentials were found")

	t.Setenv("AWS_CONFIG_FILE", pathOf(t, []byte("[default]\ncredential_process = echo hunter2\n")))
	_, err = NewClient().Stat(t.Context(), s3File)
	if expectError(t, err, "credential_process"); len(s.Requests()) > 0 {
		t.Errorf("sent %v", s.Requests())
	}

	t.Setenv("AWS_NO_SIGN_REQUEST", "true")
	s.Reset(func(_ int, w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Authorization") != "" && s3test.Refuse(w, 403, "AccessDenied")
	})
	must(NewClient().Stat(t.Context(), s3File))
}

func TestAReplacedObjectIsAnError(t *testing.T) {
	s := serve(t)
	ignoresConditions := func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("If-Match")
		return false
	}
	for i, fault := range []s3test.Fault{nil, ignoresConditions} {
		for j, path := range s.paths {
			s.Reset(fault)
			// A log gives a size and no version. Then the first answer pins one.
			file := must(s.client.Open(t.Context(), Info{Path: path, Size: int64(len(s.content))}))
			check(file.ReadAt(t.Context(), make([]byte, 10), 0))
			check(os.Chtimes(filepath.Join(s.folder, "a b/f+1%.bin"), time.Time{}, time.Unix(int64(9+2*i+j), 0)))
			for _, again := range []File{file, must(s.client.Open(t.Context(), file.Info()))} {
				if err := again.ReadAt(t.Context(), make([]byte, 10), 10); !errors.Is(err, ErrChanged) {
					t.Errorf("%s: got %v", path, err)
				}
			}
		}
	}
}

func TestASilentServerTimesOutOrIsCancelled(t *testing.T) {
	s := serve(t)
	for _, path := range s.paths {
		ctx, cancel := context.WithCancel(t.Context())
		s.Reset(func(_ int, _ http.ResponseWriter, r *http.Request) bool {
			cancel()
			<-r.Context().Done()
			return true
		})
		s.client.patience = time.Hour
		if _, err := s.client.Stat(ctx, path); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", path, err)
		}
		s.client.patience = 10 * time.Millisecond
		_, err := s.client.Stat(t.Context(), path)
		expectError(t, err, "the server sent nothing for 10ms (tried 3 times)")
	}
}

func TestOnlyNamedServersAreContacted(t *testing.T) {
	s := serve(t)
	var contacts atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { contacts.Add(1) }))
	defer other.Close()
	s.Reset(always(307, "TemporaryRedirect", "Location", other.URL+"/f?sig=hunter2"))
	_, err := s.client.Stat(t.Context(), s.paths[0])
	expectError(t, err, "307")
	_, err = s.client.Stat(t.Context(), s.paths[1])
	expectError(t, err, "it redirects to "+other.URL+"/f,")
	s.Reset(always(302, "", "Location", "/%zz?sig=hunter2"))
	_, err = s.client.Stat(t.Context(), s.paths[1])
	expectError(t, err, "Location header (")
	_, err = ReadAll(t.Context(), s.client, Info{Path: other.URL + "/listed-by-a-log"})
	if expectError(t, err, "only if it is given as a source"); contacts.Load() > 0 {
		t.Errorf("the other server got %d requests", contacts.Load())
	}

	s.Reset(func(_ int, w http.ResponseWriter, r *http.Request) bool {
		return r.URL.Path == "/latest" && always(302, "", "Location", "/lake/a%20b/f+1%25.bin")(0, w, r)
	})
	if got := must(ReadAll(t.Context(), s.client, Info{Path: s.client.Name(s.URL + "/latest")})); !bytes.Equal(got, s.content) {
		t.Error("a redirect within the server gave other bytes")
	}
}

func TestURLsThatDifferOnlyInSecretsStayApart(t *testing.T) {
	const url = "http://127.0.0.1:1/get?id="
	c := NewClient()
	first, second := c.Name(url+"a"), c.Name(url+"b")
	if first != url+"*" || second == first || c.named[second] != url+"b" || c.Name(url+"b") != second {
		t.Errorf("got %s and %s", first, second)
	}
}

func TestAServerWithoutRanges(t *testing.T) {
	s := serve(t)
	s.Reset(func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Range")
		return false
	})
	got := make([]byte, 100)
	check(must(s.client.Open(t.Context(), Info{Path: s.paths[1]})).ReadAt(t.Context(), got, 70_000))
	if !bytes.Equal(got, s.content[70_000:70_100]) {
		t.Error("got other bytes")
	}
	check(os.Truncate(filepath.Join(s.folder, "a b/f+1%.bin"), mostBytesWithoutRanges+1))
	_, err := s.client.Stat(t.Context(), s.paths[1])
	expectError(t, err, "sends only whole files")
}

func TestListingsAndFolders(t *testing.T) {
	s := serve(t)
	for i := range 120 {
		s.write(fmt.Sprintf("t/%03d/f", i), nil)
	}
	listed := must(s.client.List(t.Context(), "s3://lake/t"))
	if len(listed) != 120 || listed[119] != (Info{Path: "s3://lake/t/119", IsFolder: true}) || len(s.Requests()) != 3 {
		t.Errorf("%d entries in %d requests", len(listed), len(s.Requests()))
	}
	for path, isFolder := range map[string]bool{
		"s3://lake": true, "s3://lake/t": true, "s3://lake/t/": true, "s3://lake/t/000/f": false, s3File: false,
	} {
		if info, err := s.client.Stat(t.Context(), path); err != nil || info.IsFolder != isFolder {
			t.Errorf("%s: got %+v, %v", path, info, err)
		}
	}
	_, statErr := s.client.Stat(t.Context(), "s3://lake/t/00")
	_, listErr := s.client.List(t.Context(), "s3://lake/u")
	if !errors.Is(statErr, fs.ErrNotExist) || !errors.Is(listErr, fs.ErrNotExist) {
		t.Errorf("got %v and %v", statErr, listErr)
	}
}
