package joinshape

import (
	"strings"
	"testing"
)

func TestShapesAreSpeltInOneWay(t *testing.T) {
	for text, want := range map[string]string{
		"c (b a)":                  "(a b) c",
		"a, b ⋈ c":                 "(a b) c",
		"(((a) b))":                "a b",
		`"a ""b""".c#2 "x.y" été;`: `("a ""b""".c#2 "x.y") été`,
	} {
		if shapes, err := Parse(text); err != nil || shapes[0].String() != want {
			t.Errorf("%s gave %v, %v", text, shapes, err)
		}
	}
	for _, text := range []string{"", ";", "a ()", "a b#0", `a "b`, "a A", "a b.", strings.Repeat("(", 1<<20)} {
		if shapes, err := Parse(text); err == nil {
			t.Errorf("%.20s gave %v", text, shapes)
		}
	}
}

func TestMovingAName(t *testing.T) {
	shapes, _ := Parse("((a b) c) d")
	for _, move := range []struct {
		name string
		step int
		want string
	}{
		{"d", -1, "((a b) d) c"}, {"c", -1, "((a c) b) d"}, {"a", 1, "((b c) a) d"}, {"b", 1, "((a c) b) d"},
		{"a", -1, ""}, {"b", -1, ""}, {"d", 1, ""},
	} {
		moved := shapes[0].Moved(Name{Table: move.name}, move.step)
		if (moved == nil) != (move.want == "") || moved != nil && moved.String() != move.want {
			t.Errorf("%+v gave %v", move, moved)
		}
	}
}
