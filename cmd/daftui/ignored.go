package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// This file refuses flags that would be ignored. A command that drops a flag in silence does other work than the user
// asked for, and then reports success.

// refuseIgnored makes the checks that hold for every command. args is the whole command line.
func refuseIgnored(command *cobra.Command, args []string) error {
	// pflag keeps only a flag's last value, so the line is parsed again to see them all.
	again := pflag.NewFlagSet("", pflag.ContinueOnError)
	again.AddFlagSet(command.Flags())
	seen := map[string]bool{}
	var refusal error
	err := again.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_, repeatable := flag.Value.(setting.List)
		if _, isSlice := flag.Value.(pflag.SliceValue); isSlice {
			repeatable = true
		}
		repeatable = repeatable || command.Name() == "compare" && slices.Contains(queryFlagNames, flag.Name)
		if name, _, _ := strings.Cut(value, "="); flag.Name == "spark-conf" {
			if seen["="+name] {
				refusal = usagef("--spark-conf gives %s two values; give one", name)
			}
			seen["="+name] = true
		}
		switch {
		case seen[flag.Name] && !repeatable:
			refusal = usagef("%s is given more than once, and only the last would count; give it once", spellFlag(flag))
		case value == "" && flag.Name != "query": // Often a shell variable that is not set.
			refusal = usagef("%s has an empty value", spellFlag(flag))
		}
		seen[flag.Name] = true
		return nil
	})
	if err != nil || refusal != nil {
		return cmp.Or(refusal, err)
	}
	return cmp.Or(refuseOnSpark(command), refuseOnSQLite(command))
}

func refuseOnSpark(command *cobra.Command) error {
	valueOf := func(name string) string {
		if flag := command.Flags().Lookup(name); flag != nil {
			return flag.Value.String()
		}
		return ""
	}
	if !strings.HasPrefix(valueOf("engine"), "sc://") {
		return refuseFlags(command, "without --engine sc://HOST:PORT", "spark-conf")
	}
	ofExecutors := []string{"memory-limit", "threads"}
	// The explorer and the table format keep rows in the spill folder, wherever the query runs.
	if command.HasParent() && (command.Name() != "run" || valueOf("format") != formatTable) {
		ofExecutors = append(ofExecutors, "spill-dir")
	}
	return cmp.Or(
		refuseFlags(command, "on Spark, whose executors have their own", ofExecutors...),
		refuseFlags(command, "on Spark, which cannot read SQLite", "split", "as-text"),
		refuseFlags(command, "on Spark, which has its own dialect", "dialect"),
		refuseFlags(command, "on Spark, which orders joins itself", "join-order"),
	)
}

func refuseOnSQLite(command *cobra.Command) error {
	// Where SQLite is set beside the local engine, the flags are for the local engine's side.
	if command.Name() == "compare" || !command.HasParent() {
		return nil
	}
	return refuseUnheededBySQLite(command)
}

func refuseUnheededBySQLite(command *cobra.Command) error {
	flag := command.Flags().Lookup("engine")
	if flag == nil || flag.Value.String() != record.EngineSQLite {
		return nil
	}
	var unheeded []string
	for _, entry := range setting.Table {
		if !entry.HeededBy(record.EngineSQLite) {
			unheeded = append(unheeded, entry.Name)
		}
	}
	return refuseFlags(command, "on SQLite, which plans for itself and runs on one thread", unheeded...)
}

// refuseOtherParams refuses a --param that the query has no use for, and one that is given twice.
// names are those of the query's parameters.
func refuseOtherParams(params, names []string) error {
	given := map[string]bool{}
	for _, assignment := range params {
		name, _ := param.Cut(assignment)
		switch {
		case given[name]:
			return usagef("--param gives %s two values; give one", name)
		case len(names) == 0:
			return usagef("--param %s does nothing: the query has no parameter, such as :%[1]s", name)
		case !slices.Contains(names, name):
			return usagef("--param %s does nothing: the query has no such parameter, only %s",
				name, strings.Join(names, ", "))
		}
		given[name] = true
	}
	return nil
}

// refuseFlags refuses any of the named flags that was given. where completes "--flag does nothing".
func refuseFlags(command *cobra.Command, where string, names ...string) error {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return usagef("%s does nothing %s", spellFlag(command.Flags().Lookup(name)), where)
		}
	}
	return nil
}

// refuseOtherFlags refuses any of the command's own flags that was given and is not named.
func refuseOtherFlags(command *cobra.Command, where string, names ...string) error {
	var others []string
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(names, flag.Name) {
			others = append(others, flag.Name)
		}
	})
	return refuseFlags(command, where, others...)
}

// alwaysRefuse leaves a flag that the command shares with others out of its help, and refuses it with the reason.
func alwaysRefuse(command *cobra.Command, name, where string) {
	command.Flags().Lookup(name).Hidden = true
	command.PreRunE = func(*cobra.Command, []string) error { return refuseFlags(command, where, name) }
}

// refuseSecondSplit refuses two values of --split for one table, which is read in the ranges of a single column.
func refuseSecondSplit(splits []string) error {
	seen := map[string]bool{}
	for _, split := range splits {
		table := splitTable(split)
		if seen[table] {
			return usagef("--split names the table %s twice; give one split for each table", table)
		}
		seen[table] = true
	}
	return nil
}

func spellFlag(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return "-" + flag.Shorthand + " (--" + flag.Name + ")"
	}
	return "--" + flag.Name
}
