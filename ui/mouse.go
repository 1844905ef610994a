package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/editor"
)

// Each span of a frame may carry a tag, which says what a click on it does: a keyName, a screenID, a rowTag,
// an editor.Row or a pointTag.

// pointTag is told how far from its left end a click or a drag is.
type pointTag struct{ at func(x int) }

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
		m.buffer.Scroll(3 * direction)
	default:
		return m.key(tea.KeyMsg{Type: key})
	}
	return nil
}

func (m *model) click(tag any, x int) tea.Cmd {
	switch tag := tag.(type) {
	case editor.Row:
		m.startEditing()
		m.buffer.Click(tag, x)
		return nil
	case keyName:
		if command, bound := perform(m.actions(), tag); bound {
			return command
		}
	}
	if m.dialog != nil {
		if tag == nil {
			m.dialog = nil
		}
		return nil
	}
	// Any other click takes the keyboard away from the text field that has it.
	command := m.stopEditing()
	m.search.field = nil
	var key keyName
	switch tag := tag.(type) {
	case screenID:
		m.goTo(tag)
	case keyName:
		key = tag
	case *pointTag:
		tag.at(x)
	case rowTag:
		panes := m.screen().focus()
		if panes.on == tag.list && tag.list.cursor == tag.index {
			key = "enter"
		}
		panes.on = tag.list
		if tag.index >= 0 {
			tag.list.choose(tag.index)
		}
	}
	pressed, _ := perform(m.actions(), key)
	return tea.Batch(command, pressed)
}
