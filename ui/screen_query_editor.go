package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// layoutEditor places the editor, and below it the query's error or else its stages.
func (s *queryScreen) layoutEditor(cells, height int) block {
	w := s.work
	sql := w.buffer.Text()
	var mark editor.Range
	var below block
	var used int
	if fault := w.fault(); fault != nil {
		if at := fault.Offset; at != nil && *at >= 0 && *at <= len(sql) {
			mark.Start = clamp(*at, len(sql))
			mark.End, mark.Style = view.FaultEnd(sql, mark.Start, fault.Length), text.Bad|text.Reverse|text.Bold
		}
		message := view.Fault("", &record.Error{Message: fault.Message, Hint: fault.Hint}, cells-paneMargin)
		used = min(len(message)+2, height/2)
		below = boxed(text.Box{}, text.Indent(message, 1), cells, used)
	} else if outline := s.outline(cells); outline != nil && len(outline)+2 <= height-strings.Count(sql, "\n")-3 {
		box := text.Box{Title: text.Plain.Text("Stages"), Note: onStages.hint("open"), Tag: onStages}
		used = len(outline) + 2
		below = boxed(box, text.Indent(outline, 1), cells, used)
	}
	e := editorPane{costs: w.costs(), colours: w.colour(sql), mark: mark, cells: cells, height: height - used}
	if e.costs != nil {
		e.margin = e.costs.Margin(cells)
		e.foot = s.aboutLine(e.costs, cells-2, min((e.height-2)/3, 4))
	}
	w.buffer.Layout(cells-2-e.margin.Width(), e.height-2-len(e.foot))
	return stacked(func() []text.Line { return s.drawEditor(e) }, below)
}

// editorPane is the editor as it was laid out.
type editorPane struct {
	colours       []editor.Range
	mark          editor.Range
	cells, height int
	// costs, if there are any, stand in the margin, and in the foot for the cursor's line.
	costs  *view.Costs
	margin text.Grid
	foot   []text.Line
}

// outline lists the stages of the query in the editor, if it has been planned.
func (s *queryScreen) outline(cells int) []text.Line {
	w := s.work
	if !w.hasStages() || w.run.SQL != w.buffer.Text() || w.editing || w.costs() != nil {
		return nil
	}
	heads, items := view.StageTable(w.run, cells-paneMargin, 0, -1)
	return append([]text.Line{heads}, slices.Concat(items...)...)
}

func (s *queryScreen) drawEditor(e editorPane) []text.Line {
	w, cells, height := s.work, e.cells, e.height
	shown := w.buffer.Draw(e.colours, e.mark, w.editing)
	current := w.buffer.Line()
	for y, row := range shown.Rows {
		shown.Lines[y] = shown.Lines[y].Highlight(w.search.needle)
		if row.Line == current && row.First && !w.editing && !s.inLists() {
			shown.Lines[y] = shown.Lines[y].Put(0, (text.Accent | text.Bold).Text("▸"))
		}
	}
	if e.costs != nil {
		shown.Lines = s.annotate(e.costs, shown, e.margin, cells-2)
	}
	lines := text.Pad(shown.Lines, cells-2, height-2-len(e.foot))
	for y := range lines {
		lines[y] = lines[y].Tag(editor.Row(shown.Top + y))
		if y < len(shown.Rows) && shown.Rows[y].Line == current && !w.editing && !s.inLists() {
			lines[y] = lines[y].With(text.Selected)
		}
	}
	box := text.Box{
		Title: text.Dotted(text.Plain.Text("Query"), text.Plain.Text(w.query.Label), text.Dim.Text(w.query.Title)),
		Note:  s.editKey().line(""), Focused: s.on == nil, Offset: shown.Top, Total: shown.Total + len(e.foot),
	}
	if w.editing {
		box.Note = (text.Good | text.Bold).Text("editing")
		s.drawChoices(lines, e.margin.Width()+shown.X-text.Plain.Text(w.buffer.Word()).Width()-2, shown.Y)
	} else if w.buffer.Text() == "" {
		hints := hintRow(s.editKey().line("start typing"), s.paneKey().line(""))
		lines = text.Middle([]text.Line{text.Bold.Text("Write a query, or pick one"), nil, hints}, cells-2, height-2)
	}
	return box.Draw(append(lines, e.foot...), cells, height)
}

