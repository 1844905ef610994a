package ui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

var tokenStyles = map[TokenKind]text.Style{
	TokenKeyword: text.Change | text.Bold, TokenString: text.Good, TokenNumber: text.Warn, TokenComment: text.Dim, TokenOperator: text.Info,
}

// colouring is the styles of the SQL that was highlighted last.
type colouring struct {
	sql    string
	ranges []editor.Range
}

func (s *queryScreen) colour(sql string) []editor.Range {
	if sql != s.colours.sql {
		s.colours = colouring{sql: sql}
		for _, token := range s.m.bench.Tokens(sql) {
			if style, styled := tokenStyles[token.Kind]; styled {
				s.colours.ranges = append(s.colours.ranges, editor.Range{Start: token.Start, End: token.End, Style: style})
			}
		}
	}
	return s.colours.ranges
}

// highlighted draws the first lines of SQL that is not being edited.
func (s *queryScreen) highlighted(sql string, cells, height int) []text.Line {
	buffer := editor.New(sql)
	buffer.MoveTo(0)
	lines := buffer.Draw(s.colour(sql), editor.Range{}, cells, height, false).Lines
	for i, line := range lines {
		lines[i] = line.Untagged()
	}
	return lines
}

// fault is the error of the record on show, if that is of the text in the editor.
func (s *queryScreen) fault() *record.Error {
	if run := s.m.run; run != nil && run.Status == record.Failed && run.SQL == s.buffer.Text() {
		return run.Error
	}
	return nil
}

// showFault moves the cursor to the place of the error.
func (s *queryScreen) showFault() {
	if fault := s.fault(); fault != nil && fault.Offset != nil && !s.editing {
		s.buffer.MoveTo(*fault.Offset)
	}
}

func (s *queryScreen) drawEditor(cells, height int) []text.Line {
	sql := s.buffer.Text()
	var mark editor.Range
	var below []text.Line
	if fault := s.fault(); fault != nil {
		if at := fault.Offset; at != nil && *at >= 0 && *at <= len(sql) {
			start := max(min(*at, len(sql)-1), 0)
			mark = editor.Range{Start: start, End: view.FaultEnd(sql, start, fault.Length), Style: text.Bad | text.Reverse | text.Bold}
		}
		message := view.Fault("", &record.Error{Message: fault.Message, Hint: fault.Hint}, cells-paneMargin)
		below = text.Box{}.Draw(text.Indent(message, 1), cells, min(len(message)+2, height/2))
	}
	if below == nil {
		below = s.drawOutline(cells, height-strings.Count(sql, "\n")-3)
	}
	height -= len(below)
	shown := s.buffer.Draw(s.colour(sql), mark, cells-2, height-2, s.editing)
	lines := text.Pad(shown.Lines, cells-2, height-2)
	for y := range lines {
		lines[y] = lines[y].Highlight(s.m.search.needle).Tag(editor.Row(shown.Total))
	}
	box := text.Box{Title: text.Dotted(text.Plain.Text("Query"), text.Plain.Text(s.m.query.Label), text.Dim.Text(s.m.query.Title)),
		Note: hint{"enter", "edit"}.line(), Focused: s.on == nil, Offset: shown.Top, Total: shown.Total}
	if s.editing {
		box.Note = (text.Good | text.Bold).Text("editing")
		s.drawChoices(lines, shown.X-text.Plain.Text(s.buffer.Word()).Width()-2, shown.Y)
	} else if sql == "" {
		lines = text.Middle([]text.Line{text.Bold.Text("Write a query, or pick one"), nil,
			hintRow(hint{"enter", "start typing"}, hint{"←→", "tables, history, TPC-H"})}, cells-2, height-2)
	}
	return append(box.Draw(lines, cells, height), below...)
}

// drawOutline is the stages of the query in the editor, if they fit in the room that its text leaves.
func (s *queryScreen) drawOutline(cells, room int) []text.Line {
	run := s.m.run
	if !s.m.hasStages() || run.SQL != s.buffer.Text() || s.editing {
		return nil
	}
	heads, items := view.StageTable(run, cells-paneMargin, 0, -1)
	lines := append([]text.Line{heads}, slices.Concat(items...)...)
	if len(lines)+2 > room {
		return nil
	}
	box := text.Box{Title: text.Plain.Text("Stages"), Note: hint{"3", "open"}.line(), Tag: screenTag(onStages)}
	return box.Draw(text.Indent(lines, 1), cells, len(lines)+2)
}

func (s *queryScreen) startEditing() {
	s.m.goTo(onQuery)
	s.editing, s.on, s.choices = true, nil, nil
}

// stopEditing takes the editor's text as the query, and plans it if it is new.
func (s *queryScreen) stopEditing() tea.Cmd {
	s.editing = false
	if !s.commit() {
		return nil
	}
	return s.m.plan()
}

func (s *queryScreen) commit() (changed bool) {
	if changed = s.buffer.Text() != s.m.query.SQL; changed {
		s.m.query = Query{SQL: s.buffer.Text()}
	}
	return changed
}

// paste takes text that was pasted outside the editor as a new query. Undo brings back the old one.
func (s *queryScreen) paste(sql string) {
	s.startEditing()
	s.m.drafts.open(s.m.drafts.unedited)
	s.buffer.Replace("")
	s.buffer.Insert(sql)
}

