package ui

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/editor"
	"github.com/daftui/daftui/ui/internal/text"
)

// This file has the text of the workspace's query: replacing it, editing it and colouring it.

func (w *workspace) hasQuery() bool { return strings.TrimSpace(w.query.SQL) != "" }

// isEdited reports whether the text has changed since it was measured.
func (w *workspace) isEdited() bool { return w.measured.run != w.run || w.query.SQL != w.buffer.Text() }

// nameOfQuery is a query's label, or else the start of its text without comments, up to the name of its first CTE.
func (w *workspace) nameOfQuery(label, sql string) string {
	const mostRead, mostShown = 16 << 10, 400
	if label != "" {
		return label
	}
	sql = sql[:min(len(sql), mostRead)]
	var bare strings.Builder
	at := 0
	for _, token := range w.bench.Tokens(sql) {
		if token.Kind == TokenComment {
			bare.WriteString(sql[at:token.Start] + " ")
			at = token.End
		}
	}
	name := text.OneLine(bare.String() + sql[at:])
	if cte := firstCTE.FindStringSubmatch(name); cte != nil {
		return "WITH " + cte[1] + " …"
	}
	return cmp.Or(name[:min(len(name), mostShown)], text.OneLine(sql[:min(len(sql), mostShown)]))
}

var firstCTE = regexp.MustCompile(`(?i)^ ?with (?:recursive )?("[^"]*"|[^ (]+)`)

// setQuery puts another query into the editor. Undo brings back the old one.
func (w *workspace) setQuery(query Query) {
	w.replaceText(query)
	w.parameters.replace(nil)
	w.joinOrder = ""
}

// replaceText is setQuery for another spelling of the same query, which keeps its parameters.
func (w *workspace) replaceText(query Query) {
	w.drafts.note(w.buffer.Text())
	w.drafts.open(query.SQL)
	w.query, w.measured = query, measured{}
	w.buffer.Replace(query.SQL)
}

// pasteQuery takes text that was pasted outside the editor as a new query.
func (w *workspace) pasteQuery(sql string) {
	w.startEditing()
	w.drafts.open(w.drafts.unedited)
	w.measured, w.joinOrder = measured{}, ""
	w.parameters.replace(nil)
	w.buffer.Replace("")
	w.buffer.Insert(sql)
}

func (w *workspace) startEditing() {
	if !w.editing {
		w.goTo(onQuery)
	}
	w.editing = true
	w.tell(editingStarted{})
}

// commitEdit takes the keyboard from the editor, and the editor's text as the query.
func (w *workspace) commitEdit() (changed bool) {
	w.editing = false
	if changed = w.buffer.Text() != w.query.SQL; changed {
		w.query = Query{SQL: w.buffer.Text()}
	}
	return changed
}

// stopEditing commits the edit, and plans the query if it has changed.
func (w *workspace) stopEditing() tea.Cmd {
	if !w.commitEdit() {
		return nil
	}
	return w.plan()
}

// keepEdits saves what was typed and not run, and says where.
func (w *workspace) keepEdits(out io.Writer) {
	w.drafts.note(w.buffer.Text())
	// An external editor may still be open, so its file stays.
	if edited, err := os.ReadFile(w.outside); err == nil {
		w.drafts.note(string(edited))
	}
	w.drafts.close(out)
}

// fault is the error of the record on show, if that record is of the text in the editor.
func (w *workspace) fault() *record.Error {
	if run := w.run; run != nil && run.Status == record.Failed && run.SQL == w.buffer.Text() {
		return run.Error
	}
	return nil
}

// showFault moves the cursor to the place of the error.
func (w *workspace) showFault() {
	if fault := w.fault(); fault != nil && fault.Offset != nil && !w.editing {
		w.buffer.MoveTo(*fault.Offset)
	}
}

// editOutside hands the query to the user's editor, by way of a temporary file.
func (w *workspace) editOutside() tea.Cmd {
	sql := w.buffer.Text()
	return background(w, func() (string, error) { return writeTemporary(sql) }, func(path string, err error) tea.Cmd {
		if !w.succeeded(err) {
			return nil
		}
		// The variable is a command line, as it is for git; the path is passed as an argument.
		program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
		w.outside = path
		return tea.ExecProcess(exec.Command("sh", "-c", program+` "$1"`, "sh", path), func(failure error) tea.Msg {
			return resume(func() tea.Cmd { return w.takeEdited(path, program, failure) })
		})
	})
}

// takeEdited takes what the external editor saved, even if it then failed. Undo brings back the old text.
func (w *workspace) takeEdited(path, program string, failure error) tea.Cmd {
	w.outside = ""
	var sql string
	content, err := os.ReadFile(path)
	if err == nil {
		sql, err = w.bench.Decode(content, path)
	}
	if err != nil {
		w.fail(fmt.Errorf("the edit is left in %s: %w", path, err))
		return w.mouseMode()
	}
	w.buffer.Replace(sql)
	_ = os.Remove(path)
	if failure != nil {
		const advice = "what it saved is kept. Set $EDITOR to another, or press 1 and enter to edit here"
		w.fail(fmt.Errorf("the editor %q failed (%w); %s", program, failure, advice))
	}
	return tea.Batch(w.mouseMode(), w.stopEditing())
}

func writeTemporary(sql string) (path string, err error) {
	file, err := os.CreateTemp("", "daftui-*.sql")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(sql)
	return file.Name(), cmp.Or(err, file.Close())
}

var tokenStyles = map[TokenKind]text.Style{
	TokenKeyword:  text.Change | text.Bold,
	TokenString:   text.Good,
	TokenNumber:   text.Warn,
	TokenComment:  text.Dim,
	TokenOperator: text.Info,
}

// colouring is the styles of the SQL that was highlighted last.
type colouring struct {
	sql    string
	ranges []editor.Range
}

func (w *workspace) colour(sql string) []editor.Range {
	if sql != w.colours.sql {
		var ranges []editor.Range
		for _, token := range w.bench.Tokens(sql) {
			if style, styled := tokenStyles[token.Kind]; styled {
				ranges = append(ranges, editor.Range{Start: token.Start, End: token.End, Style: style})
			}
		}
		w.colours = colouring{sql, ranges}
	}
	return w.colours.ranges
}

// highlighted gives the first lines of SQL that is not being edited.
func (w *workspace) highlighted(sql string, cells, height int) []text.Line {
	buffer := editor.New(sql)
	buffer.MoveTo(0)
	buffer.Layout(cells, height)
	lines := buffer.Draw(w.colour(sql), editor.Range{}, false).Lines
	for i, line := range lines {
		lines[i] = line.Untagged()
	}
	return lines
}

// quote writes a name so that SQL reads it as that name.
func (w *workspace) quote(name string) string {
	isPlain := func(r rune) bool {
		return r == '_' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	}
	plain := name != "" && strings.TrimFunc(name, isPlain) == "" && (name[0] < '0' || name[0] > '9')
	if plain && !slices.ContainsFunc(w.bench.Tokens(name), func(t Token) bool { return t.Kind == TokenKeyword }) {
		return name
	}
	return quoted(name)
}

// quoted puts text in double quotes, as both SQL names and spreadsheet cells are.
func quoted(content string) string { return `"` + strings.ReplaceAll(content, `"`, `""`) + `"` }
