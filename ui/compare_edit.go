package ui

import (
	"context"
	"reflect"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
)

// This file sets the query as it is now beside the one that ran before it.

// variant is the query as it would run now.
func (w *workspace) variant() Variant {
	return Variant{Query: w.query, Settings: w.querySettings()}
}

func sameWork(a, b Variant) bool {
	return strings.TrimSpace(a.Query.SQL) == strings.TrimSpace(b.Query.SQL) &&
		reflect.DeepEqual(a.Settings.Engine, b.Settings.Engine)
}

// noteRan keeps the last two variants that ran to their end. Running one again does not push the other out.
func (w *workspace) noteRan(ran Variant, run *record.Run) {
	if run.Status == record.Done {
		others := slices.DeleteFunc(w.ran, func(other Variant) bool { return sameWork(ran, other) })
		w.ran = append([]Variant{ran}, others[:min(len(others), 1)]...)
	}
}

func (w *workspace) compareEditKey() action {
	return bind("C", "with the run before", "compare an edit with the run before", w.compareEdit)
}

// compareEdit works whether or not the edit has been run: the run before is the last one that differs from it.
func (w *workspace) compareEdit() tea.Cmd {
	if w.commitEdit(); w.needsQuery() || w.needsValues("compare", w.compareEdit) {
		return nil
	}
	now := w.variant()
	at := slices.IndexFunc(w.ran, func(before Variant) bool { return !sameWork(before, now) })
	if at < 0 {
		w.warn("Run a query, change it or its settings, and then press C.")
		return nil
	}
	before := w.ran[at]
	before.Name, now.Name = "before", "after"
	w.visit(onCompare)
	return w.whenIdle(func() tea.Cmd {
		return w.beginComparison(func(ctx context.Context, progress func(done, total int)) (*record.Comparison, error) {
			return w.bench.CompareVariants(ctx, before, now, progress)
		})
	})
}
