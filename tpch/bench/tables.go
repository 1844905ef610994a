package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

// tables gives the Markdown of each marked part of the page.
var tables = map[string]func(context.Context, *bench) (string, error){
	"tpch": func(ctx context.Context, b *bench) (string, error) {
		return tpchTable(ctx, b, b.scale, "snappy", "zstd")
	},
	"large":      func(ctx context.Context, b *bench) (string, error) { return tpchTable(ctx, b, 10*b.scale, "snappy") },
	"skew":       skewTable,
	"settings":   settingsTable,
	"other":      otherTable,
	"misleading": misleadingTable,
	"sqlite":     sqliteTable,
}

const sqliteShare = 0.25

var codecNames = map[string]string{"snappy": "Snappy", "zstd": "Zstandard"}

func (b *bench) tpch(ctx context.Context, codec string, scale float64, flags ...string) (*record.Suite, error) {
	data, err := b.parquet(ctx, codec, scale)
	if err != nil {
		return nil, err
	}
	return b.suite(ctx, slices.Concat([]string{"tpch", "bench", data}, flags)...)
}

func (b *bench) besideDuckDB(ctx context.Context, folder string) (*record.Suite, error) {
	data, err := b.parquet(ctx, "snappy", b.scale)
	if err != nil {
		return nil, err
	}
	return b.suite(ctx, "bench", data, "--queries", "tpch/bench/"+folder, "--peer", "duckdb")
}

func tpchTable(ctx context.Context, b *bench, scale float64, codecs ...string) (string, error) {
	var suite *record.Suite
	var rows [][]string
	for _, codec := range codecs {
		var err error
		if suite, err = b.tpch(ctx, codec, scale, "--peer", "duckdb"); err != nil {
			return "", err
		}
		set := suite.Sets[0]
		own := [][]string{{"", codecNames[codec], "DuckDB", "ratio"}}
		for _, query := range set.Queries {
			own = append(own, append([]string{query.Label}, besidePeer(query)...))
		}
		own = append(own, append([]string{"**total**"}, beside(set.Total.AdaptiveSeconds, set.Total.PeerSeconds)...))
		if rows == nil {
			rows = own
			continue
		}
		for i := range rows {
			rows[i] = append(rows[i], own[i][1:]...)
		}
	}
	return markdown(rows, suite, scale), nil
}

// skewTable runs Q21 without DuckDB, which does not finish it on these tables.
func skewTable(ctx context.Context, b *bench) (string, error) {
	data, err := b.parquet(ctx, "snappy", b.scale, "--skew")
	if err != nil {
		return "", err
	}
	most, err := b.suite(ctx, "tpch", "bench", data, "--queries", "1-20,22", "--peer", "duckdb")
	if err != nil {
		return "", err
	}
	alone, err := b.suite(ctx, "tpch", "bench", data, "--queries", "21", "--processes")
	if err != nil {
		return "", err
	}
	total, q21 := most.Sets[0].Total, alone.Sets[0].Total
	return markdown([][]string{
		{"", "static", "adaptive", "DuckDB", "ratio"},
		append([]string{"all but Q21", milliseconds(total.StaticSeconds)}, beside(total.AdaptiveSeconds, total.PeerSeconds)...),
		{"Q21", milliseconds(q21.StaticSeconds), milliseconds(q21.AdaptiveSeconds), "", ""},
	}, most, b.scale), nil
}

func settingsTable(ctx context.Context, b *bench) (string, error) {
	plain, err := b.tpch(ctx, "snappy", b.scale, "--peer", "duckdb")
	if err != nil {
		return "", err
	}
	defaults := plain.Sets[0].Total
	rows := [][]string{{"Setting", "total", "beside the defaults", "queries that spill"}}
	add := func(setting string, seconds *float64, spilling int) {
		rows = append(rows, []string{
			setting, milliseconds(seconds), fmt.Sprintf("%.2f", *seconds / *defaults.AdaptiveSeconds), fmt.Sprint(spilling),
		})
	}
	spills := func(suite *record.Suite, side func(*record.Comparison) record.Side) (queries int) {
		for _, query := range suite.Sets[0].Queries {
			queries += int(min(figure.Value(side(query.Comparison).Run.SpilledBytes), 1))
		}
		return queries
	}
	add("`--mode static`", defaults.StaticSeconds,
		spills(plain, func(c *record.Comparison) record.Side { return c.Baseline }))
	for _, flags := range [][]string{{"--memory-limit", "32MiB"}, {"--threads", "1"}} {
		suite, err := b.tpch(ctx, "snappy", b.scale, append(flags, "--processes")...)
		if err != nil {
			return "", err
		}
		add("`"+strings.Join(flags, " ")+"`", suite.Sets[0].Total.AdaptiveSeconds,
			spills(suite, func(c *record.Comparison) record.Side { return c.Candidate }))
	}
	return markdown(rows, plain, b.scale), nil
}

