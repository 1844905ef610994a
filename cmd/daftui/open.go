package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine/spark"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

func (a *app) openCommand() *cobra.Command {
	var list bool
	format := formatText
	command := &cobra.Command{
		Use:   "open RUN [RUN]",
		Short: "Explore saved runs, without their data",
		Long: `Open a saved run in the explorer, or two to compare them. No data is needed. Into a pipe,
the same report is printed as by explain --analyze or compare.

` + runsHelp,
		Example: `  daftui open q9.json
  daftui open static.json adaptive.json
  daftui open q9.json --format html > q9.html
  daftui open --list spark-events/eventlog_v2_app-1
  daftui open 'spark-events/eventlog_v2_app-1#3'`,
		Args: expectArgs(1, 2, "give one saved run, or two"),
		RunE: func(command *cobra.Command, args []string) error {
			if list && len(args) > 1 {
				return usagef("--list takes one event log")
			}
			if _, _, numbered := splitPick(args[0]); list && numbered {
				return usagef("--list prints every query of the log; leave out the #N")
			}
			prints := command.Flags().Changed("format")
			if list && prints {
				return usagef("--format does nothing with --list")
			}
			var runs, all []*record.Run
			inExplorer := !list && !prints && isTerminal(os.Stdout)
			err := interruptibly(command.Context(), func() (err error) {
				switch runs, all, err = loadRuns(args); {
				case err != nil || inExplorer:
					return err
				case list:
					return a.listRuns(all)
				}
				return a.printRuns(runs, format)
			})
			if err != nil || !inExplorer {
				return err
			}
			config := workbench.Config{Opened: all}
			for _, arg := range args {
				path, _, _ := splitPick(arg)
				config.Inputs = append(config.Inputs, path)
			}
			return a.explore(command, &engineFlags{}, ui.Options{Runs: runs}, config)
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list the queries of a Spark event log")
	choiceFlag(command, &format, "format", "print a report, and open no explorer", formatText, ui.HTML, ui.Markdown)
	return command
}

// printRuns prints the report of one saved run, or the comparison of two.
func (a *app) printRuns(runs []*record.Run, format string) error {
	if len(runs) == 2 {
		return a.writeComparison(record.Compare(runs[:1], runs[1:]), format)
	}
	run := runs[0]
	err := writePlan(os.Stdout, run, format)
	if err != nil || format != formatText || run.Status != record.Failed || run.Error == nil {
		return err
	}
	fmt.Println()
	return a.out.Error(run.SQL, run.Error)
}

// loadRuns gives the run that each argument picks, and all the runs that their files hold.
func loadRuns(args []string) (picked, all []*record.Run, err error) {
	read := map[string][]*record.Run{}
	for _, arg := range args {
		path, number, numbered := splitPick(arg)
		if read[path] == nil {
			if read[path], err = readRuns(path); err != nil {
				return nil, nil, err
			}
			all = append(all, read[path]...)
		}
		runs := read[path]
		if !numbered {
			number = len(runs)
		}
		if number < 1 || number > len(runs) {
			return nil, nil, fmt.Errorf("%s has no query %d: it holds %d; `daftui open --list` shows them", path,
				number, len(runs))
		}
		picked = append(picked, runs[number-1])
	}
	return picked, all, nil
}

// splitPick splits PATH#N. An existing path is never split.
func splitPick(arg string) (path string, number int, numbered bool) {
	cut := strings.LastIndexByte(arg, '#')
	number, err := strconv.Atoi(arg[cut+1:])
	if _, missing := os.Stat(arg); cut < 0 || err != nil || missing == nil {
		return arg, 0, false
	}
	return arg[:cut], number, true
}

func readRuns(path string) ([]*record.Run, error) {
	// Looking into a pipe would use up its start.
	info, err := os.Stat(path)
	if err == nil && (info.IsDir() || info.Mode().IsRegular()) && spark.IsEventLog(path) {
		runs, err := spark.ReadEventLog(path)
		if err == nil && len(runs) == 0 {
			err = fmt.Errorf("the Spark event log %s holds no SQL query", path)
		}
		return runs, err
	}
	const advice = "a saved run is a Spark event log, or the file that `daftui run --record FILE` writes; " +
		"to query data, add -q SQL"
	if err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder without an event log; %s", path, advice)
	}
	run, err := workbench.ReadRecord(path)
	if errors.Is(err, record.ErrNotRecord) {
		err = fmt.Errorf("%w; %s", err, advice)
	}
	return []*record.Run{run}, err
}

func (a *app) listRuns(runs []*record.Run) error {
	const maxSQLRunes = 80
	columns := []record.Column{
		{Name: "#", Type: "INTEGER"}, {Name: "label", Type: "TEXT"}, {Name: "status", Type: "TEXT"},
		{Name: "seconds", Type: "DOUBLE"}, {Name: "stages", Type: "INTEGER"}, {Name: "query", Type: "TEXT"},
	}
	rows := make([][]ui.Cell, len(runs))
	for i, run := range runs {
		seconds := ui.Cell{Null: true}
		if run.Seconds != nil {
			seconds = ui.Cell{Text: fmt.Sprintf("%.3f", *run.Seconds)}
		}
		rows[i] = []ui.Cell{
			{Text: strconv.Itoa(i + 1)}, {Text: run.Label}, {Text: string(run.Status)}, seconds,
			{Text: strconv.Itoa(len(run.Stages))},
			{Text: fmt.Sprintf("%.*s", maxSQLRunes, strings.Join(strings.Fields(run.SQL), " "))},
		}
	}
	return a.out.Result(columns, ui.RowsOf(rows), int64(len(rows)))
}
