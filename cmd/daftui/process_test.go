package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

const endless = "SELECT a.l_comment, b.l_comment FROM lineitem a, lineitem b, lineitem c"

// endlessRun is a command that writes rows for hours, and its record into the folder that it runs in.
func endlessRun(t *testing.T, flags ...string) (*exec.Cmd, *strings.Builder) {
	command := exec.CommandContext(t.Context(), "daftui",
		append([]string{"run", "tpch:0.001", "-q", endless, "--record", "run.json"}, flags...)...)
	complaints, home := &strings.Builder{}, t.TempDir()
	command.Dir, command.Stderr = t.TempDir(), complaints
	command.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home)
	return command, complaints
}

func expectCancelled(t *testing.T, command *exec.Cmd, status int) {
	t.Helper()
	if err := command.Wait(); command.ProcessState.ExitCode() != status {
		t.Errorf("it ended with %v, want status %d", err, status)
	}
	if run, err := workbench.ReadRecord(filepath.Join(command.Dir, "run.json")); err != nil ||
		run.Status != record.Cancelled {
		t.Errorf("the record is not that of a cancelled run: %v", err)
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	for _, format := range []string{"csv", "json", "arrow"} {
		command, complaints := endlessRun(t, "--format", format)
		rows, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err == nil {
			_, err = bufio.NewReader(rows).ReadByte()
		}
		if err != nil || rows.Close() != nil {
			t.Fatal(err, complaints)
		}
		if expectCancelled(t, command, 0); complaints.Len() > 0 {
			t.Errorf("%s: it said %q", format, complaints)
		}
	}
}

func TestASignalKeepsTheEarlierOutput(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT} {
		command, complaints := endlessRun(t, "-o", "rows.csv")
		output := filepath.Join(command.Dir, "rows.csv")
		if err := os.WriteFile(output, []byte("earlier"), 0o600); err != nil || command.Start() != nil {
			t.Fatal("cannot start", err)
		}
		waitForRows(t, command.Dir)
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		expectCancelled(t, command, exitInterrupted)
		kept, _ := os.ReadFile(output)
		if files, _ := os.ReadDir(command.Dir); string(kept) != "earlier" || len(files) != 2 ||
			complaints.String() != "interrupted\n" {
			t.Errorf("%v: left %.20q among %v, and said %q", signal, kept, files, complaints)
		}
	}
}

func waitForRows(t *testing.T, dir string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		partial, _ := filepath.Glob(filepath.Join(dir, ".daftui-*"))
		for _, path := range partial {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				return
			}
		}
	}
	t.Fatal("no rows were written")
}

func TestAnInterruptedTuningPrintsWhatItHas(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "t.csv"), []byte("n\n1\n2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "daftui", "tune", "t.csv", "-q", "SELECT sum(n) FROM t",
		"--keep", "kept", "--repeat", "1000", "--budget", "1h")
	var report strings.Builder
	command.Dir, command.Stdout = dir, &report
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if copies, _ := filepath.Glob(filepath.Join(dir, "kept", "t_*", "t.parquet")); len(copies) > 0 {
			break
		}
	}
	if err := command.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if _ = command.Wait(); command.ProcessState.ExitCode() != exitInterrupted ||
		!strings.Contains(report.String(), "incomplete") || !strings.Contains(report.String(), "as it is") {
		t.Errorf("it ended with %v, and printed %q", command.ProcessState, &report)
	}
}

func TestWaitingForStdinCanBeInterrupted(t *testing.T) {
	command := exec.CommandContext(t.Context(), "daftui", "run", "-f", "-")
	var complaints strings.Builder
	command.Stderr = &complaints
	query, err := command.StdinPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", err)
	}
	// More than a pipe holds, so the program is reading by the time that this returns.
	if _, err := query.Write([]byte(strings.Repeat(" ", 256<<10))); err != nil ||
		command.Process.Signal(syscall.SIGINT) != nil {
		t.Fatal("cannot interrupt", err)
	}
	if _ = command.Wait(); command.ProcessState.ExitCode() != exitInterrupted ||
		complaints.String() != "interrupted\n" {
		t.Errorf("it ended with %v, and said %q", command.ProcessState, &complaints)
	}
}

func TestASignalKeepsTheRecordWhileStdoutIsBlocked(t *testing.T) {
	for _, format := range []string{"csv", "arrow"} {
		command, _ := endlessRun(t, "--format", format)
		rows, err := command.StdoutPipe()
		command.Stderr = command.Stdout // As with 2>&1.
		if err != nil || command.Start() != nil {
			t.Fatal("cannot start", err)
		}
		// The first write is larger than a pipe, and we read no more of it.
		if _, err := rows.Read(make([]byte, 1)); err != nil || command.Process.Signal(syscall.SIGINT) != nil {
			t.Fatal("cannot interrupt", err)
		}
		expectCancelled(t, command, exitInterrupted)
		if files, _ := os.ReadDir(command.Dir); len(files) != 1 {
			t.Errorf("%s: left %v", format, files)
		}
	}
}

func TestAQueryThatIsStillBeingPlannedHasARecord(t *testing.T) {
	e, err := engine.Open(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := &session{Engine: e, query: engine.Query{SQL: "SELECT 1"}}
	run := s.interruptedRecord(ctx, time.Now().Add(-time.Hour))
	if run.Status != record.Cancelled || run.SQL != "SELECT 1" || *run.Seconds < 3600 {
		t.Errorf("got %+v", run)
	}
}

func TestNoSignalLeavesPartitionsHalfWritten(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		command, _ := endlessRun(t, "-o", "parts", "--partition-by", "k")
		command.Args[4] = "SELECT i % 3 AS k, i FROM range(100000000000) r(i)"
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		left := func() []string {
			found, _ := filepath.Glob(filepath.Join(command.Dir, "[.p]*"))
			return found
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			if writing, _ := filepath.Glob(filepath.Join(command.Dir, ".daftui-*", ".daftui-*")); len(writing) > 0 {
				break
			}
		}
		if err := command.Process.Signal(signal); err != nil || command.Wait() == nil {
			t.Fatal("it was not stopped", err)
		}
		if signal == syscall.SIGKILL { // The next folder that is written there sweeps up.
			next := exec.CommandContext(t.Context(), "daftui", "run", "-q", "SELECT 1 AS k, 2", "--partition-by", "k", "-o", "x")
			if next.Dir = command.Dir; len(left()) != 1 || next.Run() != nil {
				t.Fatalf("it left %v", left())
			}
		}
		if len(left()) > 0 {
			t.Errorf("%v left %v", signal, left())
		}
	}
}
