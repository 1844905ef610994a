package record

import "testing"

func TestHandingRowsOnIsNotChargedToASelectItem(t *testing.T) {
	item, table := TextSpan{Offset: 7, Length: 5}, TextSpan{Offset: 18, Length: 1}
	scan := &Operator{Kind: OpScan, Seconds: Known(2.0), Origin: &Origin{Spans: []TextSpan{table}}}
	project := &Operator{
		Kind: OpProject, Seconds: Known(9.0), Origin: &Origin{Spans: []TextSpan{item}},
		Expressions: []Expression{{Span: item, Seconds: 1}}, Children: []*Operator{scan},
	}
	run := &Run{SQL: "SELECT a + 1\nFROM t", Stages: []Stage{{ID: 1, Root: project}}}
	run.ShareOutTime()
	if len(run.Lines) != 2 || run.Lines[0].Seconds != 1 || run.Lines[1].Seconds != 10 {
		t.Errorf("the lines are %+v, want 1 s for the item and 10 s for the table", run.Lines)
	}
}
