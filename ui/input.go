package ui

import (
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// What a click can land on, besides a list's row and an editor's.
type (
	// keyTag stands for a key press.
	keyTag string
	// screenTag is a tab.
	screenTag int
	// pointTag is told how far from its left end the click was.
	pointTag struct{ at func(x int) tea.Cmd }
)

// keys takes apart what the terminal ran together: several letters typed
// quickly, or esc and a letter, which looks like alt.
func (m *model) keys(message tea.KeyMsg) tea.Cmd {
	if message.Type != tea.KeyRunes || message.Paste {
		return m.key(message)
	}
	var commands []tea.Cmd
	if message.Alt {
		if m.editor.editing && m.dialog == nil && m.editor.buffer.Press(message.String()) {
			return nil
		}
		commands = append(commands, m.key(tea.KeyMsg{Type: tea.KeyEsc}))
	}
	for i, r := range message.Runes {
		if i > 0 && !m.editor.editing {
			m.frame() // Lists learn their length by being drawn.
		}
		commands = append(commands, m.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(commands...)
}

func (m *model) key(message tea.KeyMsg) tea.Cmd {
	switch {
	case message.Type == tea.KeyCtrlC && m.editor.editing && m.activity == nil:
		return m.editor.stopEditing()
	case message.Type == tea.KeyCtrlC && m.activity == nil:
		return tea.Quit
	case message.Type == tea.KeyCtrlC:
		m.activity.cancel()
		return nil
	case m.dialog != nil:
		return m.dialog.press(message)
	case m.search.field != nil:
		return m.typeSearch(message)
	case m.editor.editing:
		return m.editor.edit(message)
	case message.Paste:
		m.editor.paste(string(message.Runes))
		return nil
	}
	return m.press(keyName(message))
}

// keyName gives one name to the keys that mean the same outside a text field.
func keyName(message tea.KeyMsg) string {
	switch name := message.String(); name {
	case "h":
		return "left"
	case "j":
		return "down"
	case "k":
		return "up"
	case "l":
		return "right"
	case "g":
		return "home"
	case "G":
		return "end"
	case "ctrl+u", "ctrl+b":
		return "pgup"
	case "ctrl+d", "ctrl+f":
		return "pgdown"
	case " ":
		return "space"
	default:
		return name
	}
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

func (m *model) press(key string) tea.Cmd {
	if key == "esc" && m.search.needle != "" {
		m.search = search{}
		return nil
	}
	if command, used := m.screen().press(key); used {
		return command
	}
	if list := m.screen().panes().on; list != nil && list.move(key) {
		return nil
	}
	switch key {
	case "1", "2", "3", "4", "5", "6", "7":
		m.goTo(int(key[0] - '1'))
	case "tab":
		m.goTo((m.active + 1) % screenCount)
	case "shift+tab":
		m.goTo((m.active + screenCount - 1) % screenCount)
	case "esc":
		m.escape()
	case "r", "ctrl+r", "f5":
		return m.startRun()
	case "c":
		return m.startComparison()
	case "m":
		return m.switchMode()
	case "e":
		return m.editor.editOutside()
	case "a":
		m.dialog = newSourceDialog(m, "")
	case "s":
		m.dialog = newSettingsDialog(m)
	case "x":
		m.chooseExport()
	case "y":
		if m.active == onResults && m.job != nil {
			return m.results.copyCells("the value", m.results.column, 1)
		}
		return m.copy(m.screen().clipboard())
	case "/":
		m.search = search{field: editor.New("")}
	case "n":
		return m.find(1)
	case "N":
		return m.find(-1)
	case "?", "f1":
		m.dialog = newHelp(m)
	case "ctrl+z":
		return tea.Suspend
	case "q":
		return tea.Quit
	}
	return nil
}

func (m *model) escape() {
	switch {
	case m.activity != nil:
		m.activity.cancel()
	case m.back != m.active:
		m.goTo(m.back)
	default:
		m.moment, m.replay.playing = nil, false
	}
}

// clipboardBytes is the most that is copied. Terminals drop a longer OSC 52 sequence without a word;
// this much makes one of 100,000 bytes, the limit of the strictest common ones.
const clipboardBytes = 74_994

// copy asks the terminal to set the clipboard, which also works over SSH. The terminal does not answer.
func (m *model) copy(what, content string) tea.Cmd {
	if content == "" {
		m.warn("There is nothing to copy here.")
		return nil
	}
	if !m.fitsClipboard(len(content)) {
		return nil
	}
	send := func() (int, error) { return io.WriteString(m.terminal, ansi.SetSystemClipboard(content)) }
	return background(m, send, func(_ int, err error) tea.Cmd {
		if m.succeeded(err) {
			m.say("Copied %s, if the terminal allows it.", what)
		}
		return nil
	})
}

// fitsClipboard warns of a size that is too large to copy.
func (m *model) fitsClipboard(size int) bool {
	if size > clipboardBytes {
		m.warn("Too large to copy: %s, and terminals take %s. x exports to a file.",
			figure.Bytes(int64(size)), figure.Bytes(clipboardBytes))
	}
	return size <= clipboardBytes
}

func plainText(lines []text.Line) string {
	var plain strings.Builder
	for _, line := range lines {
		plain.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return plain.String()
}

func (m *model) mouse(event tea.MouseMsg) tea.Cmd {
	if m.settings.NoMouse || event.Action == tea.MouseActionRelease || event.Y < 0 || event.Y >= len(m.drawn) {
		return nil
	}
	line := m.drawn[event.Y]
	tag := line.TagAt(event.X)
	switch event.Button {
	case tea.MouseButtonWheelUp:
		return m.wheel(tag, -1, tea.KeyUp)
	case tea.MouseButtonWheelDown:
		return m.wheel(tag, 1, tea.KeyDown)
	case tea.MouseButtonLeft:
		start := event.X
		for start > 0 && line.TagAt(start-1) == tag {
			start--
		}
		if _, draggable := tag.(*pointTag); draggable || event.Action == tea.MouseActionPress {
			m.notice = nil
			return m.click(tag, event.X-start)
		}
	}
	return nil
}

func (m *model) wheel(tag any, direction int, key tea.KeyType) tea.Cmd {
	switch tag := tag.(type) {
	case rowTag:
		tag.list.scroll(direction)
	case editor.Row:
		m.editor.buffer.Scroll(3 * direction)
	default:
		return m.key(tea.KeyMsg{Type: key})
	}
	return nil
}

func (m *model) click(tag any, x int) tea.Cmd {
	if row, inEditor := tag.(editor.Row); inEditor {
		m.editor.startEditing()
		m.editor.buffer.Click(row, x)
		return nil
	}
	if m.dialog != nil {
		if tag == nil {
			m.dialog = nil
		}
		return nil
	}
	leave := m.editor.stopEditing()
	switch tag := tag.(type) {
	case screenTag:
		m.goTo(int(tag))
	case keyTag:
		return tea.Batch(leave, m.press(string(tag)))
	case *pointTag:
		return tag.at(x)
	case rowTag:
		panes := m.screen().panes()
		again := panes.on == tag.list && tag.list.cursor == tag.index
		panes.on = tag.list
		if tag.index >= 0 {
			tag.list.choose(tag.index)
		}
		if again {
			return m.press("enter")
		}
	}
	return leave
}

// search is the text that / looks for. Its field is set while it is being typed.
type search struct {
	field  *editor.Editor
	needle string
}

func (m *model) typeSearch(message tea.KeyMsg) tea.Cmd {
	switch message.Type {
	case tea.KeyEsc:
		m.search = search{}
		return nil
	case tea.KeyEnter:
		m.search.field = nil
	default:
		typeInto(m.search.field, message)
		m.search.needle = m.search.field.Text()
	}
	return m.find(0)
}

// find goes to the next match in a direction, or with none to the first from the cursor on.
func (m *model) find(direction int) tea.Cmd {
	needle := m.search.needle
	switch list := m.screen().panes().on; {
	case needle == "":
	case m.active == onResults:
		if m.search.field == nil {
			return m.results.find(needle, direction)
		}
	case m.active == onQuery && list == nil:
		m.editor.find(needle, direction)
	case list == nil || !list.find(needle, direction):
		m.warn("No match for %q.", needle)
	}
	return nil
}
