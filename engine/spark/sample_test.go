package spark

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/stages/record"
)

var (
	update = flag.Bool("update", false, "rewrite the expected outlines and, with a server, the sample log")
	shift  = flag.Int("shift", 0, "give each TPC-H query other settings; 0 to 11 cover them all")
)

const sampleLog = "testdata/events.zst"

// testSampleLog runs a query for each kind of re-plan and outcome. Under -update their events become the sample log.
func (s *server) testSampleLog(t *testing.T, b backend.Backend) {
	const skewed = "SELECT count(*), max(a.pad) FROM (SELECT IF(id % 5 > 0, 1, id) AS k, md5(string(id)) AS pad FROM range(0, 40000, 1, 4)) a JOIN range(0, 40000, 1, 2) b ON a.k = b.id"
	static, shuffled := adaptive("SELECT l_comment FROM lineitem WHERE l_tax < (SELECT max(l_tax) + 1 FROM lineitem) ORDER BY l_comment"), adaptive(skewed)
	static.Mode, static.Partitions, shuffled.Join = record.ModeStatic, 1, "shuffle"
	withUI := open(t, addressOf(s.port), s.views, Options{UI: s.uiAddress()})
	for _, c := range []struct {
		query backend.Query
		want  string
	}{
		{adaptive("SELECT p_brand, count(*) FROM part JOIN (SELECT id FROM range(5000000) WHERE id < 99) ON p_partkey = id JOIN range(5000000) r ON r.id % 2000000 = p_size AND r.id < 99 WHERE p_brand <> 'Brand#12' GROUP BY 1 ORDER BY 1"), record.ReplanCoalesce},
		{adaptive("SELECT count(*) FROM (SELECT id FROM range(2000000) WHERE id % 500000 = 1) a JOIN (SELECT id FROM range(2000000) WHERE id % 1000 = 1) b USING (id)"), record.ReplanJoinStrategy},
		{shuffled, record.ReplanSkewSplit},
		{adaptive("SELECT n_name FROM nation JOIN region ON n_regionkey = r_regionkey WHERE r_regionkey * 2 = 77 AND length(r_name) > 40"), record.ReplanEmptyInput},
		{static, "spill"},
		{adaptive("SELECT 'née', sum(10 / r_regionkey) FROM region"), string(record.Failed)},
	} {
		live, logged := s.logged(t, withUI, c.query)
		for _, run := range []*record.Run{live, logged} {
			shown := c.want == string(run.Status) || c.want == "spill" && *run.SpilledBytes > 0 ||
				slices.ContainsFunc(run.Replans, func(r record.Replan) bool { return r.Kind == c.want })
			if !shown {
				t.Errorf("no %s in\n%s", c.want, outline(run))
			}
		}
	}
	if *update {
		s.writeSample(t)
	}
}

// writeSample keeps the events that daftui reads, without paths, host names or properties.
func (s *server) writeSample(t *testing.T) {
	files, err := logFiles(s.events())
	must(t, err)
	var sample bytes.Buffer
	folders := regexp.MustCompile(`(file:)?` + regexp.QuoteMeta(s.folder) + `(/data/)?`)
	_ = withContent(files[0], func(content io.Reader) error {
		return readEvents(content, func(line []byte) error {
			var event map[string]any
			if err := json.Unmarshal(folders.ReplaceAll(line, nil), &event); err != nil {
				return err
			}
			name := event["Event"].(string)
			if !slices.ContainsFunc([]string{"LogStart", "execution.ui", "Job", "Stage", "TaskEnd"}, func(kind string) bool { return strings.Contains(name, kind) }) {
				return nil
			}
			delete(event, "Event")
			prune(event)
			rest, err := json.Marshal(event)
			fmt.Fprintf(&sample, "%s%q,%s\n", eventPrefix, name, rest[1:])
			return err
		})
	})
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	must(t, err)
	must(t, os.WriteFile(sampleLog, encoder.EncodeAll(sample.Bytes(), nil), 0o644))
}

func prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item)
		}
	case map[string]any:
		for _, key := range []string{"Stage Infos", "RDD Info", "Stage Name", "Details", "Host", "Task Executor Metrics", "jobTags", "Stack Trace", "Full Stack Trace", "physicalPlanDescription"} {
			delete(value, key)
		}
		for key, item := range value {
			switch text, _ := item.(string); key {
			case "Properties":
				value[key] = map[string]any{"spark.sql.execution.id": item.(map[string]any)["spark.sql.execution.id"]}
			case "errorMessage", "Failure Reason", "Message":
				value[key] = firstLine(text)
			case "description":
				value[key] = "Spark Connect - "
			case "details":
				_, value[key], _ = strings.Cut(text, "\nplan {")
			case "simpleString":
				value[key], _, _ = strings.Cut(text, ", Location: ")
				if _, rest, isScan := strings.Cut(text, "PartitionFilters"); isScan {
					value[key] = fmt.Sprint(value[key], ", PartitionFilters", rest)
				}
			default:
				prune(item)
			}
		}
	}
}

func show[T any](figure *T) string {
	if figure == nil {
		return "?"
	}
	return fmt.Sprint(*figure)
}

// outline prints what a record says of a run, but for the times.
func outline(run *record.Run) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s, %s, %s rows, %s spilled, %d spans", run.SQL, run.Mode, run.Status, show(run.Rows), show(run.SpilledBytes), len(run.Timeline.Spans))
	if run.Error != nil {
		fmt.Fprintf(&text, "\n%s", run.Error.Message)
	}
	var tree func(operator *record.Operator, depth int)
	tree = func(operator *record.Operator, depth int) {
		fmt.Fprintf(&text, "\n%*s%s (%s)", 2*depth, "", strings.TrimSpace(operator.Kind+" "+operator.Detail), show(operator.Rows))
		for _, child := range operator.Children {
			tree(child, depth+1)
		}
	}
	for _, stage := range run.Stages {
		fmt.Fprintf(&text, "\nstage %d: %s; %s, %s of %s tasks, %s rows", stage.ID, stage.Name, stage.Status, show(stage.TasksDone), show(stage.Tasks), show(stage.Rows))
		if exchange := stage.Exchange; exchange != nil {
			fmt.Fprintf(&text, " to %s %v", exchange.Kind, exchange.Keys)
			for _, partition := range exchange.Partitions {
				fmt.Fprintf(&text, " %d", *partition.Rows)
			}
		}
		if stage.Root != nil {
			tree(stage.Root, 1)
		}
	}
	for _, replan := range run.Replans {
		fmt.Fprintf(&text, "\n%s after %s: %s", replan.Kind, show(replan.AfterStage), replan.Reason)
	}
	return text.String() + "\n"
}
