package record

import "testing"

func TestHandingRowsOnIsNotChargedToASelectItem(t *testing.T) {
	item, table := TextSpan{Offset: 7, Length: 5}, TextSpan{Offset: 18, Length: 1}
	scan := &Operator{Kind: OpScan, Seconds: Known(2.0), Origin: &Origin{Spans: []TextSpan{table}}}
	project := &Operator{
		ID: 1, Kind: OpProject, Seconds: Known(9.0), Origin: &Origin{Spans: []TextSpan{item}},
		Expressions: []Expression{{Span: item, Seconds: 1}}, Children: []*Operator{scan},
	}
	run := &Run{SQL: "SELECT a + 1\nFROM t", Stages: []Stage{{ID: 1, Root: project}}}
	run.ShareOutTime()
	if len(run.Lines) != 2 || run.Lines[0].Seconds != 1 || run.Lines[1].Seconds != 10 {
		t.Errorf("the lines are %+v, want 1 s for the item and 10 s for the table", run.Lines)
	}
	const want = "Handing on this line's rows took 73% of the time."
	if found := run.Findings(); len(found) != 1 || found[0].Problem != want || *found[0].Line != 2 {
		t.Errorf("found %+v, want %q on line 2", found, want)
	}
}
