package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/sources"
)

// release is set by the linker in a release archive's program.
var release string

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(build.Main.Version, "(devel)")
	}
	return release
}

const sourcesHelp = `A SOURCE is [NAME=]PATH: a Parquet, CSV, TSV or JSON file, a quoted glob or a folder of
them, a SQLite file, or tpch:SF, tpch-skew:SF or tpch-sqlite:SF for TPC-H data made on
first use.`

const runsHelp = `A RUN is a run record (from --record or explain --format json) or a Spark event log.
Of a log the last query is taken, or with LOG#N the Nth; open --list shows them.`

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.exploreCommand()
	root.Version = version()
	root.SetVersionTemplate("daftui {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.PersistentFlags().StringVar(&a.profilePath, "cpuprofile", "", "write a CPU profile to `FILE`")
	root.PersistentFlags().Lookup("cpuprofile").Hidden = true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if !command.DisableFlagParsing { // The shell's requests for completions hold half-typed flags.
			if err := refuseIgnored(command, a.args); err != nil {
				return err
			}
		}
		a.began = true
		return a.startProfile()
	}
	root.AddCommand(
		a.runCommand(), a.explainCommand(), a.compareCommand(), a.tuneCommand(), a.checkCommand(),
		a.benchCommand(), a.openCommand(), a.tablesCommand(), a.tpchCommand(), completionCommand(),
	)
	// The shell offers files, which are sources, beside the commands.
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeOnlyPaths(root)
	return root
}

// completeOnlyPaths keeps the shell from offering files to flags that take none.
func completeOnlyPaths(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if kind, _ := pflag.UnquoteUsage(flag); kind != "" && kind != "FILE" && kind != "DIR" && kind != "PATH" {
			// A flag with choices keeps them.
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.NoFileCompletions)
		}
	})
	for _, child := range command.Commands() {
		completeOnlyPaths(child)
	}
}

func (a *app) startProfile() error {
	if a.profilePath == "" {
		return nil
	}
	if sources.IsData(a.profilePath) {
		return fmt.Errorf("refusing to write %s: it holds data; choose another path", a.profilePath)
	}
	file, err := safefile.Create(a.profilePath)
	if err != nil {
		return err
	}
	a.stopProfile = func() {
		pprof.StopCPUProfile()
		defer file.Discard()
		if err := file.Commit(); err != nil {
			a.warn(err.Error())
		}
	}
	return pprof.StartCPUProfile(file)
}

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print a completion script for a shell",
		Example: `  daftui completion bash > ~/.local/share/bash-completion/completions/daftui
  daftui completion zsh > "${fpath[1]}/_daftui"
  daftui completion fish > ~/.config/fish/completions/daftui.fish`,
		Args:      cobra.MatchAll(expectArgs(1, 1, "name one shell: bash, zsh or fish"), cobra.OnlyValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); args[0] {
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			default:
				return root.GenBashCompletionV2(os.Stdout, true)
			}
		},
	}
}

func expectArgs(least, most int, otherwise string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usagef("%s", otherwise)
		}
		return nil
	}
}
