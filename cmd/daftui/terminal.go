package main

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/ui"
)

// progressInterval is also how long a query runs before it shows any progress.
const progressInterval = 150 * time.Millisecond

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }

// textOut is stdout, on which no control character from the data reaches a terminal.
func textOut() io.Writer {
	if isTerminal(os.Stdout) {
		return visibleWriter{os.Stdout}
	}
	return os.Stdout
}

// visibleWriter spells out every control character but the newline. Each write must hold whole characters.
type visibleWriter struct{ out io.Writer }

func (w visibleWriter) Write(text []byte) (int, error) {
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = ui.Safe(line)
	}
	if _, err := io.WriteString(w.out, strings.Join(lines, "\n")); err != nil {
		return 0, err
	}
	return len(text), nil
}

// watch shows a query's progress, if stderr is a terminal, until stop is called.
func (a *app) watch(result *engine.Result) (stop func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	quit, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		defer func() { _ = recover() }() // The query matters more than its progress line.
		ticks := time.NewTicker(progressInterval)
		defer ticks.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticks.C:
				a.messages.RunProgress(result.Record())
			}
		}
	}()
	return func() {
		close(quit)
		<-stopped
		a.messages.ClearProgress()
	}
}
