package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/tpch"
)

func (a *app) tpchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tpch",
		Short: "Generate TPC-H data, print its queries, or time them",
		Example: `  daftui tpch gen --scale 1 -o sf1
  daftui tpch query 9
  daftui tpch bench sf1`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("there is no command tpch %s; choose gen, query or bench", args[0])
			}
			return usagef("choose tpch gen, tpch query or tpch bench")
		},
	}
	command.AddCommand(a.genCommand(), queryTextCommand(), a.tpchBenchCommand())
	return command
}

func scaleFlag(command *cobra.Command, scale *float64, usage string) {
	*scale = 1
	command.Flags().Var(&checked{kind: "SF", text: "1", accept: func(text string) (err error) {
		if *scale, err = strconv.ParseFloat(text, 64); err != nil {
			return usagef("give a number, such as 0.1 or 10")
		}
		return tpch.CheckScale(*scale)
	}}, "scale", usage)
}

func (a *app) genCommand() *cobra.Command {
	options := tpch.Options{Format: tpch.FormatParquet}
	command := &cobra.Command{
		Use:   "gen -o PATH",
		Short: "Write the eight TPC-H tables",
		Long:  "Write the eight TPC-H tables as PATH/<table>.parquet, as PATH/<table>.tbl, or as one SQLite file.",
		Example: `  daftui tpch gen --scale 1 -o sf1
  daftui tpch gen --scale 0.1 --format sqlite -o tpch.db
  daftui tpch gen --scale 1000 --part 3/8 -o /shared/sf1000`,
		Args: expectArgs(0, 0, "tpch gen takes only flags; name the output with -o"),
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Path == "" {
				return usagef("say where to write with -o PATH")
			}
			if options.Parts > 1 && options.Format == tpch.FormatSQLite {
				return usagef("--part needs --format parquet or tbl")
			}
			if err := tpch.CheckSkewedScale(options.Scale); options.Skew && err != nil {
				return usagef("%v", err)
			}
			options.Progress = func(done, total int64) { a.messages.Progress("generating "+options.Path, done, total) }
			return tpch.Generate(command.Context(), options)
		},
	}
	command.Flags().SortFlags = false
	scaleFlag(command, &options.Scale, "scale factor; 1 is about 1 GB as text")
	choiceFlag(command, &options.Format, "format", "the tables as", tpch.FormatParquet, tpch.FormatSQLite,
		tpch.FormatTbl)
	command.Flags().BoolVar(&options.Skew, "skew", false, "give a few customers, orders and parts much of the data")
	command.Flags().StringVarP(&options.Path, "output", "o", "", "`PATH` of the folder, or of the SQLite file")
	command.Flags().Var(&checked{kind: "K/N", accept: func(text string) error {
		part, parts, _ := strings.Cut(text, "/")
		options.Part, _ = strconv.Atoi(part)
		options.Parts, _ = strconv.Atoi(parts)
		if options.Part < 1 || options.Part > options.Parts {
			return usagef("give K/N with K from 1 to N, such as 3/8")
		}
		return nil
	}}, "part", "write only share K of N, so that several machines can make one data set")
	countFlag(command, &options.Threads, "threads", "workers (default the cores available)", func() error {
		return engine.Settings{Threads: options.Threads}.Validate()
	})
	return command
}

func queryTextCommand() *cobra.Command {
	var scale float64
	command := &cobra.Command{
		Use:   "query N",
		Short: "Print a TPC-H query, with the validation parameters",
		Example: `  daftui tpch query 5
  daftui tpch query 11 --scale 10 > q11.sql`,
		Args:              expectArgs(1, 1, "give one query number, from 1 to 22"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			n, err := parseQueryNumber(args[0])
			if err != nil {
				return err
			}
			sql, err := tpch.Query(n, scale)
			if err == nil {
				_, err = fmt.Println(strings.TrimRight(sql, "\n"))
			}
			return err
		},
	}
	scaleFlag(command, &scale, "scale factor of the data, on which Q11's text depends")
	return command
}

// parseQueryNumber takes 5, 05 and Q5.
func parseQueryNumber(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "q"))
	if err != nil || n < 1 || n > tpch.QueryCount {
		return 0, usagef("there is no TPC-H query %q; they run from 1 to %d", text, tpch.QueryCount)
	}
	return n, nil
}
