package export

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

const awkward = "a\"]-->b|<i>```\n%%x"

func sharedPlan() *record.Run {
	read := func(id int) *record.Operator {
		return &record.Operator{ID: id, Kind: record.OpRead, Detail: "stage 1", Stage: new(1)}
	}
	scan := &record.Operator{
		ID: 1, Kind: record.OpScan, Detail: awkward, Rows: new(int64(12345)), Scan: &record.Scan{
			Tasks: []record.ScanTask{{SQL: "SELECT 1"}},
		},
	}
	return &record.Run{Label: awkward, Mode: record.ModeStatic, Stages: []record.Stage{
		{
			ID: 1, Name: "t", Root: scan, Exchange: &record.Exchange{
				Kind: record.ExchangeHash, Keys: []string{"k"}, PlannedPartitions: new(4),
			},
		},
		{
			ID: 2, Name: "1 ⋈ 1", Inputs: []int{1}, Root: &record.Operator{
				ID: 4, Kind: record.OpJoin, Detail: "k = k", Children: []*record.Operator{read(2), read(3)},
			},
		},
	}}
}

func TestMermaidKeepsTextAsText(t *testing.T) {
	var out bytes.Buffer
	want := `flowchart BT
  subgraph stage1["Stage 1: t"]
    n1["#35;1 Scan<br/>a#34;#93;--#62;b#124;#60;i#62;#96;#96;#96; #37;#37;x<br/>12,345 rows"]
  end
  subgraph stage2["Stage 2: 1 ⋈ 1"]
    n2["#35;4 Join<br/>k = k"]
    n3["#35;2 Read<br/>stage 1"]
    n4["#35;3 Read<br/>stage 1"]
  end
  n1 ==>|"hash k ×4"| n3
  n3 --> n2
  n1 ==>|"hash k ×4"| n4
  n4 --> n2
`
	if err := Mermaid(&out, sharedPlan()); err != nil || out.String() != want {
		t.Errorf("got %v:\n%s", err, &out)
	}
}

func TestDaftJSONSpellsOutAStageOnce(t *testing.T) {
	var out bytes.Buffer
	if err := DaftJSON(&out, sharedPlan()); err != nil {
		t.Fatal(err)
	}
	var plan any
	if err := json.Unmarshal(out.Bytes(), &plan); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]any{
		"HashJoin left ReduceMerge input FanoutByHash num_partitions": 4.0,
		"HashJoin left ReduceMerge input FanoutByHash input TabularScan scan_tasks file_format_config " +
			"Database sql": "SELECT 1",
		"HashJoin right InMemoryScan stage": 1.0,
	} {
		got := plan
		for key := range strings.FieldsSeq(path) {
			if items, isList := got.([]any); isList {
				got = items[0]
			}
			fields, _ := got.(object)
			got = fields[key]
		}
		if got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}
