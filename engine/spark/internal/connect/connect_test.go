package connect

import (
	"encoding/binary"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/credentials"
)

const token = "hunter2hunter2"

func TestParseAddress(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	for text, want := range map[string]struct {
		shown, authorization string
		tls                  bool
	}{
		"sc://spark.example":                        {"sc://spark.example:15002", "", false},
		"sc://spark.example:443/;use_ssl=true":      {"sc://spark.example:443", "", true},
		"sc://spark.example/;token=a%3Bb=;x-team=q": {"sc://spark.example:15002", "Bearer a;b=", true},
		"sc://localhost:1;token=abc;":               {"sc://localhost:1", "Bearer abc", false},
		"sc://[::1]:7/;TOKEN=abc;use_ssl=TRUE":      {"sc://[::1]:7", "Bearer abc", true},
	} {
		a, err := ParseAddress(text)
		if err != nil || a.String() != want.shown || a.tls != want.tls || strings.Join(a.headers.Get("Authorization"), "") != want.authorization {
			t.Errorf("%s: got %v, TLS %v, %v, %v", text, a, a.tls, a.headers, err)
		}
	}
}

func TestMalformedAddressesKeepTheirToken(t *testing.T) {
	for _, text := range []string{
		"http://host/;token=T", "sc://;token=T", "sc://host:T", "sc://T@host", "sc://host:99999/;token=T", "sc://host/?token=T",
		"sc://host/;T", "sc://host/;token=T%zz", "sc://host/;token=T%0a", "sc://host/;use_ssl=T", "sc://host/;token:T=",
		"sc://host/;token=T;use_ssl=false", "sc://host/;token=T;session_id=1",
	} {
		if _, err := ParseAddress(strings.ReplaceAll(text, "T", token)); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// serveTLS returns a client of a server on loopback, whose certificate it trusts or not.
func serveTLS(t *testing.T, trusted bool, handler http.HandlerFunc) *Session {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	address, err := ParseAddress("sc://" + server.Listener.Addr().String() + "/;use_ssl=true;x-team=blue;token=" + token)
	if err != nil {
		t.Fatal(err)
	}
	security := credentials.NewTLS(nil)
	if trusted {
		security = credentials.NewTLS(server.Client().Transport.(*http.Transport).TLSClientConfig)
	}
	client, err := newClient(address, security)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client.NewSession()
}

func frame(m Message) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(m))), m...)
}

// chunk is a response with one piece of a batch of rows. Its id is its text.
func chunk(id string, offset, rows, index, count int64) []byte {
	batch := Message{}.WithNumber(1, rows).WithText(2, id).WithNumber(3, offset).WithNumber(4, index).WithNumber(5, count)
	return frame(nest(2, batch).WithText(13, id))
}

type rowText struct{ strings.Builder }

func (r *rowText) Rows(stream io.Reader, _ int64) error {
	_, err := io.Copy(r, io.MultiReader(stream, strings.NewReader(";")))
	return err
}
func (*rowText) Progress([]StageProgress)  {}
func (*rowText) Metrics([]OperatorMetrics) {}

// TestOnlyAWholeAnswerSucceeds has the faults that a real server cannot be made to show.
func TestOnlyAWholeAnswerSucceeds(t *testing.T) {
	// A stream is the answer to one call, which is "start" or "after ID". The last is given to all further calls.
	type stream struct {
		call            string
		body            []byte
		status, message string
	}
	a, b, c, complete := chunk("a", 0, 3, 0, 0), chunk("b", 3, 2, 0, 2), chunk("c", 3, 2, 1, 2), frame(nest(14, nil))
	const notFound = "[INVALID_HANDLE.OPERATION_NOT_FOUND] no"
	for name, test := range map[string]struct {
		streams []stream
		want    string
	}{
		"whole": {[]stream{{"start", slices.Concat(a, b, c, complete), "0", ""}}, "a;bc;"},
		"in parts": {[]stream{
			{"start", a, "0", ""}, {"after a", b, "14", ""}, {"after b", nil, "13", "[INVALID_CURSOR.DISCONNECTED]"},
			{"after b", slices.Concat(c, complete), "0", ""},
		}, "a;bc;"},
		"never arrived": {[]stream{
			{"start", nil, "14", ""}, {"after ", nil, "13", notFound}, {"start", slices.Concat(a, complete), "0", ""},
		}, "a;"},
		"overtaken": {[]stream{
			{"start", nil, "14", ""}, {"after ", nil, "13", "Operation was orphaned"},
			{"start", slices.Concat(a, complete), "0", ""},
		}, "a;"},
		"forgotten":          {[]stream{{"start", a, "0", ""}, {"after a", nil, "13", notFound}}, "the query is gone"},
		"unavailable":        {[]stream{{"start", a, "14", ""}, {"after a", nil, "14", ""}}, "lost the connection"},
		"batch missing":      {[]stream{{"start", slices.Concat(a, chunk("d", 4, 1, 0, 0)), "0", ""}}, "starts at row 4"},
		"chunk missing":      {[]stream{{"start", slices.Concat(a, c), "0", ""}}, "chunk 1 of a batch"},
		"last chunk missing": {[]stream{{"start", slices.Concat(a, b, complete), "0", ""}}, "ends inside a batch"},
		"damaged":            {[]stream{{"start", frame(Message{0x12, 0x7f}), "0", ""}}, "damaged"},
		"failed":             {[]stream{{"start", a, "13", "no to Bearer " + token}}, "no to Bearer [redacted]"},
		"refused":            {[]stream{{"start", nil, "16", token}}, "check the token"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int64
			session := serveTLS(t, true, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") != "Bearer "+token || r.Header.Get("X-Team") != "blue" {
					t.Errorf("headers: %v", r.Header)
				}
				request, _ := io.ReadAll(r.Body)
				call, answer := "start", test.streams[min(int(calls.Add(1)), len(test.streams))-1]
				if strings.HasSuffix(r.URL.Path, reattachExecute.name) {
					call = "after " + Message(request[5:]).Text(5)
				}
				if call != answer.call {
					t.Errorf("the call is %q, want %q", call, answer.call)
				}
				w.Header().Set("Content-Type", "application/grpc")
				_, _ = w.Write(answer.body)
				w.(http.Flusher).Flush()
				w.Header().Set(http.TrailerPrefix+"Grpc-Status", answer.status)
				w.Header().Set(http.TrailerPrefix+"Grpc-Message", answer.message)
			})
			session.client.reached.Store(true)
			if name == "unavailable" {
				session.client.Timing.MostPatience = 2 * retryPause
			}
			var rows rowText
			err := session.NewQuery(Statement{SQL: "SELECT 1"}).Run(t.Context(), &rows)
			if err == nil && rows.String() != test.want ||
				err != nil && (!strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), token)) {
				t.Errorf("got %q and %v, want %q", rows.String(), err, test.want)
			}
		})
	}
}

func TestUntrustedServerGetsNoToken(t *testing.T) {
	session := serveTLS(t, false, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	if _, err := session.Version(t.Context()); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("got %v", err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	requests := 0
	session := serveTLS(t, true, func(w http.ResponseWriter, r *http.Request) {
		requests++
		http.Redirect(w, r, "/login", http.StatusTemporaryRedirect)
	})
	if _, err := session.Version(t.Context()); err == nil || !strings.Contains(err.Error(), "307") || requests != 1 {
		t.Errorf("got %v after %d requests", err, requests)
	}
}
