package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// checked is a flag whose value is examined as it is parsed, so that the error names the flag.
type checked struct {
	kind, text string
	accept     func(text string) error
}

func (c *checked) Type() string   { return c.kind }
func (c *checked) String() string { return c.text }

func (c *checked) Set(text string) error {
	c.text = text
	return c.accept(text)
}

// choiceFlag takes one of a few words. What target holds is the default.
func choiceFlag(command *cobra.Command, target *string, name, usage string, choices ...string) {
	command.Flags().Var(&checked{kind: "WORD", text: *target, accept: func(text string) error {
		if *target = strings.ToLower(text); !slices.Contains(choices, *target) {
			return fmt.Errorf("choose %s", setting.OrList(choices))
		}
		return nil
	}}, name, usage+": "+setting.OrList(choices))
	completeWords(command, name, choices)
}

func completeWords(command *cobra.Command, flag string, words []string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// countFlag takes a whole number from 1. It is zero unless it is given, or target holds a default.
func countFlag(command *cobra.Command, target *int, name, usage string, check func() error) {
	value := &checked{kind: "N", accept: func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			return usagef("give a whole number, 1 or more")
		}
		if check != nil {
			return check()
		}
		return nil
	}}
	if *target > 0 {
		value.text = strconv.Itoa(*target)
	}
	command.Flags().Var(value, name, usage)
}

// raceFlags say how long two variants are timed.
func raceFlags(command *cobra.Command, repeat *int, budget *time.Duration, defaultBudget time.Duration) {
	both := func() error {
		if *repeat > 0 && *budget > 0 {
			return errors.New("give only one of --budget and --repeat")
		}
		return nil
	}
	command.Flags().Var(&checked{kind: "TIME", text: defaultBudget.String(), accept: func(text string) (err error) {
		if *budget, err = time.ParseDuration(text); err != nil || *budget <= 0 {
			return errors.New("give a time such as 30s or 2m")
		}
		return both()
	}}, "budget", "how long a comparison goes on while its verdict is open")
	countFlag(command, repeat, "repeat", "time each side exactly N times, after one run to warm up", func() error {
		if *repeat > setting.MaxRepeat {
			return fmt.Errorf("give at most %d", setting.MaxRepeat)
		}
		return both()
	})
}

// engineFlags are those of every command that runs a query.
type engineFlags struct {
	options  engine.Options
	settings setting.All
}

func (f *engineFlags) register(command *cobra.Command) {
	f.registerOnly(command, func(string) bool { return true })
}

// registerOnly adds the flags of the settings that a command heeds.
func (f *engineFlags) registerOnly(command *cobra.Command, heeds func(name string) bool) {
	command.Flags().SortFlags = false
	f.settings = setting.Defaults()
	for _, entry := range setting.Table {
		if entry.Usage == "" || !heeds(entry.Name) {
			continue
		}
		flag := command.Flags().VarPF(entry.Of(&f.settings), entry.Name, "", entry.Usage)
		switch value := flag.Value.(type) {
		case setting.Choice:
			flag.Usage += ": " + setting.OrList(value.Words)
			completeWords(command, entry.Name, value.Words)
		case setting.Switch:
			flag.NoOptDefVal = "true"
		case setting.Folder:
			_ = command.MarkFlagDirname(entry.Name)
		}
	}
	f.registerSite(command)
}

// over lays the flags that were given over the explorer's stored settings.
func (f *engineFlags) over(command *cobra.Command, stored setting.All) (setting.All, error) {
	return setting.WithStored(f.settings, func(entry setting.Entry) string {
		if command.Flags().Changed(entry.Name) {
			return entry.Of(&f.settings).String()
		}
		return entry.Of(&stored).String()
	})
}

// registerSite adds the flags that say where queries run. finish checks their values.
func (f *engineFlags) registerSite(command *cobra.Command) {
	command.Flags().StringVar(&f.options.Address, "engine", record.EngineLocal,
		"`ADDRESS` at which queries run: local, sqlite or sc://HOST:PORT")
	command.Flags().StringVar(&f.options.SparkUI, "spark-ui", "",
		"`URL` of Spark's web UI, for the times and spill of each stage")
}

// finish makes the checks that have to wait until all flags are parsed.
func (f *engineFlags) finish(sources []string) error {
	if _, err := os.Stat("false"); err != nil && slices.Contains(sources, "false") {
		return usagef("a switch takes its value after =, as in --runtime-filters=false")
	}
	if err := f.options.Validate(); err != nil {
		return usagef("--engine: %w", err)
	}
	return refuseSecondSplit(f.settings.Splits)
}
