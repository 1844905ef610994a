package stages

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/origin"
	"github.com/daftui/daftui/stages/record"
)

func TestAnOperatorNeedsAnOriginAndShowsIt(t *testing.T) {
	stage := &Stage{ID: 1, Root: &Values{}}
	if err := Check(nil, []*Stage{stage}); err == nil || !strings.Contains(err.Error(), "no origin") {
		t.Errorf("got %v", err)
	}
	stage.Root.Info().Origin = origin.Origin{CTE: "recent", Spans: []origin.Span{{Offset: 3, Length: 4}}}
	want := &record.Origin{CTE: "recent", Spans: []record.TextSpan{{Offset: 3, Length: 4}}}
	if got := Describe(stage).Root.Origin; Check(nil, []*Stage{stage}) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestColumnsAreCutOnlyInAVeryLargeStage(t *testing.T) {
	const width = 2000
	var root Node = &Values{Operator: Operator{Columns: make([]expr.Column, width)}}
	if whole := Describe(&Stage{Root: root}).Root; len(whole.Columns) != width || whole.ColumnCount != 0 {
		t.Errorf("a wide table lists %d columns", len(whole.Columns))
	}
	for range 3 {
		root = &Limit{Operator: *root.Info(), Input: root}
	}
	if cut := Describe(&Stage{Root: root}).Root; len(cut.Columns) != fewColumnNames || cut.ColumnCount != width {
		t.Errorf("a large stage lists %d of %d columns", len(cut.Columns), cut.ColumnCount)
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	for bytes := range 8 {
		if got := Clip("a ⋈ b ⋈ c", bytes); !utf8.ValidString(got) || !strings.HasSuffix(got, "…") {
			t.Errorf("at %d: %q", bytes, got)
		}
	}
}

func TestManySpansAreKeptAsFewThatCoverThem(t *testing.T) {
	var many origin.Origin
	for i := range 1000 {
		many.Spans = append(many.Spans, origin.Span{Offset: 10 * i, Length: 5})
	}
	spans := describeOrigin(many).Spans
	if last := spans[len(spans)-1]; len(spans) != maxSpans || spans[0].Length != 5 || last.Offset+last.Length != 9995 {
		t.Errorf("%d spans, from %v to %v", len(spans), spans[0], last)
	}
}
