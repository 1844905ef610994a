package origin

import (
	"reflect"
	"testing"
)

func TestMergeKeepsEveryPlaceOnce(t *testing.T) {
	var table Table
	late := table.Add(Origin{Spans: []Span{{40, 10}}, CTE: "recent", Alias: "r"})
	early := table.Add(Origin{Spans: []Span{{0, 5}, {42, 20}}})
	inside := table.Add(Origin{Spans: []Span{{1, 2}}})

	want := Origin{Spans: []Span{{0, 5}, {40, 22}}, CTE: "recent", Alias: "r"}
	want.Anchor = Span{40, 10}
	if got := table.Get(table.Merge(0, late, early, inside)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := table.Get(early).Spans; !reflect.DeepEqual(got, []Span{{0, 5}, {42, 20}}) {
		t.Errorf("merging changed an entry to %v", got)
	}
	if table.Merge(late, 0, late) != late || table.Merge(0) != 0 {
		t.Error("merging one origin, or none, made a new one")
	}
}

func TestCopyIsANewIDForTheSamePlace(t *testing.T) {
	var table Table
	id := table.Add(Origin{Spans: []Span{{3, 4}}, Alias: "a"})
	copied := table.Copy(id)
	if copied == id || !table.Has(copied) || !reflect.DeepEqual(table.Get(copied), table.Get(id)) {
		t.Errorf("the copy of %d is %d: %v", id, copied, table.Get(copied))
	}
}
