package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/daftui/daftui/cmd/daftui/internal/workbench"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// places lists a way to replace each value inside a JSON document, by a value of its own kind or by null.
func places(t *rapid.T, value any, replace func(any)) []func() {
	with := func(choices ...any) []func() {
		return []func(){func() { replace(rapid.SampledFrom(append(choices, nil)).Draw(t, "value")) }}
	}
	var inside []func()
	switch value := value.(type) {
	case float64:
		return with(-1, 0, 1, 2, 3, 1e-300, 1<<31, int64(1)<<62)
	case string:
		return with("", "\x1b[2J\n", "running", "skipped", record.OpRead, record.OpJoin, record.OpScan,
			record.ExchangeShared)
	case []any:
		inside = with([]any{}, slices.Concat(value, value))
		for i := range value {
			inside = append(inside, places(t, value[i], func(other any) { value[i] = other })...)
		}
	case map[string]any:
		inside = with(map[string]any{})
		for _, key := range slices.Sorted(maps.Keys(value)) {
			inside = append(inside, places(t, value[key], func(other any) { value[key] = other })...)
		}
	}
	return inside
}

// A record may come from another program, or have been edited by hand.
func TestAnyRecordThatIsReadCanBeShown(t *testing.T) {
	text, err := os.ReadFile("../../stages/record/testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	whole, err := record.Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		var document any
		if err := json.Unmarshal(text, &document); err != nil {
			t.Fatal(err)
		}
		all := places(t, document, func(any) {})
		for _, seed := range rapid.SliceOfN(rapid.Uint64(), 1, 12).Draw(t, "places") {
			all[seed*0x9e3779b97f4a7c15>>32%uint64(len(all))]() // Mixed, as rapid favours small numbers.
		}
		changed, _ := json.Marshal(document)
		run, err := record.Read(bytes.NewReader(changed))
		if err != nil {
			return
		}
		var out bytes.Buffer
		comparison := record.Compare([]*record.Run{whole}, []*record.Run{run})
		_ = writePlan(&out, run, formatDaftJSON) // It refuses a run without operators.
		err = errors.Join(
			writePlan(&out, run, formatText), writePlan(&out, run, formatMermaid), run.Write(io.Discard),
			ui.NewPrinter(&out).Comparison(comparison), workbench.Report(&out, ui.Markdown).Comparison(comparison),
			writePlan(&out, run, ui.HTML),
			comparison.Write(io.Discard))
		if err != nil || bytes.ContainsRune(out.Bytes(), '\x1b') {
			t.Fatalf("got %v, and\n%q", err, &out)
		}
	})
}
