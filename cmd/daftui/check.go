package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/export"
	"github.com/daftui/daftui/cmd/daftui/internal/gate"
	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const formatJUnit = "junit"

// regression is the error of a check that found a query worse than its baseline.
type regression struct{ error }

type checkFlags struct {
	engineFlags
	queries, baseline, format string
	update                    bool
	tolerance                 float64
}

func (a *app) checkCommand() *cobra.Command {
	flags := checkFlags{format: formatTable, tolerance: 0.1}
	command := &cobra.Command{
		Use:   "check [SOURCE...] --queries DIR --baseline FILE",
		Short: "Fail if a query of a folder does more work than it did",
		Long: `Run each .sql file of a folder, and set what it does beside a baseline: the rows, bytes and
files that it reads, the rows through its joins, its spill and its findings. No time is judged,
so the outcome is the same on any machine. The exit status is 3 if a query got worse.

` + sourcesHelp,
		Example: `  daftui check data/ --queries models/ --baseline baseline.json --update
  daftui check data/ --queries models/ --baseline baseline.json --format junit > check.xml`,
		RunE: func(command *cobra.Command, sources []string) error {
			if err := flags.validate(sources); err != nil {
				return err
			}
			return a.check(command.Context(), &flags, sources)
		},
	}
	command.Flags().StringVar(&flags.queries, "queries", "", "the `DIR` of .sql files, at any depth")
	_ = command.MarkFlagDirname("queries")
	command.Flags().StringVar(&flags.baseline, "baseline", "", "the `FILE` that holds what each query did")
	command.Flags().BoolVar(&flags.update, "update", false, "write the baseline from what the queries do now")
	command.Flags().Var(&checked{kind: "PERCENT", text: "10%", accept: flags.setTolerance}, "tolerance",
		"how much a figure may grow, beyond the growth of its tables")
	choiceFlag(command, &flags.format, "format", "the report as", formatTable, export.JSON, ui.Markdown, formatJUnit)
	flags.register(command)
	command.Flags().Lookup("threads").Usage = "queries that run at once, each on one worker (default the cores)"
	command.Flags().Lookup("memory-limit").Usage = "each query's budget, past which it spills (default " +
		figure.Bytes(gate.DefaultMemoryLimit) + ")"
	alwaysRefuse(command, "join-order", "here, because an order is for one query")
	return command
}

func (f *checkFlags) setTolerance(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if err != nil || !isPercent || !(percent >= 0 && percent <= 1e6) {
		return errors.New("give a percentage, such as 25%")
	}
	f.tolerance = percent / 100
	return nil
}

func (f *checkFlags) validate(sources []string) error {
	switch {
	case f.queries == "":
		return usagef("name the folder of queries with --queries DIR")
	case f.baseline == "":
		return usagef("name the baseline with --baseline FILE; --update writes it")
	case strings.HasPrefix(f.options.Address, "sc://"):
		return usagef("check does not run on Spark, whose figures are not the same in every run")
	}
	return f.finish(sources)
}

