package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
)

// action is a key binding with what it does. Key presses, the footer and the help all go by the same list of
// actions. Where two enabled actions have the same key, the first one counts.
type action struct {
	key.Binding
	// hint is the wording in the footer. An action without one is not shown there.
	hint string
	// do is told which of the binding's keys was pressed.
	do func(index int) tea.Cmd
}

// Keys are written with spaces between them. Those after a bar work too, but are not shown.
const (
	leftKey   = "left|h"
	leftRight = "left right|h l"
	upDown    = "up down|k j"
	pageKeys  = "pgup pgdown|ctrl+u ctrl+d ctrl+b ctrl+f"
	endKeys   = "g G|home end"
)

var arrows = strings.NewReplacer(
	"left right", "←→", "up down", "↑↓", "pgup pgdown", "pgup pgdn", "left", "←", "right", "→",
)

func newAction(keys, hint, help string, do func(index int) tea.Cmd) action {
	shown, hidden, _ := strings.Cut(keys, "|")
	all := strings.Fields(shown + " " + hidden)
	return action{key.NewBinding(key.WithKeys(all...), key.WithHelp(arrows.Replace(shown), help)), hint, do}
}

// bind makes an action with its wording in the footer and in the help. Either may be empty.
func bind(keys, hint, help string, do func() tea.Cmd) action {
	return newAction(keys, hint, help, func(int) tea.Cmd { return do() })
}

// bindPair makes an action whose keys come in pairs. The step is -1 for the first of a pair, and 1 for the second.
func bindPair(keys, hint, help string, do func(step int)) action {
	return newAction(keys, hint, help, func(index int) tea.Cmd {
		do(index%2*2 - 1)
		return nil
	})
}

// just adapts a change that starts no work.
func just(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// when disables an action unless a condition holds. The help still lists it.
func (a action) when(enabled bool) action {
	a.SetEnabled(a.Enabled() && enabled)
	return a
}

// when disables several actions unless a condition holds.
func when(enabled bool, actions ...action) []action {
	for i := range actions {
		actions[i] = actions[i].when(enabled)
	}
	return actions
}

// hinted keeps an action out of the footer unless a condition holds. Its keys still work.
func (a action) hinted(shown bool) action {
	if !shown {
		a.hint = ""
	}
	return a
}

// labelled replaces the spelling of an action's keys.
func (a action) labelled(label string) action {
	a.SetHelp(label, a.Help().Desc)
	return a
}

// keyName is a key as bindings spell it. As a tag, it makes a click press that key.
type keyName string

func (k keyName) String() string { return string(k) }

func nameOf(message tea.KeyMsg) keyName {
	if name := message.String(); name != " " {
		return keyName(name)
	}
	return "space"
}

func indexOfKey(actions []action, name keyName) int {
	return slices.IndexFunc(actions, func(a action) bool { return key.Matches(name, a.Binding) })
}

// perform does what a key is bound to, and reports whether it is bound.
func perform(actions []action, name keyName) (tea.Cmd, bool) {
	i := indexOfKey(actions, name)
	if i < 0 {
		return nil, false
	}
	return actions[i].do(slices.Index(actions[i].Keys(), string(name))), true
}

// line shows the action's keys and a wording, by default its hint. If it shows one key, a click presses it.
func (a action) line(wording string) text.Line {
	label := a.Help().Key
	line := keyHint(label, cmp.Or(wording, a.hint))
	if first := a.Keys()[0]; label == arrows.Replace(first) {
		return line.Tag(keyName(first))
	}
	return line
}

func keyHint(label, wording string) text.Line {
	return text.Cat((text.Accent | text.Bold).Text(label), text.Dim.Text(" "+wording))
}

// footerHints gives the hints of the actions that their keys would perform.
func footerHints(actions []action) (hints []text.Line) {
	for i, a := range actions {
		if a.hint != "" && indexOfKey(actions, keyName(a.Keys()[0])) == i {
			hints = append(hints, a.line(""))
		}
	}
	return hints
}

func hintRow(hints ...text.Line) text.Line { return text.Join(text.Gap(3), hints...) }

// The actions below work on every screen. A screen lists one among its own to give it a place in the footer.

func (w *workspace) runKey() action { return bind("r|ctrl+r f5", "run", "run the query", w.startRun) }

func (w *workspace) compareKey() action {
	return bind("c", "compare", "compare static and adaptive", w.startComparison)
}

func (w *workspace) modeKey() action { return bind("m", "mode", "switch the mode", w.switchMode) }

func (w *workspace) exportKey() action {
	return bind("x", "export", "export to a file", just(w.chooseExport))
}

func (w *workspace) searchKey() action {
	return bind("/", "search", "search the pane", just(w.startSearch))
}

func (w *workspace) settingsKey() action {
	return bind("s", "settings", "settings: memory, threads, joins", just(func() { w.dialog = newSettingsDialog(w) }))
}

func (w *workspace) sourceKey() action {
	return bind("a", "add a source", "add a source", just(func() { w.dialog = newSourceDialog(w, "") }))
}

func (w *workspace) editorKey() action {
	return bind("e", "$EDITOR", "edit the query in $EDITOR", w.editOutside)
}

// copyKey is bound by each screen to what it shows.
func copyKey(do func() tea.Cmd) action { return bind("y", "copy", "copy what the screen shows", do) }
