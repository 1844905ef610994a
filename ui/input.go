package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/editor"
)

// keys takes apart what the terminal ran together: several letters typed
// quickly, or esc and a letter, which looks like alt.
func (m *model) keys(message tea.KeyMsg) tea.Cmd {
	if message.Type != tea.KeyRunes || message.Paste {
		return m.key(message)
	}
	var presses []tea.KeyMsg
	if message.Alt {
		if m.editing && m.dialog == nil && m.buffer.Press(message.String()) {
			return nil
		}
		presses = append(presses, tea.KeyMsg{Type: tea.KeyEsc})
	}
	for _, r := range message.Runes {
		presses = append(presses, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	var commands []tea.Cmd
	for i, press := range presses {
		if i > 0 && !m.editing {
			m.layout()
		}
		commands = append(commands, m.key(press))
		m.deliver()
	}
	return tea.Batch(commands...)
}

// key performs the key's action. A key without one is text for the field that has the keyboard.
func (m *model) key(message tea.KeyMsg) tea.Cmd {
	if command, bound := perform(m.actions(), nameOf(message)); bound {
		return command
	}
	switch {
	case m.dialog != nil:
		m.dialog.typed(message)
	case m.search.field != nil:
		typeInto(m.search.field, message)
		m.search.needle = m.search.field.Text()
		return m.find(0)
	case m.editing:
		m.tell(typed(message))
	case message.Paste:
		m.pasteQuery(string(message.Runes))
	}
	return nil
}

// typeInto edits a field of one line.
func typeInto(field *editor.Editor, message tea.KeyMsg) {
	switch message.Type {
	case tea.KeyRunes, tea.KeySpace:
		field.Insert(strings.NewReplacer("\n", "", "\r", "").Replace(string(message.Runes)))
	case tea.KeyEnter:
	default:
		field.Press(message.String())
	}
}

// actions lists what the keys do at this moment.
func (m *model) actions() []action {
	interrupt := m.interruptKey()
	clearSearch := just(func() { m.search = search{} })
	switch {
	case m.dialog != nil:
		return append(m.dialog.actions(), interrupt)
	case m.search.field != nil:
		accept := func() tea.Cmd {
			m.search.field = nil
			return m.find(0)
		}
		return []action{bind("enter", "find", "", accept), bind("esc", "cancel", "", clearSearch), interrupt}
	case m.editing:
		return append(m.screen().actions(), interrupt)
	}
	actions := slices.Concat(
		when(m.search.needle != "", append(m.matchKeys(), bind("esc", "clear", "", clearSearch))...),
		m.screen().actions(),
	)
	// Where the screen has no use of its own for esc, that is the first hint.
	if indexOfKey(actions, "esc") < 0 {
		actions = slices.Insert(actions, 0, m.escapeKey())
	}
	for _, a := range m.everywhere() {
		actions = append(actions, a.hinted(false))
	}
	return actions
}

// everywhere lists the actions of all screens, in the order of the help.
func (m *model) everywhere() []action {
	focused := m.screen().focus().on
	moves := when(false, new(list).actions("")...)
	if focused != nil {
		moves = focused.actions("")
	}
	nextScreen := func(step int) { m.goTo(screenID(around(int(m.active.tab())+step, tabCount))) }
	return slices.Concat(
		[]action{
			m.runKey(), m.compareKey(), m.compareEditKey(), m.tuneKey(),
			m.modeKey(), m.exportKey(), m.settingsKey(), m.sourceKey(), m.editorKey(),
			m.parametersKey(), copyKey(func() tea.Cmd { return m.copy("", "") }), m.searchKey(),
		},
		m.matchKeys(),
		[]action{
			m.numberKeys(),
			bindPair("shift+tab tab", "", "previous and next screen", nextScreen).labelled("⇧tab tab"),
		},
		moves,
		[]action{
			m.escapeKey(), m.interruptKey(),
			bind("ctrl+z", "", "suspend", func() tea.Cmd { return tea.Suspend }),
			m.helpKey(), quitKey(),
		},
	)
}

func (m *model) helpKey() action { return bind("?|f1", "help", "", just(m.openHelp)) }

func quitKey() action { return bind("q", "quit", "quit", func() tea.Cmd { return tea.Quit }) }

func (m *model) numberKeys() action {
	var keys []string
	for id := range screenID(tabCount) {
		keys = append(keys, id.key())
	}
	return newAction(strings.Join(keys, " "), "", "go to a screen", func(index int) tea.Cmd {
		m.goTo(screenID(index))
		return nil
	}).labelled(keys[0] + "-" + keys[len(keys)-1])
}

func (m *model) matchKeys() []action {
	return []action{
		bind("n", "next", "next match", func() tea.Cmd { return m.find(1) }),
		bind("N", "previous", "previous match", func() tea.Cmd { return m.find(-1) }),
	}
}

func (m *model) escapeKey() action {
	hint, do := "", func() {}
	switch {
	case m.peek != nil:
		hint, do = "back", func() { m.goTo(m.back) }
	case m.activity != nil:
		hint, do = "cancel", m.activity.cancel
	case m.back != m.active:
		hint, do = "back", func() { m.goTo(m.back) }
	case m.replay.moment != nil:
		hint, do = "end the replay", m.endReplay
	}
	return bind("esc", hint, "go back, or cancel a run", just(do))
}

// interruptKey works in text fields too.
func (m *model) interruptKey() action {
	return bind("ctrl+c", "", "cancel, stop editing, or quit", func() tea.Cmd {
		switch {
		case m.activity != nil:
			m.activity.cancel()
			return nil
		case m.editing:
			return m.stopEditing()
		}
		return tea.Quit
	})
}

func (m *model) find(direction int) tea.Cmd {
	if m.search.needle == "" {
		return nil
	}
	return m.screen().find(m.search.needle, direction)
}
