package ui

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

func TestEveryBindingIsAKeyThatTerminalsSend(t *testing.T) {
	d := explore(t, newPlayback(t), 120, 36)
	for key := range strings.FieldsSeq(tour) {
		for _, a := range d.do(key).actions() {
			for _, name := range a.Keys() {
				if message := keyMessage(name); nameOf(message) != keyName(name) || len(message.Runes) > 1 {
					t.Fatalf("%q is no key", name)
				}
			}
		}
	}
}

func TestOneActionGivesKeyFooterAndHelp(t *testing.T) {
	pressed := 0
	count := just(func() { pressed++ })
	d := explore(t, newPlayback(t), 120, 36)
	d.screens[onStages] = withActions{d.screens[onStages], []action{
		bind("t|T", "tune", "try what would be faster", count),
		bind("t", "shadowed", "", func() tea.Cmd { return tea.Quit }),
		bind("u", "use", "use an experiment", count).when(false),
	}}
	d.do("t T u").expect("t tune", "not shadowed", "not u use").clickOn("t tune", tea.MouseButtonLeft)
	d.do("?").expect("t +try what would be faster", "u +use an experiment")
	if pressed != 3 || d.quit {
		t.Errorf("pressed %d times; quit is %v", pressed, d.quit)
	}
}

type withActions struct {
	screen
	own []action
}

func (s withActions) actions() []action { return s.own }

// TestKeysNeedNoDrawing takes the tour without ever drawing a frame, and must see what a user sees.
func TestKeysNeedNoDrawing(t *testing.T) {
	bench, keys := newPlayback(t), strings.Fields(tour)
	seeing := explore(t, bench, 120, 36)
	for i, key := range keys {
		blind := explore(t, bench, 120, 36)
		blind.blind = true
		if got, want := blind.do(strings.Join(keys[:i+1], " ")).shown(), seeing.do(key).shown(); got != want {
			t.Fatalf("after %v:\n%s\nand with drawing:\n%s", keys[:i+1], got, want)
		}
	}
}

func TestKeysThatArriveTogetherSeeEachOthersEffect(t *testing.T) {
	bench := newPlayback(t)
	want := explore(t, bench, 120, 36).do("2 [ [ G k").shown()
	if got := explore(t, bench, 120, 36).do("2[[Gk").shown(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoScreenReachesTheModelOrAnotherScreen(t *testing.T) {
	d := explore(t, newPlayback(t), 120, 36)
	for _, holder := range append([]any{d.workspace}, anys(d.screens[:])...) {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(holder).Elem()) {
			if name := fmt.Sprint(field.Type); strings.HasSuffix(name, "ui.model") || strings.HasSuffix(name, "creen") {
				t.Errorf("%T holds a %s", holder, name)
			}
		}
	}
}

func anys[T any](values []T) (all []any) {
	for _, value := range values {
		all = append(all, value)
	}
	return all
}

func TestAClickInTheFooterWhileEditingIsTheEditorsKey(t *testing.T) {
	d := drive(t, newPlayback(t), Options{}, 100, 30).do("enter 4711").expect("4711")
	d.clickOn("ctrl+z undo", tea.MouseButtonLeft).expect("editing", "not 4711")
	d.clickOn("? help", tea.MouseButtonLeft).expect("Everywhere")
}

func TestResultsSayWhenNotAllRowsWereKept(t *testing.T) {
	bench := newPlayback(t)
	bench.rowCount = *bench.adaptive.Rows
	explore(t, bench, 100, 30).do("r 6").expect("not only the first")
	bench.rowCount--
	explore(t, bench, 100, 30).do("r 6").expect("only the first of")
}
