package ui

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// Below this size only a request for more room is drawn.
const (
	leastWidth  = 40
	leastHeight = 10
)

// Below this width, the Stages screen gives a run's totals itself.
const totalsInHeader = 120

var screenNames = [screenCount]struct{ full, short string }{
	{"Query", "SQL"}, {"Plan", "Plan"}, {"Stages", "Stages"}, {"Timeline", "Time"}, {"Compare", "Diff"}, {"Results", "Rows"}, {"TPC-H", "TPC-H"},
}

// hint is a key and what it does.
type hint struct{ key, action string }

func (h hint) line() text.Line {
	return text.Cat((text.Accent | text.Bold).Text(h.key), text.Dim.Text(" "+h.action)).Tag(keyTag(h.key))
}

func (m *model) frame() []text.Line {
	if m.width < leastWidth || m.height < leastHeight {
		return text.Pad(text.Middle([]text.Line{text.Dim.Text("daftui needs more room"), text.Dim.Text("? help  q quit")}, m.width, m.height), m.width, m.height)
	}
	height := m.height - 3
	body := text.Pad(m.screen().draw(m.width, height), m.width, height)
	if m.dialog != nil {
		body = text.Overlay(body, m.dialog.draw(m.width, height))
	}
	return slices.Concat(m.header(), body, []text.Line{m.footer()})
}

func (m *model) header() []text.Line {
	run := m.replayed()
	about := text.Dotted(text.Bold.Text(m.query.Label), text.Plain.Text(view.Sources(m.sources())), text.Change.Text(m.settings.Mode))
	tabs, status := m.tabs(), m.status(run)
	var totals []text.Line
	if run != nil {
		var next text.Line
		if run.Mode != m.settings.Mode && m.job != nil {
			next = text.Warn.Text(" next: " + m.settings.Mode)
		}
		about, totals = text.Cat(view.Context(run, m.width-status.Width()-next.Width()-12), next), view.Totals(run)
	}
	title := text.Cat((text.Accent | text.Reverse | text.Bold).Text(" daftui "), text.Gap(1), about)
	room := m.width - tabs.Width() - 3
	summary := view.Leading(totals, room)
	if summary.Width() > room || m.active == onStages && m.width < totalsInHeader {
		summary = nil
	}
	return []text.Line{
		text.Spread(title, text.Cat(status.Clip(m.width*2/3), text.Gap(1)), m.width),
		text.Cat(tabs, text.Cat(summary, text.Gap(1)).Right(m.width-tabs.Width())).Fit(m.width),
	}
}

// sources are those that the explorer was started with.
func (m *model) sources() (sources []record.Source) {
	for _, path := range m.options.Sources {
		sources = append(sources, record.Source{Path: path})
	}
	return sources
}

func (m *model) status(run *record.Run) text.Line {
	bar := min(m.width/8, 20)
	switch a := m.activity; {
	case a != nil && (a.kind != running || run == nil || run.Status != record.Running):
		return text.Join(text.Gap(1), (text.Accent | text.Bold).Text("● "+a.label).Clip(m.width/3), meter(a.progress, bar))
	case run == nil:
		return nil
	case m.moment != nil:
		return text.Cat((text.Info | text.Bold).Text("◀ replay "), text.Plain.Text(figure.Seconds(*m.moment)+" of "+figure.Seconds(view.Duration(m.run))))
	case run.Status == record.Running:
		return text.Join(text.Gap(1), view.Status(run.Status), text.Bold.Text(figure.Of(run.Seconds, figure.Seconds)), meter(run.Progress, bar))
	case run.Seconds != nil:
		return text.Cat(view.Status(run.Status), text.Bold.Text(" "+figure.Seconds(*run.Seconds)))
	}
	return view.Status(run.Status)
}

func (m *model) tabs() text.Line {
	var tabs text.Line
	for i, names := range screenNames {
		name, after := names.full, text.Gap(1)
		if m.width < 72 {
			after = nil
			if i != m.active {
				name = names.short
			}
		}
		tab := text.Cat(text.Dim.Textf(" %d ", i+1), text.Plain.Text(name), after)
		if i == m.active {
			tab = text.Cat((text.Accent|text.Bold).Textf("▸%d %s", i+1, name), after).With(text.Selected)
		}
		tabs = text.Cat(tabs, tab.Tag(screenTag(i)))
	}
	return tabs
}

func (m *model) footer() text.Line {
	always := text.Cat(hint{"?", "help"}.line(), text.Gap(2), hint{"q", "quit"}.line(), text.Gap(1))
	hints := m.screen().hints()
	switch {
	case m.dialog != nil:
		hints, always = m.dialog.hints(), nil
	case m.search.field != nil:
		field := text.Cat(text.Accent.Text(" / "), m.search.field.DrawField(m.width/2))
		return text.Spread(text.Join(text.Gap(2), field, m.notice), text.Dim.Text("enter find  esc cancel "), m.width)
	case m.editor.editing:
		always = text.Cat(text.Dim.Text("esc, then "), hint{"?", "help"}.line(), text.Gap(1))
	case m.search.needle != "":
		hints = append([]hint{{"n", "next"}, {"N", "previous"}, {"esc", "clear"}}, hints...)
	case m.activity != nil:
		hints = append([]hint{{"esc", "cancel"}}, slices.DeleteFunc(hints, func(h hint) bool { return h.key == "esc" })...)
	case m.back != m.active && !slices.ContainsFunc(hints, func(h hint) bool { return h.key == "esc" }):
		hints = append([]hint{{"esc", "back"}}, hints...)
	}
	shown := m.notice
	if shown == nil {
		for _, h := range hints {
			if longer := text.Join(text.Gap(2), shown, h.line()); longer.Width() <= m.width-always.Width()-3 {
				shown = longer
			}
		}
	}
	return text.Spread(text.Cat(text.Gap(1), shown), always, m.width)
}

// placeholder fills a screen that has nothing to show yet.
func placeholder(title string, cells, height int, lines ...text.Line) []text.Line {
	return text.Box{Title: text.Plain.Text(title), Focused: true}.Draw(text.Middle(lines, cells-2, height-2), cells, height)
}

func hintRow(hints ...hint) text.Line {
	lines := make([]text.Line, len(hints))
	for i, h := range hints {
		lines[i] = h.line()
	}
	return text.Join(text.Gap(3), lines...)
}

// withoutPlan fills a screen when there is no record, or only that of a query that could not be planned.
func (m *model) withoutPlan(title string, cells, height int) []text.Line {
	switch {
	case m.isBusy(opening):
		return placeholder(title, cells, height, text.Bold.Text(m.activity.label), nil, meter(m.activity.progress, min(cells/2, 40)))
	case m.run != nil && m.run.Error != nil:
		lines := slices.Concat([]text.Line{nil}, view.Fault(m.run.SQL, m.run.Error, cells-6), []text.Line{nil, hintRow(hint{"1", "edit the query"}, hint{"a", "add a source"})})
		return text.Box{Title: text.Plain.Text(title), Focused: true}.Draw(text.Indent(lines, 2), cells, height)
	case m.run != nil && m.run.Status != record.Running:
		return placeholder(title, cells, height, text.Dim.Text("This record holds no stages."))
	case m.hasQuery():
		return placeholder(title, cells, height, text.Dim.Text("Planning "+cmp.Or(m.query.Label, "the query")+"…"))
	}
	return placeholder(title, cells, height, text.Bold.Text("No query yet"), nil, hintRow(hint{"1", "write or pick one"}, hint{"a", "add a source"}))
}

func (m *model) hasStages() bool { return m.run != nil && len(m.run.Stages) > 0 }
