// Daftui is a plan explorer and query runner for Parquet and SQLite files.
// Run `daftui --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// interruptGrace is how long an interrupted command may take to clean up. Only
// one that is blocked on a pipe needs longer, and it has nothing to clean.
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
	// began says that the command line was understood, so a later error is not one of usage.
	began       bool
	profilePath string
	stopProfile func()
}

func execute(ctx context.Context, args []string) (status int) {
	a := &app{out: ui.NewPrinter(os.Stdout), messages: ui.NewPrinter(os.Stderr), stopProfile: func() {}}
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
	failure, isQuery := errors.AsType[*engine.Error](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "interrupted")
		return exitInterrupted
	case isUsage || !a.began:
		a.complain(withoutTokens(err.Error(), args), fmt.Sprintf("see `%s --help`", command.CommandPath()))
		return exitUsage
	case isQuery:
		_ = a.messages.Error(failure.Record.SQL, failure.Record.Error)
	case isClosedPipe(err):
		return 0
	default:
		a.complain(withoutTokens(err.Error(), args), "")
	}
	return exitFailed
}

// withoutTokens takes the parameters of Spark addresses out of a message that quotes a misplaced argument.
func withoutTokens(message string, args []string) string {
	for _, arg := range args {
		_, address, _ := strings.Cut(arg, "sc://")
		if _, parameters, _ := strings.Cut(address, ";"); parameters != "" {
			message = strings.ReplaceAll(message, ";"+parameters, "")
		}
	}
	return message
}

// isClosedPipe reports that whoever read the output has had enough.
func isClosedPipe(err error) bool {
	failed, isFile := errors.AsType[*os.PathError](err)
	return isFile && errors.Is(failed, syscall.EPIPE)
}

func (a *app) complain(message, hint string) {
	_ = a.messages.Error("", &record.Error{Message: message, Hint: hint})
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		_ = a.messages.Warning(warning)
	}
}