func (a *app) check(ctx context.Context, flags *checkFlags, sources []string) error {
	queries, err := readQueries(flags.queries)
	if err != nil {
		return err
	}
	if err := refuseUnusedParams(flags.settings.Params, queries); err != nil {
		return err
	}
	baseline, err := flags.openBaseline(queries)
	if err != nil {
		return err
	}
	e, err := a.openEngine(ctx, flags.options, sources)
	if err != nil {
		return err
	}
	defer e.Close()
	measured, err := workbench.Interruptible(ctx, func() (*gate.Measurement, error) {
		return gate.Measure(ctx, e, queries, flags.settings.Engine, func(done, total int64) {
			a.messages.Progress("running the queries", done, total)
		})
	})
	if err != nil {
		return err
	}
	a.messages.ClearProgress()
	check := measured.Against(baseline, flags.tolerance)

	var outcome error
	switch failed, worse := check.Count(record.OutcomeFailed), check.Count(record.OutcomeWorse); {
	case failed > 0 && flags.update:
		outcome = fmt.Errorf("%s failed, so the baseline was not written", queryCount(failed))
	case failed > 0:
		outcome = fmt.Errorf("%s failed", queryCount(failed))
	case flags.update:
		if outcome = workbench.CheckTarget(e, nil, flags.baseline); outcome == nil {
			outcome = safefile.Write(flags.baseline, measured.Baseline().Write)
		}
	case worse > 0:
		outcome = regression{fmt.Errorf("%s got worse; if that is intended, run with --update", queryCount(worse))}
	}
	// A reader that stops early, as head does, must not turn a regression into a success.
	if err := a.writeCheck(check, flags.format); err != nil && outcome == nil {
		return err
	}
	if added := check.Count(record.OutcomeNew); added > 0 && !flags.update {
		a.warn("the baseline lacks " + queryCount(added) + ", which nothing guards until you run with --update")
	} else if flags.update && outcome == nil {
		fmt.Fprintf(os.Stderr, "wrote %s for %s\n", ui.Safe(flags.baseline), queryCount(len(queries)))
	}
	return outcome
}

func queryCount(n int) string {
	if n == 1 {
		return "1 query"
	}
	return figure.Exact(int64(n)) + " queries"
}

// openBaseline fails before any query runs if the baseline cannot be used, or with --update cannot be written.
func (f *checkFlags) openBaseline(queries []gate.Query) (*gate.Baseline, error) {
	baseline, err := gate.ReadBaseline(f.baseline)
	if f.update {
		if err != nil {
			baseline = new(gate.Baseline)
		}
		if err := gate.CheckReplaceable(f.baseline); err != nil {
			return nil, err
		}
		return baseline, safefile.Probe(f.baseline)
	}
	if err == nil && !slices.ContainsFunc(queries, func(q gate.Query) bool { return baseline.Queries[q.Name] != nil }) {
		err = fmt.Errorf("the baseline %s has none of the queries in %s, so nothing would be checked; "+
			"write it again with --update", f.baseline, f.queries)
	}
	return baseline, err
}

// readQueries takes the .sql files at any depth of a folder, but for hidden ones.
func readQueries(folder string) (queries []gate.Query, err error) {
	if info, err := os.Stat(folder); err != nil {
		return nil, fmt.Errorf("cannot read the queries: %w", err)
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; --queries takes a folder of .sql files", folder)
	}
	err = doublestar.GlobWalk(os.DirFS(folder), "**/*.[sS][qQ][lL]", func(name string, _ fs.DirEntry) error {
		if strings.Contains("/"+name, "/.") {
			return nil
		}
		query := gate.Query{Name: name, File: filepath.Join(folder, filepath.FromSlash(name))}
		content, err := readQueryFile(query.File)
		if query.Err = err; err == nil {
			query.SQL, query.Err = parse.Decode(content, query.File)
		}
		queries = append(queries, query)
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err == nil && len(queries) == 0 {
		err = fmt.Errorf("there is no .sql file in %s", folder)
	}
	slices.SortFunc(queries, func(a, b gate.Query) int { return strings.Compare(a.Name, b.Name) })
	return queries, err
}

func refuseUnusedParams(params []string, queries []gate.Query) error {
	given := map[string]bool{}
	for _, assignment := range params {
		name, _ := param.Cut(assignment)
		uses := func(q gate.Query) bool { return slices.Contains(parse.Parameters(q.SQL), name) }
		switch {
		case given[name]:
			return usagef("--param gives %s two values; give one", name)
		case !slices.ContainsFunc(queries, uses):
			return usagef("--param %s does nothing: no query has that parameter", name)
		}
		given[name] = true
	}
	return nil
}

func (a *app) writeCheck(check *record.Check, format string) error {
	switch format {
	case export.JSON:
		return check.Write(textOut())
	case formatJUnit:
		return gate.JUnit(textOut(), check)
	case ui.Markdown:
		return workbench.Report(os.Stdout, format).Check(check)
	}
	return a.out.Check(check)
}
