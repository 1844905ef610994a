package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daftui/daftui/cmd/daftui/internal/heap"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"daftui": main}) }

// TestScripts drives the real program. Each file in testdata/script is one topic.
func TestScripts(t *testing.T) {
	cache := t.TempDir()
	sample, err := filepath.Abs("../../stages/record/testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	sparkLog, err := filepath.Abs("../../engine/spark/testdata/events.zst")
	if err != nil {
		t.Fatal(err)
	}
	baseline, err := filepath.Abs("testdata/baseline1.json")
	if err != nil {
		t.Fatal(err)
	}
	benchQueries, err := filepath.Abs("../../tpch/bench")
	if err != nil {
		t.Fatal(err)
	}
	schema := loadSchema(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", cache)
			env.Setenv("VERSION1", sample)
			env.Setenv("BASELINE1", baseline)
			env.Setenv("SPARK_LOG", sparkLog)
			env.Setenv("BENCH", benchQueries)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": checkStatus, "sqlite": makeDatabase, "json": checkJSON, "valid": schema.check,
		},
	})
}

// status N COMMAND...: the command exits with N, and shows no stack trace.
func checkStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit status %d, want %s and no stack trace", got, args[0])
	}
}

// sqlite DATABASE SCRIPT: runs a file of SQL in SQLite.
func makeDatabase(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite3", ts.MkAbs(args[0]))
	ts.Check(err)
	_, err = db.Exec(ts.ReadFile(args[1]))
	ts.Check(errors.Join(err, db.Close()))
}

// [!] json FILE PATH=VALUE...: the value at each dotted path prints as VALUE. An index may count from the end.
func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	for _, expectation := range args[1:] {
		path, want, _ := strings.Cut(expectation, "=")
		value := document
		for key := range strings.SplitSeq(path, ".") {
			found := false
			switch holder := value.(type) {
			case map[string]any:
				value, found = holder[key]
			case []any:
				index, err := strconv.Atoi(key)
				if found = err == nil && index < len(holder) && -index <= len(holder); found {
					value = holder[(index+len(holder))%len(holder)]
				}
			}
			if !found {
				ts.Fatalf("%s has no %s", path, key)
			}
		}
		if got := fmt.Sprint(value); (got == want) == negated {
			ts.Fatalf("%s is %s", path, got)
		}
	}
}

func TestEveryCommandHasExamplesAndDocs(t *testing.T) {
	docs, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s has no example", command.CommandPath())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			documented := strings.Contains(string(docs), "`--"+flag.Name) ||
				flag.Shorthand != "" && strings.Contains(string(docs), "`-"+flag.Shorthand+" ")
			if !documented && !flag.Hidden {
				t.Errorf("docs/commands.md lacks --%s of %s", flag.Name, command.CommandPath())
			}
		})
		for _, child := range command.Commands() {
			visit(child)
		}
	}
	visit(new(app).rootCommand())
}

func TestTheHeapGoal(t *testing.T) {
	const mib = 1 << 20
	for live, want := range map[uint64]uint64{0: 16, 1: 16, 4: 16, 8: 16, 100: 160} {
		percent := uint64(growthPercent(live * mib))
		if goal := max(heap.Quiet*percent/heap.QuietPercent, live*mib*(100+percent)/100) / mib; goal != want {
			t.Errorf("with %d MiB live the goal is %d MiB, want %d", live, goal, want)
		}
	}
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	var out strings.Builder
	if _, err := fmt.Fprint(visibleWriter{&out}, "a,é\n\x1b[2J\u009b\r\n"); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); !strings.HasPrefix(got, "a,é\n") || !strings.Contains(got, "[2J") ||
		strings.ContainsAny(got, "\x1b\u009b\r") {
		t.Errorf("got %q", got)
	}
}

// The package heap must start before the libraries have allocated enough for a collection.
func TestTheHeapIsQuietBeforeMain(t *testing.T) {
	goal, cycles := heapAtStart[0].Value.Uint64(), heapAtStart[1].Value.Uint64()
	if heap.IsOurs() && (goal < heap.Quiet || cycles > 0) {
		t.Errorf("the heap goal was %d bytes, after %d collections", goal, cycles)
	}
}

var heapAtStart = func() []metrics.Sample {
	samples := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	return samples
}()
