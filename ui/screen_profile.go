package ui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// profileWanted asks for a table's profile, with the cursor on the column at a path.
type profileWanted struct {
	table string
	path  []string
}

// profileKey opens the profile at an entry of the list of tables.
func (w *workspace) profileKey(e entry) action {
	return bind("d", "profile", "profile a table: its values and files", func() tea.Cmd {
		return w.whenIdle(just(func() {
			wanted := profileWanted{table: e.table.Name}
			if e.field != nil {
				wanted.path = e.field.path
			}
			w.visit(onProfile)
			w.tell(wanted)
		}))
	})
}

// profileScreen lists a table's columns, above the charts of the one at the cursor. It can list the files instead.
type profileScreen struct {
	panes
	columns, files list
	profileWanted
	// due says that the profile has yet to be started.
	due     bool
	profile *record.Profile
	// drawn are the lines of the list. They are kept because a table may have thousands of columns or files.
	drawn struct {
		profile *record.Profile
		list    *list
		cells   int
		head    text.Line
		items   [][]text.Line
	}
}

const (
	// mostFiles bounds the list of files.
	mostFiles = 2000
	// chartLines is the height of the charts' boxes, where there is room.
	chartLines, leastChartLines = 13, 8
)

func newProfileScreen(w *workspace) screen {
	s := &profileScreen{panes: panes{work: w}}
	s.on = &s.columns
	return s
}

func (s *profileScreen) notify(e event) {
	if wanted, is := e.(profileWanted); is {
		*s = profileScreen{panes: s.panes, profileWanted: wanted, due: true}
		s.on = &s.columns
	}
}

func (s *profileScreen) load() tea.Cmd {
	w := s.work
	if !s.due || w.activity != nil {
		return nil
	}
	s.due = false
	table, settings := s.table, w.settings
	measure := func(ctx context.Context, a *activity) (*record.Profile, error) {
		return w.bench.Profile(ctx, table, settings, func(p *record.Profile, done, total int) {
			a.publish(func() {
				s.take(p)
				a.advance(int64(done), int64(total))
			})
		})
	}
	return begin(w, profiling, "profiling "+table, measure, func(p *record.Profile, err error) tea.Cmd {
		if p != nil {
			s.take(p)
		} else if w.active == onProfile {
			w.goTo(w.back)
		}
		if w.succeeded(err) && len(p.Warnings) > 0 {
			w.warn("%s", p.Warnings[0])
		}
		return nil
	})
}

func (s *profileScreen) take(p *record.Profile) {
	if s.profile == nil {
		isWanted := func(c record.ColumnProfile) bool { return slices.Equal(c.Path, s.path) }
		s.columns.cursor = max(slices.IndexFunc(p.Columns, isWanted), 0)
	}
	s.profile = p
}

// column is the one at the cursor, or nil.
func (s *profileScreen) column() *record.ColumnProfile {
	if s.profile == nil || len(s.profile.Columns) == 0 {
		return nil
	}
	return &s.profile.Columns[clamp(s.columns.cursor, len(s.profile.Columns))]
}

func (s *profileScreen) layout(cells, height int) block {
	p, inner := s.profile, cells-paneMargin
	if p == nil {
		return placeholder("Profile of "+s.table, cells, height, text.Dim.Text("Reading the metadata…"))
	}
	if d := &s.drawn; d.profile != p || d.list != s.on || d.cells != inner {
		var lines []text.Line
		if s.on == &s.files {
			d.head, lines = view.ProfileFiles(p, mostFiles, inner)
		} else {
			d.head, lines = view.ProfileColumns(p, kindOf, inner)
		}
		d.profile, d.list, d.cells, d.items = p, s.on, inner, singles(lines)
	}
	top := pane{
		title: text.Cat(text.Plain.Text("Profile of "), text.Info.Text(s.table)), note: profileNote(p),
		heads: []text.Line{view.Leading(view.ProfileTotals(p), inner), s.drawn.head}, items: s.drawn.items,
	}
	if s.on == &s.files {
		top.title = text.Cat(text.Plain.Text("Files of "), text.Info.Text(s.table))
	} else if c := s.column(); c != nil && view.Caveat(c) != nil {
		top.foot = []text.Line{view.Caveat(c).Clip(inner)}
	}
	below := 0
	if s.on == &s.columns && s.column() != nil && height/2 >= leastChartLines {
		below = min(height/2, chartLines)
		// The charts take what a short list leaves, up to a point.
		below = max(below, min(height-len(top.items)-len(top.heads)-4, chartLines+4))
	}
	if len(top.items)+len(top.heads)+3 < height-below { // There is room for a gap, and for a foot.
		top.heads = slices.Insert(top.heads, 1, nil)
	}
	if below == 0 {
		return s.place(s.on, top, cells, height)
	}
	return stacked(s.place(s.on, top, cells, height-below), s.charts(cells, below))
}