func (s *queryScreen) edit(message tea.KeyMsg) tea.Cmd {
	key, choices := message.String(), s.choices
	s.choices = nil
	switch {
	case message.Type == tea.KeyRunes || message.Type == tea.KeySpace:
		s.buffer.Insert(string(message.Runes))
		if !message.Paste && len(s.buffer.Word()) >= 2 {
			s.choices, s.choice = s.completions(s.buffer.Word()), 0
		}
	case key == "esc":
		return s.stopEditing()
	case key == "ctrl+r" || key == "f5":
		s.editing = false
		s.commit()
		return s.m.startRun()
	case len(choices) > 0 && (key == "up" || key == "down"):
		s.choices, s.choice = choices, (s.choice+stepOf(key, "up", "down")+len(choices))%len(choices)
	case len(choices) > 0 && key == "tab":
		s.buffer.Complete(s.quote(choices[s.choice].name))
	case key == "tab" && s.buffer.Word() != "":
		s.choices, s.choice = s.completions(s.buffer.Word()), 0
	case key == "tab":
		s.buffer.Insert("  ")
	default:
		s.buffer.Press(key)
	}
	return nil
}

func (s *queryScreen) find(needle string, direction int) {
	if !s.buffer.Find(needle, direction) {
		s.m.warn("No match for %q.", needle)
	}
}

// completion is a table or a column, and what to say beside it.
type completion struct{ name, about string }

const maxCompletions = 8

// completions are the names that start with a prefix: first the tables, then
// the columns of the tables that the query mentions, then all other columns.
// After a dot, the tables come last.
func (s *queryScreen) completions(prefix string) []completion {
	prefix, sql := strings.ToLower(prefix), strings.ToLower(s.buffer.Text())
	var mentioned, tables, others []completion
	matches := func(name string) bool {
		return len(name) > len(prefix) && strings.HasPrefix(strings.ToLower(name), prefix)
	}
	for _, table := range s.catalog {
		if matches(table.Name) {
			tables = append(tables, completion{table.Name, "table"})
		}
		columns := &others
		if strings.Contains(sql, strings.ToLower(table.Name)) {
			columns = &mentioned
		}
		for _, column := range table.Columns {
			if matches(column.Name) {
				*columns = append(*columns, completion{column.Name, table.Name + " · " + strings.ToLower(column.Type)})
			}
		}
	}
	ranked := slices.Concat(tables, mentioned, others)
	if s.buffer.AfterDot() {
		ranked = slices.Concat(mentioned, others, tables)
	}
	var choices []completion
	for _, choice := range ranked {
		if len(choices) < maxCompletions && !slices.ContainsFunc(choices, func(c completion) bool { return c.name == choice.name }) {
			choices = append(choices, choice)
		}
	}
	return choices
}

// drawChoices draws the completions over lines, below the cursor's row or else above it.
func (s *queryScreen) drawChoices(lines []text.Line, x, y int) {
	if len(s.choices) == 0 || len(lines) == 0 {
		return
	}
	cells := 0
	for _, choice := range s.choices {
		cells = min(max(cells, text.Plain.Text(choice.name+choice.about).Width()+6), lines[0].Width())
	}
	below := len(lines) - y - 1
	height := min(len(s.choices)+2, max(below, y))
	var rows []text.Line
	for i, choice := range s.choices {
		row := text.Spread(text.Plain.Text(" "+choice.name), text.Dim.Text(choice.about+" "), cells-2)
		if i == s.choice {
			row = row.Put(0, text.Accent.Text("▸")).With(text.Selected | text.Bold)
		}
		if i > s.choice-(height-2) {
			rows = append(rows, row)
		}
	}
	top := y + 1
	if height > below {
		top = y - height
	}
	for i, row := range (text.Box{}).Draw(rows, cells, height) {
		lines[top+i] = lines[top+i].Put(clamp(x, lines[0].Width()-cells+1), row)
	}
}

// quote writes a name so that SQL reads it as that name.
func (s *queryScreen) quote(name string) string {
	isPlain := func(r rune) bool {
		return r == '_' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	}
	plain := name != "" && strings.TrimFunc(name, isPlain) == "" && (name[0] < '0' || name[0] > '9')
	if plain && !slices.ContainsFunc(s.m.bench.Tokens(name), func(t Token) bool { return t.Kind == TokenKeyword }) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// editOutside hands the query to the user's editor, by way of a temporary file.
func (s *queryScreen) editOutside() tea.Cmd {
	m, sql := s.m, s.buffer.Text()
	return background(m, func() (string, error) { return writeTemporary(sql) }, func(path string, err error) tea.Cmd {
		if !m.succeeded(err) {
			return nil
		}
		// The variable is a command line, as it is for git; the path is passed as an argument.
		program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
		s.outside = path
		return tea.ExecProcess(exec.Command("sh", "-c", program+` "$1"`, "sh", path), func(failure error) tea.Msg {
			return resume(func() tea.Cmd { return s.takeEdited(program, failure) })
		})
	})
}

// takeEdited takes what the external editor saved, even if it then failed. Undo brings back the old text.
func (s *queryScreen) takeEdited(program string, failure error) tea.Cmd {
	if edited, err := os.ReadFile(s.outside); s.m.succeeded(err) {
		s.buffer.Replace(string(edited))
		_ = os.Remove(s.outside)
	}
	s.outside = ""
	if failure != nil {
		const advice = "what it saved is kept. Set $EDITOR to another, or press 1 and enter to edit here"
		s.m.fail(fmt.Errorf("the editor %q failed (%w); %s", program, failure, advice))
	}
	return tea.Batch(s.m.mouseMode(), s.stopEditing())
}

func writeTemporary(sql string) (path string, err error) {
	file, err := os.CreateTemp("", "daftui-*.sql")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(sql)
	return file.Name(), cmp.Or(err, file.Close())
}
