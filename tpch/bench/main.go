// Bench measures the tables of docs/performance.md, and rewrites them. Run it from the module's root, on an idle
// machine with duckdb on PATH:
//
//	go run ./tpch/bench
//
// Every figure comes from `daftui bench` or `daftui tpch bench`, as the median time of a whole process.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/daftui/daftui/stages/record"
)

func main() {
	log.SetFlags(log.Ltime)
	b := &bench{suites: map[string]*record.Suite{}}
	page := flag.String("page", "docs/performance.md", "the `file` whose marked tables are rewritten")
	only := flag.String("only", "tpch,skew,settings,other,misleading,sqlite", "the `tables` to measure; there is also large")
	flag.Float64Var(&b.scale, "scale", 1, "the scale factor; SQLite's is a quarter of it, and that of large ten times it")
	flag.IntVar(&b.repeat, "repeat", 3, "timed runs of each program on each query")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	err := b.rewrite(ctx, *page, strings.Split(*only, ","))
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// bench builds the program and makes its data in a folder of its own.
type bench struct {
	scale  float64
	repeat int
	folder string
	// suites has the results so far by their arguments, so that a figure that two tables need is measured once.
	suites map[string]*record.Suite
}

func (b *bench) rewrite(ctx context.Context, page string, names []string) (err error) {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, marked := replaceMarked(string(text), name, ""); !marked || tables[name] == nil {
			return fmt.Errorf("%s has no table %q", page, name)
		}
	}
	if b.folder, err = os.MkdirTemp("", "daftui-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.folder)) }()
	if _, err := run(ctx, "go", "build", "-o", b.program(), "./cmd/daftui"); err != nil {
		return err
	}
	for _, name := range names {
		table, err := tables[name](ctx, b)
		if err != nil {
			return fmt.Errorf("the table %s: %w", name, err)
		}
		replaced, _ := replaceMarked(string(text), name, table)
		text = []byte(replaced)
		if err := os.WriteFile(page, text, 0o644); err != nil { //nolint:gosec // The page is public.
			return err
		}
	}
	return nil
}

// replaceMarked puts content between the lines <!-- table NAME --> and <!-- end -->.
func replaceMarked(page, name, content string) (replaced string, marked bool) {
	start, end := "<!-- table "+name+" -->\n", "<!-- end -->"
	before, rest, _ := strings.Cut(page, start)
	_, after, marked := strings.Cut(rest, end)
	return before + start + "\n" + content + "\n" + end + after, marked
}

func (b *bench) program() string { return filepath.Join(b.folder, "daftui") }

func run(ctx context.Context, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	said, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", command, err, &complaints)
	}
	return said, nil
}

// once gives the path of data, and makes it on first use.
func (b *bench) once(name string, create func(path string) error) (string, error) {
	path := filepath.Join(b.folder, name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	log.Print("making ", name)
	return path, create(path)
}

func (b *bench) generated(ctx context.Context, format string, scale float64, flags ...string) (string, error) {
	return b.once(fmt.Sprint(format, "-", scale, strings.Join(flags, "")), func(path string) error {
		args := []string{"tpch", "gen", "--format", format, "--scale", fmt.Sprint(scale), "-o", path}
		_, err := run(ctx, b.program(), slices.Concat(args, flags)...)
		return err
	})
}

// parquet gives TPC-H tables that DuckDB wrote, so that our own writer cannot favour our reader.
func (b *bench) parquet(ctx context.Context, codec string, scale float64, flags ...string) (string, error) {
	own, err := b.generated(ctx, "parquet", scale, flags...)
	if err != nil {
		return "", err
	}
	return b.once(fmt.Sprint(codec, "-", scale, strings.Join(flags, "")), func(path string) error {
		files, err := os.ReadDir(own)
		if err := errors.Join(err, os.Mkdir(path, 0o700)); err != nil {
			return err
		}
		quoted := func(folder, name string) string {
			return "'" + strings.ReplaceAll(filepath.Join(folder, name), "'", "''") + "'"
		}
		script := "SET autoinstall_known_extensions = false;"
		for _, file := range files {
			script += fmt.Sprintf("COPY (FROM %s) TO %s (COMPRESSION %s);",
				quoted(own, file.Name()), quoted(path, file.Name()), codec)
		}
		_, err = run(ctx, "duckdb", "-init", os.DevNull, "-c", script)
		return err
	})
}

// suite runs a bench command. That fails if any answers differ, and so does this if the peer gave no answer.
func (b *bench) suite(ctx context.Context, args ...string) (*record.Suite, error) {
	key := strings.Join(args, " ")
	if b.suites[key] != nil {
		return b.suites[key], nil
	}
	log.Print("daftui ", key)
	said, err := run(ctx, b.program(),
		slices.Concat(args, []string{"--repeat", strconv.Itoa(b.repeat), "--format", "json"})...)
	if err != nil {
		return nil, err
	}
	suite := new(record.Suite)
	if err := json.Unmarshal(said, suite); err != nil {
		return nil, err
	}
	for _, query := range suite.Sets[0].Queries {
		if peer := query.Peer; peer != nil && peer.Rows != record.Agree {
			return nil, fmt.Errorf("the rows of %s for %s are %s: %s", suite.Peer, query.Label, peer.Rows, peer.Error)
		}
	}
	b.suites[key] = suite
	return suite, nil
}
