package adaptive

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/testing/catalogtest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/bind"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
	"github.com/daftui/daftui/tpch"
)

var usual = split.Options{Threads: 2, RuntimeFilters: true}

// newPlanner plans on TPC-H at scale 1.
func newPlanner(t testing.TB, sql string, options Options) *Planner {
	t.Helper()
	plan, err := bind.Query(t.Context(), sql, catalogtest.TPCH(1))
	if err != nil {
		t.Fatal(err)
	}
	planner, err := New(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	return planner
}

// optionsOf reads the arguments static, no-filters, join, partitions and memory (in MiB).
func optionsOf(t *testing.T, d *datadriven.TestData) Options {
	options := Options{Options: usual, Adaptive: !d.HasArg("static"), CheckPlans: true}
	options.RuntimeFilters = !d.HasArg("no-filters")
	d.MaybeScanArgs(t, "join", &options.Join)
	d.MaybeScanArgs(t, "partitions", &options.Partitions)
	d.MaybeScanArgs(t, "memory", &options.MemoryLimit)
	options.MemoryLimit <<= 20
	return options
}

// TestSplit shows the stages of a query, as first planned.
func TestSplit(t *testing.T) {
	datadriven.RunTest(t, "testdata/split", func(t *testing.T, d *datadriven.TestData) string {
		return formatStages(newPlanner(t, d.Input, optionsOf(t, d)).Remaining())
	})
}

// TestReplans has a file for each kind of decision, and one for samples. "fires"
// demands one of that kind and "rests" none. Both show all that the run does.
func TestReplans(t *testing.T) {
	for _, kind := range []string{
		record.ReplanJoinOrder, record.ReplanBuildSide, record.ReplanJoinStrategy, record.ReplanCoalesce,
		record.ReplanEmptyInput, record.ReplanStageOrder, "sample",
	} {
		t.Run(kind, func(t *testing.T) {
			seen := map[string]bool{}
			datadriven.RunTest(t, "testdata/replans/"+kind, func(t *testing.T, d *datadriven.TestData) string {
				run := simulate(t, d.Input, optionsOf(t, d))
				if seen[d.Cmd] = true; slices.Contains(run.kinds, kind) != (d.Cmd == "fires") {
					t.Errorf("%s: expected that %s %s, in\n%s", d.Pos, kind, d.Cmd, run.log.String())
				}
				return run.log.String()
			})
			if !seen["fires"] || !seen["rests"] {
				t.Error("a decision needs a case where it fires, and one where it rests")
			}
		})
	}
}

// TestGoodEstimatesChangeNothing runs TPC-H with every stage as expected.
func TestGoodEstimatesChangeNothing(t *testing.T) {
	for n, sql := range tpchQueries(t) {
		options := Options{Options: usual, CheckPlans: true}
		static := simulate(t, sql, options).log.String()
		options.Adaptive = true
		if adaptive := simulate(t, sql, options).log.String(); adaptive != static {
			t.Errorf("Q%d, static:\n%sadaptive:\n%s", n+1, static, adaptive)
		}
	}
}

// TestSearchesAreCheapAmongManyJoins has an uncertain estimate for each of many tables, and a surprise after each
// stage.
func TestSearchesAreCheapAmongManyJoins(t *testing.T) {
	sql := "-- part: rows=3000 keys=3000\nSELECT l_tax FROM lineitem"
	for i := range 16 {
		sql += fmt.Sprintf(" JOIN part p%[1]d ON p%[1]d.p_partkey = l_partkey AND p%[1]d.p_name LIKE '%%%[1]d%%'", i)
	}
	options := Options{Options: usual}
	static := simulate(t, sql, options).planner.optimizer.Effort
	options.Adaptive = true
	if adaptive := simulate(t, sql, options).planner.optimizer.Effort; adaptive > 2*static {
		t.Errorf("searches took an effort of %.0f, and %.0f in static mode", adaptive, static)
	}
}

func TestStagesMustBeReportedInTurn(t *testing.T) {
	planner := newPlanner(t, "SELECT count(*) FROM nation", Options{})
	stage, err := planner.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := planner.Next(t.Context()); err == nil {
		t.Error("a second stage was handed out before the first was reported")
	}
	if err := planner.Report(t.Context(), stage.ID+1, stages.Measurement{}); err == nil {
		t.Error("a stage that is not running was reported")
	}
}

// BenchmarkPlanTPCH is all the planning for the 22 queries. The modes differ by the what-if searches.
func BenchmarkPlanTPCH(b *testing.B) {
	queries := tpchQueries(b)
	for _, mode := range []string{record.ModeStatic, record.ModeAdaptive} {
		b.Run(mode, func(b *testing.B) {
			for b.Loop() {
				for _, sql := range queries {
					simulate(b, sql, Options{Adaptive: mode == record.ModeAdaptive, Options: usual})
				}
			}
		})
	}
}

func tpchQueries(t testing.TB) (queries []string) {
	for n := 1; n <= tpch.QueryCount; n++ {
		sql, err := tpch.Query(n, 1)
		if err != nil {
			t.Fatal(err)
		}
		queries = append(queries, sql)
	}
	return queries
}

// simulation stands in for an engine. Every stage and sample comes out as
// expected, but for the facts in the query's comments:
//
//	-- part: rows=20              for a sample of part, or a stage named so
//	-- part: keys=20              the distinct values of its text key, or else its first
//	-- orders: hot=0.7            the share of one value of that key
//	-- lineitem: fails=1          a sample of it fails
type simulation struct {
	facts   map[string]map[string]float64
	log     strings.Builder
	kinds   []string
	planner *Planner
}

var factLine = regexp.MustCompile(`(?m)^-- (.+): (.+=.+)$`)

func simulate(t testing.TB, sql string, options Options) *simulation {
	t.Helper()
	s := &simulation{facts: map[string]map[string]float64{}}
	for _, line := range factLine.FindAllStringSubmatch(sql, -1) {
		s.facts[line[1]] = map[string]float64{}
		for field := range strings.FieldsSeq(line[2]) {
			name, text, _ := strings.Cut(field, "=")
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				t.Fatal(err)
			}
			s.facts[line[1]][name] = value
		}
	}
	options.Sampler = s.sample
	planner, told := newPlanner(t, sql, options), 0
	s.planner = planner
	for {
		stage, err := planner.Next(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, replan := range planner.Replans()[told:] {
			fmt.Fprintf(&s.log, "  %s: %s\n", replan.Kind, replan.Reason)
			s.kinds, told = append(s.kinds, replan.Kind), told+1
		}
		if stage == nil {
			return s
		}
		fmt.Fprintf(&s.log, "stage %d: %s\n", stage.ID, stages.Describe(stage).Name)
		if err := planner.Report(t.Context(), stage.ID, s.measure(stage)); err != nil {
			t.Fatal(err)
		}
	}
}

func (s *simulation) rows(name string, node stages.Node) float64 {
	if rows, given := s.facts[name]["rows"]; given {
		return rows
	}
	return node.Info().EstimatedRows
}

func (s *simulation) sample(scan *stages.Scan, rows int64, _ []expr.ColumnID) (stages.Sample, error) {
	name := scan.Table.Name()
	fmt.Fprintf(&s.log, "sample of %s\n", name)
	if s.kinds = append(s.kinds, "sample"); s.facts[name]["fails"] > 0 {
		return stages.Sample{}, fmt.Errorf("%s is damaged", name)
	}
	return stages.Sample{RowsRead: rows,
		RowsKept: int64(float64(rows) * s.rows(name, scan) / estimate.TableRows(scan.Table))}, nil
}

func (s *simulation) measure(stage *stages.Stage) stages.Measurement {
	if stage.Exchange == nil {
		return stages.Measurement{}
	}
	facts, rows := s.facts[stages.Describe(stage).Name], s.rows(stages.Describe(stage).Name, stage.Root)
	width := 16 * int64(len(stage.Root.Info().Columns))
	m := stages.Measurement{Rows: int64(rows + 0.5), Bytes: int64(rows) * width}
	for range stage.Exchange.Partitions {
		share := 1 / float64(stage.Exchange.Partitions)
		m.Partitions = append(m.Partitions,
			stages.PartitionSize{Rows: int64(rows * share), Bytes: int64(rows*share) * width})
	}
	if hot := facts["hot"]; hot > 0 || facts["keys"] > 0 {
		key := stages.ColumnMeasurement{
			Distinct: cmp.Or(facts["keys"], (1-hot)*rows), Hot: types.IntValue(0), HotShare: hot,
		}
		id := stage.Exchange.Keys[0]
		for _, column := range stage.Root.Info().Columns {
			if column.Type == types.Text && slices.Contains(stage.Exchange.Keys, column.ID) {
				id, key.Hot = column.ID, types.TextValue("00")
			}
		}
		m.Columns = map[expr.ColumnID]stages.ColumnMeasurement{id: key}
	}
	return m
}
