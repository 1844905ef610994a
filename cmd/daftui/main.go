// Daftui is a plan explorer and query runner for Parquet, CSV, JSON and SQLite files.
// Run `daftui --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitRegression  = 3
	exitInterrupted = 130
)

// interruptGrace bounds the cleaning up after an interrupt, such as writing the record to a pipe that nobody reads.
// It is not spent on waiting for a query: see workbench.Interruptible.
const interruptGrace = 3 * time.Second

func main() {
	tuneCollector()
	os.Exit(execute(watchSignals(), os.Args[1:]))
}

// watchSignals gives a context that ends when the user asks the program to.
func watchSignals() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 4)
	// SIGQUIT would dump stacks, and SIGPIPE would end the program before it writes its record.
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // As under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		for <-signals == syscall.SIGPIPE {
		}
		cancel()
		time.Sleep(interruptGrace)
		os.Exit(exitInterrupted)
	}()
	return ctx
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is what all commands share.
type app struct {
	// out prints views on stdout; messages prints progress, warnings and errors on stderr.
	out, messages *ui.Printer
	// args is the command line.
	args []string
	// began says that the command line was understood, so a later error is not one of usage.
	began       bool
	profilePath string
	stopProfile func()
}

func execute(ctx context.Context, args []string) (status int) {
	a := &app{out: ui.NewPrinter(os.Stdout), messages: ui.NewPrinter(os.Stderr), args: args, stopProfile: func() {}}
	defer func() {
		if fault := recover(); fault != nil {
			a.complain(fmt.Sprint("internal error: ", fault), "please report it with the command that you ran")
			status = exitFailed
		}
		a.stopProfile()
	}()
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	a.messages.ClearProgress()

	_, isUsage := errors.AsType[usageError](err)
	_, isRegression := errors.AsType[regression](err)
	failure, isQuery := errors.AsType[*engine.Error](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		_ = interruptibly(ctx, func() error { // Stderr may lead to the same full pipe as stdout.
			_, err := fmt.Fprintln(os.Stderr, "interrupted")
			return err
		})
		return exitInterrupted
	case isUsage || !a.began:
		a.complain(err.Error(), fmt.Sprintf("see `%s --help`", command.CommandPath()))
		return exitUsage
	case isRegression:
		a.complain(err.Error(), "")
		return exitRegression
	case isQuery:
		_ = a.messages.Error(failure.Record.SQL, failure.Record.Error)
	case isClosedPipe(err):
		return 0
	default:
		a.complain(err.Error(), "")
	}
	return exitFailed
}

// interruptibly runs work that has nothing to clean up, and gives up on it if an interrupt does not stop it.
func interruptibly(ctx context.Context, work func() error) error {
	_, err := workbench.Interruptible(ctx, func() (struct{}, error) { return struct{}{}, work() })
	return err
}

// isClosedPipe reports that the reader of the output has closed it, as head does.
func isClosedPipe(err error) bool {
	failed, isFile := errors.AsType[*os.PathError](err)
	return isFile && errors.Is(failed, syscall.EPIPE)
}

func (a *app) complain(message, hint string) {
	_ = a.messages.Error("", &record.Error{Message: redact.Text(message), Hint: hint})
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" {
			_ = a.messages.Warning(warning)
		}
	}
}
