package ui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

// A replay takes replaySteps steps of replayStep each, however long the run took.
const (
	replaySteps = 80
	replayStep  = 70 * time.Millisecond
)

// replay is shared by the Timeline and Stages screens.
type replay struct {
	// moment is the timeline's cursor, in seconds. While it is set, the stages are shown as they stood then.
	moment  *float64
	playing bool
	// starts counts how often playing has begun, so that a tick from an earlier time can be ignored.
	starts int
}

func (w *workspace) hasTimes() bool { return w.hasStages() && view.Duration(w.run) > 0 }

func (w *workspace) canReplay() bool { return w.hasTimes() && w.run.Status != record.Running }

// replayed is the record as the Stages screen and the header show it.
func (w *workspace) replayed() *record.Run {
	if w.replay.moment == nil {
		return w.run
	}
	return view.At(w.run, *w.replay.moment)
}

func (w *workspace) pauseAt(moment float64) {
	if w.canReplay() {
		w.replay.moment, w.replay.playing = &moment, false
	}
}

func (w *workspace) endReplay() { w.replay.moment, w.replay.playing = nil, false }

func (w *workspace) replayKey() action {
	hint := "replay"
	if w.replay.moment != nil {
		hint = "play or pause"
	}
	return bind("space", hint, "replay the run, or pause", w.togglePlay).when(w.canReplay())
}

func (w *workspace) togglePlay() tea.Cmd {
	if w.replay.playing = !w.replay.playing; !w.replay.playing {
		return nil
	}
	if w.replay.moment == nil {
		w.replay.moment = new(0.0)
		w.tell(replayEntered{})
	}
	w.replay.starts++
	return w.tick(w.replay.starts)
}

func (w *workspace) tick(start int) tea.Cmd {
	return tea.Tick(replayStep, func(time.Time) tea.Msg {
		return resume(func() tea.Cmd {
			if !w.replay.playing || start != w.replay.starts {
				return nil
			}
			duration := view.Duration(w.run)
			if next := *w.replay.moment + duration/replaySteps; next < duration {
				w.replay.moment = &next
				return w.tick(start)
			}
			w.endReplay()
			return nil
		})
	})
}
