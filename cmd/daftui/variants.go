package main

// This file turns the arguments of compare into its two variants.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/ui"
)

// sideFlags gives flags of their own to one side of a comparison, with the settings of base and no query yet.
func sideFlags(base *queryFlags) *queryFlags {
	side, command := &queryFlags{}, &cobra.Command{Use: "side"}
	new(cobra.Command).AddCommand(command) // A command without a parent is taken for the explorer.
	side.register(command)
	side.engineFlags.register(command)
	side.engineFlags = base.engineFlags
	return side
}

// querySides gives a side for each -q, -f and --tpch on the command line, in their order.
func querySides(base *queryFlags, args []string) (sides []*queryFlags, err error) {
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(base.command.Flags())
	err = again.ParseAll(args, func(flag *pflag.Flag, value string) error {
		if !slices.Contains(queryFlagNames, flag.Name) {
			return nil
		}
		sides = append(sides, sideFlags(base))
		return sides[len(sides)-1].command.Flags().Set(flag.Name, value)
	})
	switch {
	case len(sides) > 2:
		return nil, usagef("give one query or two, not %d", len(sides))
	case len(sides) == 2 && sides[0].file == "-" && sides[1].file == "-":
		return nil, usagef("only one of the queries can come from stdin")
	}
	return sides, err
}

// addArguments lays the text of --vs over a side's flags, and gives the sources in it.
func (f *queryFlags) addArguments(text string) (sources []string, err error) {
	args, err := shellquote.Split(text)
	if err == nil && len(args) == 0 {
		err = errors.New("give flags, or NAME=PATH")
	}
	if err != nil {
		return nil, usagef("--vs: %w", err)
	}
	base, flags := f.engineFlags, f.command.Flags()
	f.settings.Params, f.settings.Splits, f.settings.TextColumns = nil, nil, slices.Clip(base.settings.TextColumns)
	if err := flags.Parse(args); err != nil {
		return nil, usagef("--vs: %w", err)
	}
	if f.options.Address != base.options.Address && !flags.Changed("spark-ui") {
		f.options.SparkUI = ""
	}
	f.settings.Params = overridden(base.settings.Params, f.settings.Params, parameterName)
	f.settings.Splits = overridden(base.settings.Splits, f.settings.Splits, splitTable)
	if err := errors.Join(refuseIgnored(f.command, args), f.finish(flags.Args())); err != nil {
		return nil, usagef("--vs: %w", err)
	}
	return flags.Args(), nil
}

func parameterName(assignment string) string {
	name, _ := param.Cut(assignment)
	return name
}

// overridden gives the items of a list, with those of another in place of any that have the same subject.
func overridden(items, by []string, subject func(string) string) []string {
	return append(slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		return slices.ContainsFunc(by, func(other string) bool { return subject(other) == subject(item) })
	}), by...)
}

// contest is the two variants of a comparison, with their engines open.
type contest struct {
	baseline, candidate workbench.Variant
}

func (c *contest) close() {
	if other := c.candidate.Engine; other != nil && other != c.baseline.Engine {
		_ = other.Close()
	}
	_ = c.baseline.Engine.Close()
}

// openContest opens the sources and reads the queries. A second side without a query has that of the first.
func (a *app) openContest(
	ctx context.Context, first, second *queryFlags, sources, replacements []string,
) (_ *contest, err error) {
	if err := first.finish(sources); err != nil {
		return nil, err
	}
	if len(sources) == 0 && first.tpch+second.tpch > 0 {
		sources = []string{demoSource()}
	}
	c := &contest{}
	if c.baseline.Engine, err = a.openEngine(ctx, first.options, sources); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	if c.candidate.Engine = c.baseline.Engine; len(replacements) > 0 || second.options != first.options {
		if sources, err = workbench.ReplaceSources(ctx, first.options, sources, replacements); err != nil {
			return nil, fmt.Errorf("--vs: %w", err)
		}
		if c.candidate.Engine, err = a.openEngine(ctx, second.options, sources); err != nil {
			return nil, err
		}
	}
	one, err := first.text(ctx, func() float64 { return scaleOf(ctx, c.baseline.Engine) })
	other := one
	if err == nil && second.given() > 0 {
		other, err = second.text(ctx, func() float64 { return scaleOf(ctx, c.candidate.Engine) })
	}
	if err != nil {
		return nil, err
	}
	used := slices.Concat(c.baseline.Engine.Parameters(one.SQL), c.candidate.Engine.Parameters(other.SQL))
	for _, side := range []*queryFlags{first, second} {
		if err := refuseOtherParams(side.settings.Params, used); err != nil {
			return nil, err
		}
	}
	if c.baseline.Query, err = comparedQuery(one, c.baseline.Engine, first); err != nil {
		return nil, err
	}
	c.candidate.Query, err = comparedQuery(other, c.candidate.Engine, second)
	return c, err
}

func comparedQuery(text ui.Query, e *engine.Engine, flags *queryFlags) (engine.Query, error) {
	sql, explain, _ := workbench.StripExplain(text.SQL)
	if explain {
		return engine.Query{}, usagef("compare runs the query; leave out EXPLAIN")
	}
	settings := workbench.WithOwnParams(workbench.SettingsFor(text, e, flags.settings.Engine), e.Parameters(sql))
	return engine.Query{SQL: sql, Label: text.Label, Settings: settings}, nil
}

// splitTable gives the table of a value of --split.
func splitTable(split string) string {
	parts := strings.Split(strings.ToLower(split), ":")
	return strings.Join(parts[:max(len(parts)-2, 0)], ":")
}
