// Package quiet keeps Bubble Tea from asking the terminal for its background
// while the program starts, which stalls every command for 5 s on a terminal
// that does not answer.
//
// Go initializes a package as soon as its imports are ready, in the order of
// import paths. This one must import only os: it then runs before os/signal,
// which Bubble Tea waits for.
package quiet

import "os"

var terminal, terminalSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. A package that imports Bubble Tea calls it from its own init.
func Restore() {
	if terminalSet {
		_ = os.Setenv("TERM", terminal)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
