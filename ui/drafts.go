package ui

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/daftui/daftui/ui/internal/text"
)

// draftDelay is how long the typing must pause before the draft is written.
const draftDelay = 300 * time.Millisecond

// drafts keeps what the user has typed on disk, so that no way of leaving loses it, not even a crash.
// Each query that is edited has one draft, which follows the edits until another query takes its place.
type drafts struct {
	bench Workbench
	// unedited is the current query as it was opened, and current is its draft once it has been edited.
	unedited string
	current  *draft
	all      []*draft
}

type draft struct {
	id    string
	timer *time.Timer
	// writing orders the writes. It is not mu, so that a key never waits for the disk.
	writing sync.Mutex
	mu      sync.Mutex
	sql     string
}

// open says that another query has taken the editor.
func (d *drafts) open(sql string) { d.unedited, d.current = sql, nil }

// note is given the editor's text after every message.
func (d *drafts) note(sql string) {
	if d.current == nil {
		if sql == d.unedited {
			return
		}
		fresh := &draft{id: d.bench.NewDraft()}
		// A write that fails is tried again, and reported, by close.
		fresh.timer = time.AfterFunc(draftDelay, func() { _, _ = fresh.write(d.bench) })
		d.current, d.all = fresh, append(d.all, fresh)
	}
	if sql == d.unedited {
		sql = "" // Every edit was undone.
	}
	d.current.mu.Lock()
	defer d.current.mu.Unlock()
	if sql != d.current.sql {
		d.current.sql = sql
		d.current.timer.Reset(draftDelay)
	}
}

func (d *draft) write(bench Workbench) (path string, err error) {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.mu.Lock()
	sql := d.sql
	d.mu.Unlock()
	return bench.KeepDraft(d.id, sql)
}

// discard deletes a draft of this or an earlier start. One whose text is still in the editor is written again.
func (d *drafts) discard(id string) error {
	for _, own := range d.all {
		if own.id == id {
			own.mu.Lock()
			own.sql = ""
			own.mu.Unlock()
		}
	}
	_, err := d.bench.KeepDraft(id, "")
	return err
}

// close writes every draft and says where it is. One that cannot be written is printed.
func (d *drafts) close(out io.Writer) {
	for _, draft := range d.all {
		draft.timer.Stop()
		switch path, err := draft.write(d.bench); {
		case err != nil:
			fmt.Fprintf(out, "An edited query could not be kept (%s). It was:\n\n", text.Safe(err.Error()))
			for line := range strings.SplitSeq(draft.sql, "\n") {
				fmt.Fprintln(out, text.Safe(line))
			}
		case path != "":
			fmt.Fprintln(out, "An edited query was not run. It is in the explorer's history, and in", text.Safe(path))
		}
	}
}
