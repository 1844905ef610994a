package ui

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
	"github.com/daftui/daftui/ui/internal/view"
)

// A replay takes replaySteps steps of replayStep each, however long the run took.
const (
	replaySteps = 80
	replayStep  = 70 * time.Millisecond
)

// timelineScreen draws the run against time, and moves the model's moment.
type timelineScreen struct {
	focus
	m       *model
	plot    view.Timeline
	playing bool
	// plays counts starts, so that the ticks of an earlier one die out.
	plays int
}

func (s *timelineScreen) hasRun() bool { return s.m.hasStages() && view.Duration(s.m.run) > 0 }

func (s *timelineScreen) canReplay() bool { return s.hasRun() && s.m.run.Status != record.Running }

func (s *timelineScreen) draw(cells, height int) []text.Line {
	m := s.m
	if !m.hasStages() {
		return m.withoutPlan("Timeline", cells, height)
	}
	if !s.hasRun() {
		return placeholder("Timeline", cells, height, text.Bold.Text("No times yet"),
			text.Dim.Text("A run draws its stages, workers, memory and spill here."), nil, hintRow(hint{"r", "run"}))
	}
	s.plot = view.NewTimeline(m.run, cells-paneMargin)
	var readout []text.Line
	switch {
	case m.moment != nil:
		readout = s.plot.Readout(*m.moment)
	case s.canReplay():
		readout = []text.Line{view.Leading(view.Totals(m.run), cells-paneMargin), text.Dim.Text("← → put a cursor on any moment; space replays the run.")}
	}
	if height >= 20 {
		readout = append([]text.Line{text.Faint.Repeat("─", cells-paneMargin)}, text.Pad(readout, cells-paneMargin, 2)...)
	} else if m.moment == nil {
		readout = nil
	}
	room := height - 2 - len(readout)
	lines := text.Pad(s.plot.Draw(room, m.moment), cells-paneMargin, room)
	point := &pointTag{func(x int) tea.Cmd {
		s.moveTo(s.plot.Moment(x - s.plot.Left))
		return nil
	}}
	for y := range lines {
		lines[y] = lines[y].Tag(point)
	}
	return text.Box{Title: text.Plain.Text("Timeline"), Focused: true}.Draw(text.Indent(append(lines, readout...), 1), cells, height)
}

func (s *timelineScreen) moveTo(moment float64) {
	if s.canReplay() {
		s.m.moment, s.playing = &moment, false
	}
}

func (s *timelineScreen) press(key string) (tea.Cmd, bool) {
	if !s.canReplay() {
		return nil, false
	}
	now := view.Duration(s.m.run)
	if s.m.moment != nil {
		now = *s.m.moment
	}
	switch key {
	case "left", "right", "H", "L", "shift+left", "shift+right":
		column := s.plot.Column(now) + stepOf(key, "left", "right") + 10*(stepOf(key, "H", "L")+stepOf(key, "shift+left", "shift+right"))
		if s.m.moment == nil && column >= s.plot.Cells {
			column = 0
		}
		s.moveTo(s.plot.Moment(column))
	case "home":
		s.moveTo(0)
	case "end":
		s.moveTo(s.plot.Moment(s.plot.Cells))
	case "[", "up":
		for _, event := range slices.Backward(view.Events(s.m.run)) {
			if event < now {
				s.moveTo(event)
				break
			}
		}
	case "]", "down":
		for _, event := range view.Events(s.m.run) {
			if event > now || s.m.moment == nil {
				s.moveTo(event)
				break
			}
		}
	case "space":
		return s.togglePlay(), true
	case "enter":
		s.m.stages.reset()
		s.m.visit(onStages)
	default:
		return nil, false
	}
	return nil, true
}

func (s *timelineScreen) togglePlay() tea.Cmd {
	if s.playing = !s.playing && s.canReplay(); !s.playing {
		return nil
	}
	if s.m.moment == nil {
		s.m.moment = record.Known(0.0)
		s.m.stages.reset()
	}
	s.plays++
	return s.tick(s.plays)
}

func (s *timelineScreen) tick(play int) tea.Cmd {
	return tea.Tick(replayStep, func(time.Time) tea.Msg {
		return resume(func() tea.Cmd {
			if !s.playing || play != s.plays {
				return nil
			}
			duration := view.Duration(s.m.run)
			if next := *s.m.moment + duration/replaySteps; next < duration {
				s.m.moment = &next
				return s.tick(play)
			}
			s.m.moment, s.playing = nil, false
			return nil
		})
	})
}

func (s *timelineScreen) hints() []hint {
	switch {
	case !s.canReplay():
		return []hint{{"r", "run"}, {"s", "settings"}}
	case s.m.moment == nil:
		return []hint{{"←→", "cursor"}, {"[ ]", "events"}, {"space", "replay"}, {"r", "run"}, {"s", "settings"}, {"x", "export"}}
	}
	return []hint{{"←→", "cursor"}, {"[ ]", "events"}, {"space", "play or pause"}, {"enter", "stages at this moment"}, {"esc", "end the replay"}}
}

func (s *timelineScreen) clipboard() (what, content string) {
	if !s.hasRun() {
		return "", ""
	}
	return "the timeline", plainText(view.NewTimeline(s.m.run, 100).Draw(len(s.m.run.Stages)+24, s.m.moment))
}
