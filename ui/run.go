package ui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/quiet"
	"github.com/daftui/daftui/ui/internal/text"
)

// Bubble Tea has been initialized by now, and so can no longer stall on the terminal.
func init() { quiet.Restore() }

// Run shows the explorer on the terminal until the user quits or ctx is
// cancelled. When it returns, the terminal is restored, and all work that it
// gave to bench has ended.
func Run(ctx context.Context, bench Workbench, options Options) error {
	depth, dark, typed := text.DetectDepth(os.Stdout), true, ""
	if depth >= text.Colours256 {
		dark, typed = hasDarkBackground()
	}
	m := newModel(ctx, bench, options, text.NewTheme(depth, dark), os.Stdout)
	defer m.close()
	defer m.keepEdits(os.Stderr)
	m.typedAhead = typed
	// Signals are the caller's. Bubble Tea's own handler deadlocks if the same signal has ended ctx.
	_, err := tea.NewProgram(m, tea.WithAltScreen(), tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	switch {
	case m.fatal != nil:
		return m.fatal
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tea.ErrInterrupted):
		return context.Canceled
	case err != nil:
		return fmt.Errorf("the explorer stopped: %w", err)
	}
	return nil
}
