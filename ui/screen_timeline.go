package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// timelineScreen draws the run against time, and moves the moment of the replay.
type timelineScreen struct {
	panes
	plot view.Timeline
}

func newTimelineScreen(w *workspace) screen { return &timelineScreen{panes: panes{work: w}} }

func (s *timelineScreen) layout(cells, height int) block {
	w := s.work
	if !w.hasStages() {
		return w.withoutPlan("Timeline", cells, height)
	}
	if !w.hasTimes() {
		return placeholder("Timeline", cells, height, text.Bold.Text("No times yet"),
			text.Dim.Text("A run draws its stages, workers, memory and spill here."), nil, w.runKey().line(""))
	}
	s.plot = view.NewTimeline(w.run, cells-paneMargin)
	return func() []text.Line { return s.draw(cells, height) }
}

func (s *timelineScreen) draw(cells, height int) []text.Line {
	w, inner, moment := s.work, cells-paneMargin, s.work.replay.moment
	var readout []text.Line
	switch {
	case moment != nil:
		readout = s.plot.Readout(*moment)
	case w.canReplay():
		readout = []text.Line{
			view.Leading(view.Totals(w.run), inner),
			text.Dim.Text("← → put a cursor on any moment; space replays the run."),
		}
	}
	if height >= 20 {
		readout = append([]text.Line{text.Faint.Repeat("─", inner)}, text.Pad(readout, inner, 2)...)
	} else if moment == nil {
		readout = nil
	}
	room := height - 2 - len(readout)
	lines := text.Pad(s.plot.Draw(room, moment), inner, room)
	point := &pointTag{func(x int) { w.pauseAt(s.plot.Moment(x - s.plot.Left)) }}
	for y := range lines {
		lines[y] = lines[y].Tag(point)
	}
	box := text.Box{Title: text.Plain.Text("Timeline"), Focused: true}
	return box.Draw(text.Indent(append(lines, readout...), 1), cells, height)
}

func (s *timelineScreen) actions() []action {
	w, replaying := s.work, s.work.replay.moment != nil
	toEnd := func(step int) {
		if step < 0 {
			w.pauseAt(0)
		} else {
			w.pauseAt(s.plot.Moment(s.plot.Cells))
		}
	}
	showStages := func() {
		w.tell(replayEntered{})
		w.visit(onStages)
	}
	return slices.Concat(
		when(w.canReplay(),
			bindPair(leftRight, "cursor", "move the cursor", s.move),
			bindPair("H L|shift+left shift+right", "", "move it in larger steps", func(step int) { s.move(10 * step) }),
			bindPair(endKeys, "", "", toEnd),
			bindPair("[ ]|up down k j", "events", "previous and next stage or re-plan", s.nextEvent),
			w.replayKey(),
			bind("enter", "stages at this moment", "the stages at that moment", just(showStages)).hinted(replaying),
		),
		when(!replaying, w.runKey(), w.settingsKey(), w.exportKey().when(w.canReplay())),
		[]action{copyKey(s.copy).when(w.hasTimes()).hinted(false)},
	)
}

// now is the cursor's moment, or without a cursor the end of the run.
func (s *timelineScreen) now() float64 {
	if moment := s.work.replay.moment; moment != nil {
		return *moment
	}
	return view.Duration(s.work.run)
}

func (s *timelineScreen) move(columns int) {
	column := s.plot.Column(s.now()) + columns
	if s.work.replay.moment == nil && column >= s.plot.Cells {
		column = 0
	}
	s.work.pauseAt(s.plot.Moment(column))
}

func (s *timelineScreen) nextEvent(direction int) {
	now, events := s.now(), view.Events(s.work.run)
	isNext := func(moment float64) bool { return moment > now || s.work.replay.moment == nil }
	if direction < 0 {
		slices.Reverse(events)
		isNext = func(moment float64) bool { return moment < now }
	}
	if i := slices.IndexFunc(events, isNext); i >= 0 {
		s.work.pauseAt(events[i])
	}
}

func (s *timelineScreen) copy() tea.Cmd {
	w := s.work
	return w.copyLines("the timeline", view.NewTimeline(w.run, 100).Draw(len(w.run.Stages)+24, w.replay.moment))
}
