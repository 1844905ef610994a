package ui

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"github.com/daftui/daftui/ui/internal/text"
)

var marks = []key.Help{
	{Key: "○ ● ✓", Desc: "planned, running, done"},
	{Key: "✗ ■ ⊘", Desc: "failed, cancelled, skipped"},
	{Key: "!! ! ◆", Desc: "may be wrong, is slow, a note"},
	{Key: "↻", Desc: "a re-plan, and its reason"},
	{Key: "⋈ 2", Desc: "joined with stage 2's rows"},
	{Key: "#7", Desc: "an operator's id"},
	{Key: "~175", Desc: "an estimate"},
	{Key: "×12 ÷3.7", Desc: "more or fewer rows than estimated"},
	{Key: "cut", Desc: "a LIMIT or a filter held rows back"},
	{Key: "–", Desc: "not known"},
}

// openHelp lists the keys that work everywhere, and beside them those of each screen, the active one first.
func (m *model) openHelp() {
	everywhere := helpOf(m.everywhere(), nil)
	common := helpSection("Everywhere", everywhere)
	legend := helpSection("Reading the screens", marks)
	var own []text.Line
	for i := range m.screens {
		id := screenID(around(int(m.active)+i, len(m.screens)))
		title := screenTable[id].name
		if id == id.tab() {
			title = id.key() + " " + title
		}
		own = append(own, helpSection(title, helpOf(m.screens[id].actions(), everywhere))...)
	}
	help := newReader(m.workspace, text.Plain.Text("Help"), func(cells int) []text.Line {
		if cells < 90 {
			all := slices.Concat(common, own, legend)
			return all[:len(all)-1]
		}
		left := slices.Concat(common, legend)
		both := text.Beside(text.Pad(left, cells/2, max(len(left), len(own))), own)
		return both[:len(both)-1]
	})
	help.widest, m.dialog = 100, help
}

// helpOf gives the help of some actions, each once, but for that which is listed elsewhere.
func helpOf(actions []action, elsewhere []key.Help) (entries []key.Help) {
	for _, a := range actions {
		if help := a.Help(); help.Desc != "" && !slices.Contains(elsewhere, help) && !slices.Contains(entries, help) {
			entries = append(entries, help)
		}
	}
	return entries
}

// helpSection ends with a blank line.
func helpSection(title string, entries []key.Help) []text.Line {
	lines := []text.Line{text.Bold.Text(title)}
	for _, entry := range entries {
		keys := (text.Accent | text.Bold).Text(entry.Key).Fit(11)
		lines = append(lines, text.Cat(text.Gap(1), keys, text.Plain.Text(entry.Desc)))
	}
	return append(lines, nil)
}