// editingActions are the keys while typing. All others go to the buffer.
func (s *queryScreen) editingActions() []action {
	w, choosing := s.work, len(s.choices) > 0
	passOn := func(key, hint, help string) action {
		return bind(key, hint, help, just(func() {
			s.choices = nil
			w.buffer.Press(key)
		}))
	}
	run := func() tea.Cmd {
		w.commitEdit()
		return w.startRun()
	}
	choose := func(step int) { s.choice = around(s.choice+step, len(s.choices)) }
	return []action{
		bind("tab", "complete", "", just(s.complete)).when(choosing),
		bindPair("up down", "choose", "", choose).when(choosing),
		bind("ctrl+r|f5", "run", "while editing: run", run),
		bind("esc", "leave and plan", "while editing: leave and plan", w.stopEditing).hinted(!choosing),
		bind("tab", "complete", "while editing: complete a name", just(s.complete)),
		bind("ctrl+p", "peek", "while editing: peek at a CTE", w.peekAtCursor).hinted(!choosing),
		passOn("ctrl+z", "undo", "while editing: undo").hinted(!choosing),
		passOn("ctrl+y", "", "while editing: redo"),
		passOn("ctrl+l", "clear", "while editing: clear").hinted(!choosing),
	}
}

func (s *queryScreen) typeKey(message tea.KeyMsg) {
	buffer := s.work.buffer
	s.choices = nil
	if message.Type != tea.KeyRunes && message.Type != tea.KeySpace {
		buffer.Press(message.String())
		return
	}
	buffer.Insert(string(message.Runes))
	if !message.Paste && (len(buffer.Word()) >= 2 || len(s.fieldCompletions()) > 0) {
		s.choices, s.choice = s.completions(), 0
	}
}

// complete takes the selected completion, or offers some, or else indents.
func (s *queryScreen) complete() {
	switch buffer := s.work.buffer; {
	case len(s.choices) > 0:
		buffer.Complete(s.work.quote(s.choices[s.choice].name))
		s.choices = nil
	case buffer.Word() != "" || buffer.AfterDot():
		s.choices, s.choice = s.completions(), 0
	default:
		buffer.Insert("  ")
	}
}

// completion is a table, a column or a field, and what to say beside it.
type completion struct{ name, about string }

const maxCompletions = 8

// completions are the names that start with the word before the cursor: first the tables, then the columns of
// the tables that the query mentions, then all other columns. After a dot, the tables come last, and before them
// are the fields of any struct, since an alias may stand for one. After a struct's own name there are only its fields.
func (s *queryScreen) completions() []completion {
	buffer := s.work.buffer
	prefix, sql := strings.ToLower(buffer.Word()), strings.ToLower(buffer.Text())
	if fields := s.fieldCompletions(); len(fields) > 0 {
		return firstChoices(fields)
	}
	var mentioned, tables, others, fields []completion
	matches := func(name string) bool {
		return len(name) > len(prefix) && strings.HasPrefix(strings.ToLower(name), prefix)
	}
	for _, table := range s.work.tables {
		if matches(table.Name) {
			tables = append(tables, completion{table.Name, "table"})
		}
		columns := &others
		if strings.Contains(sql, strings.ToLower(table.Name)) {
			columns = &mentioned
		}
		for _, field := range fieldTree(table.Columns) {
			switch choice := (completion{field.name, table.Name + " · " + strings.ToLower(field.kind)}); {
			case !matches(field.name):
			case field.parent == "":
				*columns = append(*columns, choice)
			default:
				fields = append(fields, choice)
			}
		}
	}
	ranked := slices.Concat(tables, mentioned, others)
	if buffer.AfterDot() {
		ranked = slices.Concat(mentioned, fields, others, tables)
	}
	return firstChoices(ranked)
}

// fieldCompletions are the fields that start with the word before the cursor, of the struct named before the dot.
func (s *queryScreen) fieldCompletions() (fields []completion) {
	prefix, qualifier := strings.ToLower(s.work.buffer.Word()), s.work.buffer.Qualifier()
	if qualifier == "" {
		return nil
	}
	for _, table := range s.work.tables {
		for _, field := range fieldTree(table.Columns) {
			matches := len(field.name) > len(prefix) && strings.HasPrefix(strings.ToLower(field.name), prefix)
			if matches && strings.EqualFold(field.parent, qualifier) {
				fields = append(fields, completion{field.name, field.parent + " · " + strings.ToLower(field.kind)})
			}
		}
	}
	return fields
}

func firstChoices(ranked []completion) (choices []completion) {
	for _, choice := range ranked {
		listed := slices.ContainsFunc(choices, func(c completion) bool { return c.name == choice.name })
		if len(choices) < maxCompletions && !listed {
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
