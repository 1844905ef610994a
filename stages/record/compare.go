package record

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
)

// Compare sets two runs side by side. Each list holds the repetitions of one
// run, at least one, and the two should have been run by turns. The result points to those runs, and does not change
// them.
func Compare(baseline, candidate []*Run) *Comparison { return CompareAmong(1, baseline, candidate) }

// CompareAmong is Compare for one of several comparisons that are read together. Its interval is wider, so that a
// false verdict among all of them is no likelier than in one alone.
func CompareAmong(comparisons int, baseline, candidate []*Run) *Comparison {
	c := &Comparison{
		Format: ComparisonFormat, Version: Version, Baseline: newSide(baseline), Candidate: newSide(candidate),
	}
	a, b := c.Baseline.Run, c.Candidate.Run
	if a.Label == b.Label {
		c.Label = a.Label
	}
	c.Baseline.Name, c.Candidate.Name = sideNames(a, b)
	judged := Judge(c.Baseline.Timing, c.Candidate.Timing, comparisons)
	c.Speedup, c.Interval, c.Verdict = judged.Speedup, judged.Interval, judged.Verdict
	c.Rows = SameRows(a, b)
	for _, run := range slices.Concat(baseline, candidate) {
		if SameRows(a, run) == Differ {
			c.Rows = Differ
		}
	}
	if c.Rows == Agree {
		if c.Order = SameOrder(a, b); c.Order == Differ {
			c.Rows = Differ
		}
	}
	c.Settings = settingChanges(a, b)
	c.SQL, c.CTEs = alignSQL(a.SQL, b.SQL), alignCTEs(a, b)
	c.Plan = alignPlans(a, b)
	return c
}

func newSide(runs []*Run) Side {
	timed := slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool {
		return run.Status != Done || run.Seconds == nil
	})
	seconds := make([]float64, len(timed))
	for i, run := range timed {
		seconds[i] = *run.Seconds
	}
	side := Side{Timing: NewTiming(seconds), Run: runs[0]}
	nearest := math.Inf(1)
	for _, run := range timed {
		if distance := math.Abs(*run.Seconds - *side.Timing.Median); distance < nearest {
			nearest, side.Run = distance, run
		}
	}
	return side
}

func sideNames(a, b *Run) (baseline, candidate string) {
	route := func(run *Run) string {
		if run.Handover != nil {
			return "handed over"
		}
		return run.Engine
	}
	for _, pair := range [][2]string{
		{a.Engine, b.Engine}, {route(a), route(b)}, {a.Dialect, b.Dialect}, {a.Mode, b.Mode}, {a.Label, b.Label},
	} {
		if pair[0] != pair[1] && pair[0] != "" && pair[1] != "" {
			return pair[0], pair[1]
		}
	}
	return FirstSide, SecondSide
}

func settingChanges(a, b *Run) []SettingChange {
	all := []SettingChange{
		{SettingSQL, strings.Join(strings.Fields(a.SQL), " "), strings.Join(strings.Fields(b.SQL), " ")},
		{"sources", sourcePaths(a), sourcePaths(b)},
		{"versions", a.VersionList(), b.VersionList()},
		{"parameters", a.ParameterList(), b.ParameterList()},
		{"engine", a.Engine, b.Engine},
		{"dialect", cmp.Or(a.Dialect, DialectPostgres), cmp.Or(b.Dialect, DialectPostgres)},
		{"mode", a.Mode, b.Mode},
		{"threads", orElse(a.Settings.Threads, "unknown"), orElse(b.Settings.Threads, "unknown")},
		limitChange(a.Settings.MemoryLimitBytes, b.Settings.MemoryLimitBytes),
		{"join", a.Settings.Join, b.Settings.Join},
		{"join order", cmp.Or(a.Settings.JoinOrder, "auto"), cmp.Or(b.Settings.JoinOrder, "auto")},
		{"partitions", orElse(a.Settings.Partitions, "auto"), orElse(b.Settings.Partitions, "auto")},
		{"runtime filters", orElse(a.Settings.RuntimeFilters, "unknown"), orElse(b.Settings.RuntimeFilters, "unknown")},
		{"splits", strings.Join(a.Settings.Splits, ", "), strings.Join(b.Settings.Splits, ", ")},
	}
	if a.Engine == EngineSQLite || b.Engine == EngineSQLite { // SQLite has none of these.
		steering := []string{"mode", "threads", "join", "join order", "partitions", "runtime filters", "splits"}
		all = slices.DeleteFunc(all, func(s SettingChange) bool { return slices.Contains(steering, s.Name) })
	}
	extra := map[string]string{}
	maps.Copy(extra, a.Settings.Extra)
	maps.Copy(extra, b.Settings.Extra)
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		all = append(all, SettingChange{name, a.Settings.Extra[name], b.Settings.Extra[name]})
	}
	return slices.DeleteFunc(all, func(s SettingChange) bool { return s.Baseline == s.Candidate })
}

// ParameterList gives the run's parameters on one line: "id=17, name=Ada".
func (r *Run) ParameterList() string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		list = append(list, name+"="+r.Parameters[name])
	}
	return strings.Join(list, ", ")
}

// VersionList gives the versions of the Delta and Iceberg tables that the run scans, on one line: "orders@12".
func (r *Run) VersionList() string {
	var list []string
	for _, stage := range slices.Concat(r.Stages, r.InitialStages) {
		stage.Root.Walk(func(o *Operator) {
			if o.Scan != nil && o.Scan.Version != "" {
				list = append(list, o.Scan.Table+"@"+o.Scan.Version)
			}
		})
	}
	slices.Sort(list)
	return strings.Join(slices.Compact(list), ", ")
}

func sourcePaths(run *Run) string {
	paths := make([]string, len(run.Sources))
	for i, source := range run.Sources {
		paths[i] = source.Path
	}
	return strings.Join(paths, ", ")
}

func orElse[T any](setting *T, unset string) string {
	if setting == nil {
		return unset
	}
	return fmt.Sprint(*setting)
}

// limitChange gives two limits in bytes if they differ by too little to show in a larger unit.
func limitChange(a, b *int64) SettingChange {
	spell := figure.Bytes
	if a != nil && b != nil && *a != *b && spell(*a) == spell(*b) {
		spell = func(bytes int64) string { return figure.Plural(bytes, "byte") }
	}
	return SettingChange{"memory limit", figure.Of(a, spell), figure.Of(b, spell)}
}
