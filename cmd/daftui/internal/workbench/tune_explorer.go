package workbench

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// engine has the sources that runs read now.
func (w *Workbench) engine() *engine.Engine {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.engines[len(w.engines)-1]
}

// checkTarget protects the sources that a copy stands in for, too.
func (w *Workbench) checkTarget(path string) error {
	w.mu.Lock()
	engines := slices.Clone(w.engines)
	w.mu.Unlock()
	for _, e := range engines {
		if err := CheckTarget(e, w.config.Inputs, path); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workbench) noteSource(arg string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sources, w.addedSinceTuning = append(w.sources, arg), append(w.addedSinceTuning, arg)
}

// Tune tries changes on a query. The copies of those that win stay until the workbench is closed.
func (w *Workbench) Tune(
	ctx context.Context, query ui.Query, settings ui.Settings, scope ui.TuneScope, progress func(ui.Tuning),
) (*ui.Tuning, error) {
	ctx, end := w.begin(ctx)
	defer end()
	tuner := Tuner{Engine: w.engine(), Scope: scope, Scratch: &w.copies, held: &w.held, Progress: progress}
	if tuner.Engine.Name() == record.EngineSpark {
		return nil, errors.New("tuning runs on this machine, and not on Spark")
	}
	tuner.Query, _ = w.request(query, settings)
	w.mu.Lock()
	tuner.Sources, w.addedSinceTuning = slices.Clone(w.sources), nil
	w.copies.Parent = cmp.Or(w.copies.Parent, settings.SpillDir, machine.SpillDir())
	w.mu.Unlock()
	return tuner.Run(ctx)
}

// UseSources makes the runs that follow read other sources, and those that were added after the last tuning.
func (w *Workbench) UseSources(ctx context.Context, sources []string) error {
	ctx, end := w.begin(ctx)
	defer end()
	w.mu.Lock()
	sources = slices.Concat(sources, w.addedSinceTuning)
	w.mu.Unlock()
	e, err := engine.Open(ctx, w.config.Engine, sources...)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.engines, w.sources = append(w.engines, e), sources
	return nil
}
