package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
)

// The file is what version 1 wrote, and is never written again.
const version1 = "testdata/version1.json"

func sample(t testing.TB) (*Run, []byte) {
	t.Helper()
	text, err := os.ReadFile(version1)
	if err != nil {
		t.Fatal(err)
	}
	run, err := Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return run, text
}

func written(t testing.TB, run *Run) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := run.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// lost names the first value in was that now lacks or has changed.
func lost(path string, was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for key, value := range was {
			if _, kept := fields[key]; !kept {
				return path + "." + key
			}
			if where := lost(path+"."+key, value, fields[key]); where != "" {
				return where
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(was) {
			return path
		}
		for i, value := range was {
			if where := lost(fmt.Sprintf("%s[%d]", path, i), value, items[i]); where != "" {
				return where
			}
		}
	default:
		if was != now {
			return path
		}
	}
	return ""
}

func TestEveryFieldOfVersion1Survives(t *testing.T) {
	run, text := sample(t)
	var was, now any
	if err := errors.Join(json.Unmarshal(text, &was), json.Unmarshal(written(t, run), &now)); err != nil {
		t.Fatal(err)
	}
	if where := lost("run", was, now); where != "" {
		t.Errorf("%s was lost or changed", where)
	}
	if run.Status != Done || len(run.Stages) < 3 || run.Digest == nil {
		t.Errorf("the sample read as %s with %d stages", run.Status, len(run.Stages))
	}
}

func TestReadRefusals(t *testing.T) {
	_, whole := sample(t)
	for text, want := range map[string]string{
		``:                         "not a daftui run record",
		`PAR1`:                     "not a daftui run record",
		`[1]`:                      "not a daftui run record",
		`{"format": "other"}`:      `its format is "other"`,
		`{"format": "daftui.run"}`: "no version",
		`{"format": "daftui.run", "version": 2, "stages": "changed"}`: "version 2, and this " +
			"daftui reads up to version 1; upgrade",
		`{"format": "daftui.run", "version": 1, "rows": "many"}`:                       "damaged",
		`{"format": "daftui.run", "version": 1, "stages": [{"id": 1}, {"id": 1}]}`:     "stage 1 twice",
		`{"format": "daftui.run", "version": 1, "stages": [{"id": 1, "inputs": [1]}]}`: "not listed before",
		string(whole[:len(whole)/2]):                                                   "cut short",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestReadIgnoresWhatItDoesNotKnow(t *testing.T) {
	run, err := Read(strings.NewReader("\ufeff" +
		`{"format": "daftui.run", "version": 1, "later": {"a": 1}, "status": "paused",
		"stages": [{"id": 1, "root": {"kind": "Teleport", "children": [null, {"kind": "Scan"}]}}],
		"replans": [{"kind": "new"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if root := run.Stages[0].Root; run.Status != "paused" || root.Kind != "Teleport" || len(root.Children) != 1 ||
		run.Rows != nil {
		t.Errorf("got %+v", run)
	}
}

func TestOnlyFiguresAreNull(t *testing.T) {
	run := &Run{Stages: []Stage{{ID: 1, Exchange: &Exchange{}, Root: &Operator{Scan: &Scan{}}}}}
	text := string(written(t, run))
	for _, want := range []string{`"replans": []`, `"inputs": []`, `"partitions": []`, `"tasks": []`, `"warnings": []`,
		`"rows": null`, `"version": 1`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	if run.Replans != nil {
		t.Error("Write changed the run")
	}
}

func TestCloneSharesNothing(t *testing.T) {
	run, _ := sample(t)
	run.Settings.Extra = map[string]string{"a": "b"}
	before, clone := written(t, run), run.Clone()
	if !reflect.DeepEqual(run, clone) {
		t.Fatal("the clone differs")
	}
	*clone.Rows, clone.Settings.Extra["a"], clone.Columns[0].Name = -1, "c", "changed"
	*clone.StartedAt = clone.StartedAt.AddDate(1, 0, 0)
	for _, stage := range clone.Stages {
		stage.Root.Walk(func(o *Operator) {
			if o.Kind = "changed"; o.Rows != nil {
				*o.Rows = -1
			}
		})
	}
	if !bytes.Equal(before, written(t, run)) {
		t.Error("changing the clone changed the original")
	}
}

// Whatever Read accepts can be written, read again, compared and examined.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"format":"daftui.run","version":1,"status":"done","seconds":1e308,"stages":[{"id":1,` +
		`"root":{"kind":"Read","stage":1,"children":[null]}}],"replans":[{"after_stage":7}]}`))
	f.Add([]byte(`{"format":"daftui.run","version":1,"status":"done","seconds":1,"rows":3,"spilled_bytes":9,` +
		`"digest":{"floats":[{"sum":1}]},"stages":[` +
		`{"id":1,"rows":5,"estimated_rows":900,"exchange":{"kind":"hash","partitions":[{"rows":5},{}]},` +
		`"root":{"kind":"Scan","seconds":1,"scan":{"files":900,"unpushed":["a"]}}},` +
		`{"id":2,"inputs":[1],"root":{"kind":"Join","rows":9,"children":[{"kind":"Read","stage":1},{"kind":"Read",` +
		`"stage":2}]}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		run, err := Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		first := written(t, run)
		again, err := Read(bytes.NewReader(first))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(first, written(t, again)) {
			t.Error("a second round trip changed the bytes")
		}
		run.Findings()
		if err := Compare([]*Run{run}, []*Run{again}).Write(io.Discard); err != nil {
			t.Error(err)
		}
	})
}

func TestAVeryDeepPlanIsCutSoThatItsRecordOpens(t *testing.T) {
	root := &Operator{Kind: OpScan}
	for range 6000 {
		root = &Operator{Kind: OpProject, Children: []*Operator{root}}
	}
	run := &Run{Plans: Plans{Bound: root}, Stages: []Stage{{ID: 1, Root: root}}}
	read, err := Read(bytes.NewReader(written(t, run)))
	if err != nil {
		t.Fatal(err)
	}
	var kept []*Operator
	read.Stages[0].Root.Walk(func(o *Operator) { kept = append(kept, o) })
	if last := kept[len(kept)-1]; len(kept) != maxDepth || len(last.Properties) != 1 {
		t.Errorf("%d operators are kept, and the last says %v", len(kept), last.Properties)
	}
}
