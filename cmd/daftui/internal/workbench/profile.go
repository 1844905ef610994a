package workbench

import (
	"context"

	"github.com/daftui/daftui/cmd/daftui/internal/profile"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// Profile measures what a table holds.
func (w *Workbench) Profile(
	ctx context.Context, table string, settings ui.Settings, progress func(*record.Profile, int, int),
) (*record.Profile, error) {
	ctx, end := w.begin(ctx)
	defer end()
	return profile.Run(ctx, w.engine(), table, w.engineSettings(settings), progress)
}
