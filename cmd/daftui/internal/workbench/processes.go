package workbench

// Another program can be timed fairly only from outside: each engine's own clock leaves out something else. So beside
// a peer, every contender runs as a process of its own, which is timed from its start to its exit and writes CSV.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// Peer is another engine, to be timed and checked against.
type Peer interface {
	Name() string
	// prepare runs a query once, checks its rows against ours, and gives the process to time.
	// It may put files in scratch.
	prepare(ctx context.Context, t benchCase, ours *record.Run, scratch string) (process, record.Agreement, error)
}

// process is a program with its arguments, and what it reads on stdin.
type process struct {
	args  []string
	input string
	// limit, if set, ends a program that has no --timeout of its own.
	limit time.Duration
}

// time gives the seconds that one run takes. The output goes to the null device.
func (p process) time(ctx context.Context) (float64, error) {
	if p.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.limit)
		defer cancel()
	}
	command := exec.CommandContext(ctx, p.args[0], p.args[1:]...) //nolint:gosec // It is daftui itself, or the peer.
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(p.input), &complaints
	began := time.Now()
	err := command.Run()
	if err == nil {
		return time.Since(began).Seconds(), nil
	}
	if p.limit > 0 && ctx.Err() != nil {
		return 0, fmt.Errorf("it was stopped after %v", p.limit)
	}
	said := cmp.Or(strings.TrimSpace(complaints.String()), err.Error())
	for line := range strings.Lines(said) {
		if strings.Contains(strings.ToLower(line), "error") {
			said = strings.TrimSpace(line)
			break
		}
	}
	return 0, errors.New(redact.Text(said))
}

// daftuiProcess spells a variant as a command line.
func daftuiProcess(program string, v Variant, sources []string) process {
	args := []string{program, "run", "--format=csv", "--file=-", "--engine=" + v.Engine.Name()}
	args = append(args, setting.Flags(v.Query.Settings, v.Engine.Name())...)
	return process{args: append(append(args, "--"), sources...), input: v.Query.SQL}
}

// timeProcesses first runs each mode here, to warm up and for its record and its rows. Then the contenders run in
// rounds, in an order that is drawn anew for each. A peer that fails drops out.
func (b Bench) timeProcesses(ctx context.Context, t benchCase) (measured record.SuiteQuery, err error) {
	static, adaptive := Modes(t.data.engine, t.query)
	var contenders []process
	var runs []*record.Run
	for _, v := range []Variant{static, adaptive} {
		contenders, v.Query.Digest = append(contenders, daftuiProcess(b.Program, v, t.data.sources)), true
		run, err := runToEnd(ctx, v.Engine, v.Query)
		if err != nil {
			return measured, err
		}
		runs = append(runs, run)
	}
	const peerAt = 2
	peer := &record.PeerResult{Timing: record.NewTiming(nil), Rows: record.Unchecked}
	if b.Peer != nil {
		scratch, remove, err := safefile.ScratchUntil(ctx, cmp.Or(t.query.Settings.SpillDir, machine.SpillDir()))
		if err != nil {
			return measured, err
		}
		defer remove()
		measured.Peer = peer
		if process, rows, err := b.Peer.prepare(ctx, t, runs[1], scratch); err != nil {
			peer.Error = err.Error()
		} else {
			contenders, peer.Rows = append(contenders, process), rows
		}
	}
	var seconds [peerAt + 1][]float64
	for range cmp.Or(b.Repeat, record.FewestRounds(t.comparisons)) {
		for _, i := range rand.Perm(len(contenders)) {
			switch taken, err := contenders[i].time(ctx); {
			case err == nil:
				seconds[i] = append(seconds[i], taken)
			case i == peerAt:
				contenders, seconds[i], peer.Error = contenders[:peerAt], nil, err.Error()
			default:
				return measured, err
			}
		}
	}
	c := record.Compare(runs[:1], runs[1:])
	c.Baseline.Timing, c.Candidate.Timing = record.NewTiming(seconds[0]), record.NewTiming(seconds[1])
	judged := record.Judge(c.Baseline.Timing, c.Candidate.Timing, t.comparisons)
	c.Speedup, c.Interval, c.Verdict = judged.Speedup, judged.Interval, judged.Verdict
	measured.Comparison, peer.Timing = c, record.NewTiming(seconds[peerAt])
	return measured, nil
}

// SQLite is SQLite itself as a peer. It runs in a process of daftui, which is at Program.
type SQLite struct{ Program string }

// Name is what reports call it.
func (SQLite) Name() string { return "SQLite" }

func (s SQLite) prepare(ctx context.Context, t benchCase, ours *record.Run, _ string) (process, record.Agreement, error) {
	v := Variant{Engine: t.data.engine.On(record.EngineSQLite), Query: t.query}
	v.Query.Digest = true
	theirs, err := runToEnd(ctx, v.Engine, v.Query)
	if err != nil {
		return process{}, record.Unchecked, err
	}
	return daftuiProcess(s.Program, v, t.data.sources), record.SameRows(ours, theirs), nil
}
