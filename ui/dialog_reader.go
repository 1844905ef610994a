package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
)

// reader is a dialog of text that scrolls.
type reader struct {
	m       *model
	title   text.Line
	content func(cells int) []text.Line
	widest  int
	scroll  list
	// lines is the content as it was last wrapped, for a width of cells.
	lines []text.Line
	cells int
}

func newReader(m *model, title text.Line, content func(cells int) []text.Line) *reader {
	return &reader{m: m, title: title, content: content, widest: 96, scroll: list{pager: true}}
}

func (r *reader) draw(cells, height int) []text.Line {
	if cells = min(cells-2, r.widest); cells != r.cells {
		r.lines, r.cells = r.content(cells-paneMargin), cells
	}
	return r.scroll.draw(pane{title: r.title, items: singles(r.lines)}, cells, min(len(r.lines)+2, height), true, "")
}

func (r *reader) press(message tea.KeyMsg) tea.Cmd {
	switch key := keyName(message); key {
	case "esc", "enter", "q", "?", "space":
		r.m.dialog = nil
	case "y":
		return r.m.copy("the text", plainText(r.content(pipedCells)))
	default:
		r.scroll.move(key)
	}
	return nil
}

func (r *reader) hints() []hint { return []hint{{"esc", "close"}, {"↑↓", "scroll"}, {"y", "copy"}} }

type helpSection struct {
	title string
	keys  []hint
}

var helpSections = []helpSection{
	{"Everywhere", []hint{
		{"r", "run the query"}, {"c", "compare static and adaptive"}, {"m", "switch the mode"}, {"x", "export to a file"},
		{"/ n N", "search, next, previous"}, {"s", "settings: memory, threads, joins"}, {"a", "add a source"}, {"e", "edit the query in $EDITOR"},
		{"y", "copy"}, {"1-7 tab", "change the screen"}, {"←↓↑→ hjkl", "move; g and G go to the ends"}, {"enter", "go in"},
		{"esc", "go back, or cancel a run"}, {"q", "quit"},
	}},
	{"Reading the screens", []hint{
		{"○ ● ✓", "planned, running, done"}, {"✗ ■ ⊘", "failed, cancelled, skipped"}, {"↻", "a re-plan, and its reason"},
		{"⋈ 2", "joined with stage 2's rows"}, {"#7", "an operator's id"}, {"~175", "an estimate"},
		{"×12 ÷3.7", "more or fewer rows than estimated"}, {"–", "not known"},
	}},
	{"1 Query", []hint{
		{"enter", "edit; esc leaves and plans"}, {"ctrl+r", "run while editing"}, {"tab", "complete a name"},
		{"p", "peek at a table's rows"}, {"space c", "mark a past run, compare with it"},
	}},
	{"2 Plan", []hint{{"[ ]", "step through the rules"}, {"space z", "fold one, fold all"}}},
	{"3 Stages", []hint{{"f", "findings; enter goes to the cause"}, {"[ ]", "previous and next stage"}, {"space", "replay the run"}}},
	{"4 Timeline", []hint{{"←→ H L", "move the cursor"}, {"[ ]", "previous and next event"}, {"enter", "the stages at that moment"}}},
	{"5 Compare", []hint{{"[ ]", "previous and next difference"}, {"o O", "open the second, the first run"}}},
	{"6 Results", []hint{{"0 $", "first and last column"}, {"Y", "copy the row"}}},
	{"7 TPC-H", []hint{{"r b", "run on one format, on both"}, {"f", "Parquet or SQLite"}}},
}

func newHelp(m *model) *reader {
	help := newReader(m, text.Plain.Text("Help"), func(cells int) []text.Line {
		if cells < 90 {
			return helpLines(helpSections)
		}
		left, right := helpLines(helpSections[:2]), helpLines(helpSections[2:])
		return text.Beside(text.Pad(left, cells/2, max(len(left), len(right))), right)
	})
	help.widest = 100
	return help
}

func helpLines(sections []helpSection) []text.Line {
	var lines []text.Line
	for _, section := range sections {
		if len(lines) > 0 && len(section.keys) > 5 {
			lines = append(lines, nil)
		}
		lines = append(lines, text.Bold.Text(section.title))
		for _, key := range section.keys {
			lines = append(lines, text.Cat(text.Gap(1), (text.Accent|text.Bold).Text(key.key).Fit(11), text.Plain.Text(key.action)))
		}
	}
	return lines
}