func otherTable(ctx context.Context, b *bench) (string, error) {
	suite, err := b.besideDuckDB(ctx, "other")
	if err != nil {
		return "", err
	}
	return markdown(byRatio(suite, "DuckDB"), suite, b.scale), nil
}

func sqliteTable(ctx context.Context, b *bench) (string, error) {
	data, err := b.generated(ctx, "sqlite", sqliteShare*b.scale)
	if err != nil {
		return "", err
	}
	suite, err := b.suite(ctx, "bench", data, "--queries", "tpch/bench/sqlite", "--peer", "sqlite")
	if err != nil {
		return "", err
	}
	return markdown(byRatio(suite, "SQLite"), suite, sqliteShare*b.scale), nil
}

func misleadingTable(ctx context.Context, b *bench) (string, error) {
	suite, err := b.besideDuckDB(ctx, "misleading")
	if err != nil {
		return "", err
	}
	queries, logs := suite.Sets[0].Queries, 0.0
	rows := [][]string{{"What the planner cannot know", "static", "adaptive", "DuckDB", "speedup", "re-plans"}}
	for _, query := range queries {
		c := query.Comparison
		logs += math.Log(*c.Speedup)
		rows = append(rows, []string{
			link(suite, query), milliseconds(c.Baseline.Timing.Median), milliseconds(c.Candidate.Timing.Median),
			milliseconds(query.Peer.Timing.Median), fmt.Sprintf("%.1f", *c.Speedup), fmt.Sprint(len(c.Candidate.Run.Replans)),
		})
	}
	mean := fmt.Sprintf("%.1f", math.Exp(logs/float64(len(queries))))
	return markdown(append(rows, []string{"**geometric mean**", "", "", "", mean, ""}), suite, b.scale), nil
}

// byRatio lists a suite's queries from the one on which daftui leads most.
func byRatio(suite *record.Suite, peer string) [][]string {
	ratio := func(q record.SuiteQuery) float64 {
		return *q.Comparison.Candidate.Timing.Median / *q.Peer.Timing.Median
	}
	rows := [][]string{{"Query", "daftui", peer, "ratio"}}
	for _, query := range slices.SortedFunc(slices.Values(suite.Sets[0].Queries), func(a, b record.SuiteQuery) int {
		return cmp.Compare(ratio(a), ratio(b))
	}) {
		rows = append(rows, append([]string{link(suite, query)}, besidePeer(query)...))
	}
	return rows
}

func link(suite *record.Suite, query record.SuiteQuery) string {
	return fmt.Sprintf("[%s](../%s/%s.sql)", query.Title, suite.Folder, query.Label)
}

func besidePeer(query record.SuiteQuery) []string {
	return beside(query.Comparison.Candidate.Timing.Median, query.Peer.Timing.Median)
}

// beside gives two times and their ratio, which is bold where daftui loses.
func beside(ours, theirs *float64) []string {
	ratio := fmt.Sprintf("%.2f", *ours / *theirs)
	if *ours > *theirs {
		ratio = "**" + ratio + "**"
	}
	return []string{milliseconds(ours), milliseconds(theirs), ratio}
}

func milliseconds(seconds *float64) string { return figure.Exact(int64(math.Round(*seconds * 1000))) }

// markdown gives a table whose first row is its heading, and a line that says how it was measured.
func markdown(rows [][]string, suite *record.Suite, scale float64) string {
	var text strings.Builder
	for i, row := range rows {
		if fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | ")); i == 0 {
			fmt.Fprintf(&text, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	m := suite.Machine
	fmt.Fprintf(&text, "\nSF%v, in ms, the median of %s. %s; %s, %s, %s, %s/%s.\n", scale,
		figure.Plural(suite.Repeat, "run"), suite.Peer, figure.Plural(m.Cores, "core"), m.CPU,
		figure.Of(m.MemoryBytes, figure.Bytes), m.OS, m.Arch)
	return text.String()
}
