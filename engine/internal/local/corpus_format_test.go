package local_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// corpusCase is a record of a sqllogictest file. Records are parted by blank lines:
//
//	statement ok         then SQL
//	statement error      then SQL, ----, and words of the message
//	query TYPES [rowsort] then SQL, ----, and rows with tabs between their values
//	include FILE
//
// TYPES has a letter for each column: R is compared to three decimals, I and T as text.
// "skipif postgresql" before a record says that it is not PostgreSQL's SQL, or that daftui differs on purpose.
// The comment above it then says which other engine gives those rows, if any does.
type corpusCase struct {
	place, sql string
	header     []string
	want       []string
	notForPeer bool
}

func corpusFiles(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/sql/*.test")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no corpus: %v", err)
	}
	return paths
}

func readCorpus(t *testing.T, path string) []corpusCase {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []corpusCase
	line := 1
	for block := range strings.SplitSeq(strings.TrimSuffix(string(text), "\n"), "\n\n") {
		lines := strings.Split(block, "\n")
		c := corpusCase{place: fmt.Sprintf("%s:%d", path, line)}
		line += len(lines) + 1
		for len(lines) > 0 && (strings.HasPrefix(lines[0], "#") || lines[0] == "skipif postgresql") {
			c.notForPeer, lines = c.notForPeer || lines[0][0] != '#', lines[1:]
		}
		if len(lines) == 0 {
			continue
		}
		c.header, lines = strings.Fields(lines[0]), lines[1:]
		if end := slices.Index(lines, "----"); end >= 0 {
			lines, c.want = lines[:end], lines[end+1:]
		}
		switch c.sql = strings.Join(lines, "\n"); {
		case len(c.header) == 2 && c.header[0] == "include":
			cases = append(cases, readCorpus(t, filepath.Join(filepath.Dir(path), c.header[1]))...)
		case len(c.header) >= 2 && (c.header[0] == "query" || c.header[0] == "statement"):
			cases = append(cases, c)
		default:
			t.Fatalf("%s: no such record: %q", c.place, c.header)
		}
	}
	return cases
}

func (c corpusCase) expectsError() bool { return c.header[1] == "error" }

func (c corpusCase) check(t *testing.T, execute func(sql string) ([][]string, error)) {
	t.Helper()
	rows, err := execute(c.sql)
	want := strings.Join(c.want, "\n")
	switch {
	case c.expectsError():
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %s\ngot %v, want an error with %q", c.place, c.sql, err, want)
		}
	case err != nil:
		t.Errorf("%s: %s\n%v", c.place, c.sql, err)
	case c.header[0] == "query":
		if got := c.format(rows); got != want {
			t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", c.place, c.sql, got, want)
		}
	}
}

func (c corpusCase) format(rows [][]string) string {
	letters, lines := c.header[1], make([]string, len(rows))
	for r, row := range rows {
		for i, cell := range row {
			if number, err := strconv.ParseFloat(cell, 64); err == nil && i < len(letters) && letters[i] == 'R' {
				row[i] = strconv.FormatFloat(number, 'f', 3, 64)
			} else if cell == "" {
				row[i] = "(empty)"
			}
		}
		lines[r] = strings.Join(row, "\t")
	}
	if slices.Contains(c.header, "rowsort") {
		slices.Sort(lines)
	}
	return strings.Join(lines, "\n")
}
