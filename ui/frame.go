package ui

import (
	"slices"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

const (
	// Below this size only a request for more room is drawn.
	leastWidth, leastHeight = 40, 10
	// frameLines are those of the header and the footer.
	frameLines = 3
	// mostNoticeLines leaves some of the body on show at the least height.
	mostNoticeLines = 5
	// Below this width, the Stages screen gives a run's totals itself.
	totalsInHeader = 120
)

func (m *model) frame() []text.Line {
	if m.width < leastWidth || m.height < leastHeight {
		lines := []text.Line{text.Dim.Text("daftui needs more room"), m.lastHints()}
		return text.Pad(text.Middle(lines, m.width, m.height), m.width, m.height)
	}
	body := text.Pad(m.body(), m.width, m.height-frameLines)
	if m.overlay != nil {
		body = text.Overlay(body, m.overlay())
	}
	footer := m.footer()
	return slices.Concat(m.header(), body[:len(body)+1-len(footer)], footer)
}

func (m *model) header() []text.Line {
	run, mode := m.replayed(), m.mode()
	var sources []record.Source
	for _, path := range m.sources {
		sources = append(sources, record.Source{Path: path})
	}
	about := text.Dotted(text.Bold.Text(m.query.Label), text.Plain.Text(view.Sources(sources)), text.Change.Text(mode))
	if run != nil {
		about = text.Dotted(about, text.Dim.Text(run.VersionList()))
	}
	tabs, status := m.tabs(), m.status(run)
	var totals []text.Line
	if run != nil {
		var next text.Line
		if run.Mode != mode && run.Mode != "" && mode != "" && m.job != nil {
			next = text.Warn.Text(" next: " + mode)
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

func (m *model) status(run *record.Run) text.Line {
	bar := min(m.width/8, 20)
	switch a := m.activity; {
	case a != nil && (a.kind != running || run == nil || run.Status != record.Running):
		label := (text.Accent | text.Bold).Text("● " + a.label).Clip(m.width / 3)
		return text.Join(text.Gap(1), label, meter(a.progress, bar))
	case run == nil:
		return nil
	case m.replay.moment != nil:
		place := figure.Seconds(*m.replay.moment) + " of " + figure.Seconds(view.Duration(m.run))
		return text.Cat((text.Info | text.Bold).Text("◀ replay "), text.Plain.Text(place))
	case run.Status == record.Running:
		elapsed := text.Bold.Text(figure.Of(run.Seconds, figure.Seconds))
		return text.Join(text.Gap(1), view.Status(run.Status), elapsed, meter(run.Progress, bar))
	case run.Seconds != nil:
		return text.Cat(view.Status(run.Status), text.Bold.Text(" "+figure.Seconds(*run.Seconds)))
	}
	return view.Status(run.Status)
}

func (m *model) tabs() text.Line {
	var line text.Line
	for i, entry := range screenTable[:tabCount] {
		id, name, after := screenID(i), entry.name, text.Gap(1)
		if m.width < 80 {
			after = nil
			if id != m.active.tab() || m.width < 64 {
				name = entry.short
			}
		}
		tab := text.Cat(text.Dim.Text(" "+id.key()+" "), text.Plain.Text(name), after)
		if id == m.active.tab() {
			tab = text.Cat((text.Accent | text.Bold).Text("▸"+id.key()+" "+name), after).With(text.Selected)
		}
		line = text.Cat(line, tab.Tag(id))
	}
	return line
}

// lastHints end the footer, however little room there is.
func (m *model) lastHints() text.Line {
	return text.Cat(m.helpKey().line(""), text.Gap(2), quitKey().line(""), text.Gap(1))
}

// footer is a notice, or else as many hints as fit. A long notice takes more lines, which cover the body's last.
func (m *model) footer() []text.Line {
	hints, last := footerHints(m.actions()), m.lastHints()
	switch {
	case m.dialog != nil:
		last = nil
	case m.search.field != nil:
		field := text.Cat(text.Accent.Text(" / "), m.search.field.DrawField(m.width/2))
		last = text.Cat(text.Join(text.Gap(2), hints...), text.Gap(1))
		return []text.Line{text.Spread(text.Join(text.Gap(2), field, m.notice), last, m.width)}
	case m.editing:
		last = text.Cat(text.Dim.Text("esc, then "), m.helpKey().line(""), text.Gap(1))
	}
	shown := m.notice
	if shown == nil {
		for _, hint := range hints {
			if longer := text.Join(text.Gap(2), shown, hint); longer.Width() <= m.width-last.Width()-3 {
				shown = longer
			}
		}
	}
	lines := shown.Wrap(m.width - last.Width() - 2)
	lines = lines[:min(len(lines), mostNoticeLines)]
	for i, line := range lines {
		var right text.Line
		if i == len(lines)-1 {
			right = last
		}
		lines[i] = text.Spread(text.Cat(text.Gap(1), line), right, m.width)
	}
	return lines
}