func profileNote(p *record.Profile) text.Line {
	switch p.Status {
	case record.Done:
		return text.Dim.Text("read in " + figure.Seconds(p.Seconds))
	case record.Cancelled:
		return text.Warn.Text("incomplete")
	default:
		return text.Dim.Text("~ is from metadata, or an estimate")
	}
}

type panelOf = func(p *record.Profile, c *record.ColumnProfile, cells, height int) view.Panel

// charts sets as many panels side by side as fit. Where one must go, it is the one that says least of this column.
func (s *profileScreen) charts(cells, height int) (all block) {
	const leastCells = 36
	p, c := s.profile, s.column()
	panels := []panelOf{view.HistogramPanel, view.FrequentPanel, view.StoragePanel}
	switch hasNoScale := c.Histogram == nil || c.Histogram.OfLengths; {
	case cells >= 3*leastCells:
	case c.Storage == nil || c.Storage.Overlap == nil || c.Storage.Overlap.RowGroups < 2:
		panels = panels[:2]
	case hasNoScale:
		panels = panels[1:]
	default:
		panels = slices.Delete(panels, 1, 2)
	}
	for i, draw := range panels {
		width := (i+1)*cells/len(panels) - i*cells/len(panels)
		panel := draw(p, c, width-paneMargin, height-2)
		box := boxed(text.Box{Title: panel.Title, Note: panel.Note}, text.Indent(panel.Lines, 1), width, height)
		if i > 0 {
			box = beside(all, box)
		}
		all = box
	}
	return all
}

// openColumn shows all that is known of a column, also on a terminal too small for the charts.
func (s *profileScreen) openColumn() {
	p, c := s.profile, s.column()
	s.work.read(text.Info.Text(view.ColumnName(c)), func(cells int) []text.Line {
		lines := view.ColumnFacts(p, c, cells)
		for _, draw := range []panelOf{view.HistogramPanel, view.FrequentPanel, view.StoragePanel} {
			panel := draw(p, c, cells, chartLines-1)
			for len(panel.Lines) > 0 && panel.Lines[0] == nil {
				panel.Lines = panel.Lines[1:]
			}
			lines = slices.Concat(lines, []text.Line{nil, text.Spread(panel.Title.With(text.Bold), panel.Note, cells)},
				panel.Lines)
		}
		return lines
	})
}

func (s *profileScreen) actions() []action {
	w, p := s.work, s.profile
	filesHint := "files"
	if s.on == &s.files {
		filesHint = "columns"
	}
	copyAll := func() tea.Cmd { return w.copyLines("the profile", view.ProfileReport(p, kindOf, pipedCells)) }
	return append(when(p != nil,
		s.on.rowKey("move"),
		bind("enter", "details", "show all about a column", just(s.openColumn)).
			when(s.on == &s.columns && s.column() != nil),
		bind("f", filesHint, "list the files, or the columns", just(func() { s.cycle(1, &s.columns, &s.files) })),
		w.searchKey(), copyKey(copyAll),
	), bind("d", "read again", "read the table again", just(func() { s.due = true })).
		when(p != nil && w.activity == nil).hinted(p != nil && p.Status == record.Cancelled))
}
