package connect

import (
	"encoding/binary"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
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
		if err != nil || a.String() != want.shown || a.tls != want.tls || a.headers.Get("Authorization") != want.authorization {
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
	client := NewClient(address)
	t.Cleanup(client.Close)
	if trusted {
		client.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	}
	return client.NewSession()
}

func frame(m Message) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(m))), m...)
}

func batch(offset, rows int64) []byte {
	return frame(nest(2, Message{}.WithNumber(1, rows).WithText(2, "rows").WithNumber(3, offset)))
}

type rowCounter struct{ rows int64 }

func (c *rowCounter) Rows(_ []byte, rows int64) error { c.rows += rows; return nil }
func (*rowCounter) Progress([]StageProgress)          {}
func (*rowCounter) Metrics([]OperatorMetrics)         {}

func TestOnlyAWholeAnswerSucceeds(t *testing.T) {
	whole := append(batch(0, 3), batch(3, 2)...)
	for name, c := range map[string]struct {
		body         []byte
		status, want string
	}{
		"whole":           {whole, "0", ""},
		"no status":       {whole, "", "lost the connection"},
		"cut in a header": {whole[:len(whole)/2+2], "0", "lost the connection"},
		"cut in a body":   {whole[:len(whole)-1], "0", "lost the connection"},
		"batch missing":   {append(batch(0, 3), batch(4, 1)...), "0", "rows from Spark are missing"},
		"damaged":         {frame(Message{0x12, 0x7f}), "0", "damaged"},
		"unavailable":     {batch(0, 3), "14", "lost the connection"},
		"failed":          {batch(0, 3), "13", "no to Bearer [redacted]"},
		"refused":         {nil, "16", "check the token"},
	} {
		session := serveTLS(t, true, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token || r.Header.Get("X-Team") != "blue" {
				t.Errorf("headers: %v", r.Header)
			}
			_, _ = w.Write(c.body)
			w.(http.Flusher).Flush()
			w.Header().Set(http.TrailerPrefix+"Grpc-Status", c.status)
			w.Header().Set(http.TrailerPrefix+"Grpc-Message", "no%20to "+r.Header.Get("Authorization"))
		})
		var got rowCounter
		err := session.Execute(t.Context(), "SELECT 1", NewID(), &got)
		if c.want == "" && (err != nil || got.rows != 5) ||
			c.want != "" && (err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token)) {
			t.Errorf("%s: got %d rows and %v, want %q", name, got.rows, err, c.want)
		}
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
	if _, err := session.Version(t.Context()); err == nil || !strings.Contains(err.Error(), "HTTP 307") || requests != 1 {
		t.Errorf("got %v after %d requests", err, requests)
	}
}
