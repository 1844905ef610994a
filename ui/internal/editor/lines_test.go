package editor

import (
	"slices"
	"strings"
	"testing"
)

func TestAnEditKeepsTheLinesThatItDidNotTouch(t *testing.T) {
	const before = "a ) b ) c )"
	for after, want := range map[string][]int{
		before:          {1, 2, 3, 4, 5, 6},
		"A ) b ) C )":   {0, 2, 3, 4, 0, 6},
		") a ) b ) c )": {0, 1, 2, 3, 4, 5, 6},
		"a ) c )":       {1, 2, 5, 6},
		"c ) a )":       {5, 6, 1, 2},
		"x":             {0},
	} {
		kept := KeptLines(strings.ReplaceAll(before, " ", "\r\n"), strings.ReplaceAll(after, " ", "\n"))
		var got []int
		for line := range want {
			got = append(got, kept.Before[line+1])
			if was := kept.Before[line+1]; was > 0 && kept.After[was] != line+1 {
				t.Errorf("%q: line %d does not lead back", after, line+1)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", after, got, want)
		}
	}
}
