package main

import (
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/engine"
)

// countTime bounds the time spent on counting rows where no metadata gives the count, since a view may never end.
const countTime = 20 * time.Second

func (a *app) tablesCommand() *cobra.Command {
	var flags engineFlags
	command := &cobra.Command{
		Use:   "tables SOURCE...",
		Short: "List tables with their columns, types and row counts",
		Long: "List the tables of sources, with their columns, types and row counts.\n" +
			"No query is recorded, so there is no --spark-ui.\n\n" + sourcesHelp,
		Example: `  daftui tables app.db
  daftui tables events='logs/2024-*.parquet' tpch:0.1`,
		Args: expectArgs(1, math.MaxInt, "give at least one source"),
		RunE: func(command *cobra.Command, sources []string) error {
			if err := flags.finish(sources); err != nil {
				return err
			}
			e, err := a.openEngine(command.Context(), flags.options, sources)
			if err != nil {
				return err
			}
			defer e.Close()
			return interruptibly(command.Context(), func() error {
				tables, err := workbench.Tables(command.Context(), e, engine.Settings{}, countTime)
				if err != nil {
					return err
				}
				return a.out.Tables(tables)
			})
		},
	}
	flags.registerSite(command)
	alwaysRefuse(command, "spark-ui", "here, because no query is recorded")
	return command
}
