package text_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/engine"
)

// TestFiles runs the files of testdata, which have three commands:
//
//	file name=NAME [cut]  writes its input, in which <0D> is that byte and <3 times> repeats its line
//	read name=NAME        writes such a file, and shows its columns and rows
//	query [source=PATH]   runs SQL, in which $URL is a server of the files
func TestFiles(t *testing.T) {
	scripts, err := filepath.Abs("testdata")
	check(t, err)
	datadriven.Walk(t, scripts, func(t *testing.T, path string) {
		folder := t.TempDir()
		t.Chdir(folder)
		server := httptest.NewServer(http.FileServer(http.Dir(folder)))
		defer server.Close()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			var name string
			if d.Cmd == "query" {
				var sources []string
				d.MaybeScanArgs(t, "source", &sources)
				shown := show(t, strings.ReplaceAll(d.Input, "$URL", server.URL), sources...)
				return strings.ReplaceAll(shown, server.URL, "$URL")
			}
			d.ScanArgs(t, "name", &name)
			write(t, name, d.Input, d.HasArg("cut"))
			if d.Cmd == "file" {
				return ""
			}
			return show(t, "SELECT * FROM t", "t="+name)
		})
	})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	hexByte = regexp.MustCompile(`<[0-9A-F]{2}>`)
	repeat  = regexp.MustCompile(`.*<\d+ times>\n`)
)

func write(t *testing.T, name, input string, cut bool) {
	input = repeat.ReplaceAllStringFunc(input+"\n", func(line string) string {
		at := strings.LastIndexByte(line, '<')
		times, _ := strconv.Atoi(strings.Fields(line[at+1:])[0])
		return strings.Repeat(line[:at]+"\n", times)
	})
	content := hexByte.ReplaceAllFunc([]byte(input), func(code []byte) []byte {
		b, _ := strconv.ParseUint(string(code[1:3]), 16, 8)
		return []byte{byte(b)}
	})
	content = bytes.TrimSuffix(content, []byte("<no line end>\n"))
	var packed bytes.Buffer
	var packer io.WriteCloser
	switch filepath.Ext(name) {
	case ".gz":
		packer = gzip.NewWriter(&packed)
	case ".zst":
		packer, _ = zstd.NewWriter(&packed)
	}
	if packer != nil {
		_, err := packer.Write(content)
		check(t, err)
		check(t, packer.Close())
		content = packed.Bytes()
	}
	if cut {
		content = content[:len(content)-6]
	}
	check(t, os.MkdirAll(filepath.Dir(name), 0o700))
	check(t, os.WriteFile(name, content, 0o600))
}

func show(t *testing.T, sql string, sources ...string) string {
	e, err := engine.Open(t.Context(), engine.Options{}, sources...)
	if err != nil {
		return "error: " + err.Error()
	}
	defer e.Close()
	rows, err := e.Run(t.Context(), engine.Query{SQL: sql})
	if err != nil {
		return "error: " + err.Error()
	}
	defer rows.Close()
	var lines, cells []string
	for _, column := range rows.Record().Columns {
		cells = append(cells, column.Name+" "+column.Type)
	}
	lines = append(lines, strings.Join(cells, " | "))
	batch, err := rows.Next()
	for ; err == nil; batch, err = rows.Next() {
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				cells[i] = strings.NewReplacer("\n", `\n`, "\r", `\r`, "(null)", "NULL").Replace(column.ValueStr(row))
			}
			lines = append(lines, fmt.Sprintf("[%s]", strings.Join(cells, "|")))
		}
		batch.Release()
	}
	if !errors.Is(err, io.EOF) {
		return "error: " + err.Error()
	}
	for _, warning := range rows.Warnings() {
		lines = append(lines, "warning: "+warning)
	}
	return strings.Join(lines, "\n")
}
