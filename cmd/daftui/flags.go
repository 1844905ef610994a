package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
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
			return fmt.Errorf("choose %s", orList(choices))
		}
		return nil
	}}, name, usage+": "+orList(choices))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func orList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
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

func repeatFlag(command *cobra.Command, repeat *int) {
	countFlag(command, repeat, "repeat", "timed runs in each mode, after one to warm up", func() error {
		if *repeat > workbench.MaxRepeat {
			return fmt.Errorf("give at most %d", workbench.MaxRepeat)
		}
		return nil
	})
}

// engineFlags are those of every command that runs a query.
type engineFlags struct {
	options        engine.Options
	settings       engine.Settings
	memoryLimit    string
	runtimeFilters bool
}

func (f *engineFlags) register(command *cobra.Command) {
	flags, settings := command.Flags(), &f.settings
	flags.SortFlags = false
	settings.Mode, settings.Join = record.ModeAdaptive, "auto"
	choiceFlag(command, &settings.Mode, "mode", "re-plan between stages, or plan once", record.ModeAdaptive, record.ModeStatic)
	flags.Var(&checked{kind: "SIZE", accept: func(text string) (err error) {
		f.memoryLimit = text
		settings.MemoryLimit, err = workbench.ParseSize(text)
		return err
	}}, "memory-limit", "budget past which the query spills, such as 512MiB (default half of the memory)")
	flags.StringVar(&settings.SpillDir, "spill-dir", "", "`DIR` for spill files (default under the user's cache folder)")
	_ = command.MarkFlagDirname("spill-dir")
	validate := func() error { return settings.Validate() }
	countFlag(command, &settings.Threads, "threads", "workers (default the cores available)", validate)
	choiceFlag(command, &settings.Join, "join", "join strategy", "auto", "shuffle", "broadcast")
	countFlag(command, &settings.Partitions, "partitions", "partitions of a hash exchange (default chosen by the planner)", validate)
	flags.BoolVar(&f.runtimeFilters, "runtime-filters", true, "push join keys into scans; turn off with --runtime-filters=false")
	appendTo := func(list *[]string) func(string) error {
		return func(text string) error {
			*list = append(*list, text)
			return validate()
		}
	}
	flags.Var(&checked{kind: "TABLE:COLUMN:N", accept: appendTo(&settings.Splits)}, "split", "read a SQLite table in N ranges of a column; may be repeated")
	flags.Var(&checked{kind: "TABLE:COLUMN", accept: appendTo(&settings.TextColumns)}, "as-text", "read a SQLite column as text; may be repeated")
	f.registerSite(command)
}

// registerSite does not use checked, whose errors would repeat an address with its token.
func (f *engineFlags) registerSite(command *cobra.Command) {
	command.Flags().StringVar(&f.options.Address, "engine", record.EngineLocal, "`ADDRESS` at which queries run: local or sc://HOST:PORT")
	command.Flags().StringVar(&f.options.SparkUI, "spark-ui", "", "`URL` of Spark's web UI, for the times and spill of each stage")
}

// finish completes the settings once all flags are parsed.
func (f *engineFlags) finish(sources []string) error {
	f.settings.NoRuntimeFilters = !f.runtimeFilters
	if _, err := os.Stat("false"); err != nil && slices.Contains(sources, "false") {
		return usagef("a switch takes its value after =, as in --runtime-filters=false")
	}
	if err := f.options.Validate(); err != nil {
		return usagef("--engine: %w", err)
	}
	return nil
}

// idle warns of flags that a Spark cluster does not heed.
func (f *engineFlags) idle() []string {
	if s := f.settings; !strings.HasPrefix(f.options.Address, "sc://") || s.MemoryLimit == 0 && s.Threads == 0 {
		return nil
	}
	return []string{"--memory-limit and --threads do nothing on Spark, whose executors have their own"}
}
