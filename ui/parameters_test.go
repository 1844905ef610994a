package ui

import (
	"context"
	"slices"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

// noting is a workbench that keeps the parameters of its last run.
type noting struct {
	*playback
	params []string
}

func (n *noting) Start(ctx context.Context, query Query, settings Settings) (Job, error) {
	n.params = settings.Params
	return n.playback.Start(ctx, query, settings)
}

func TestMissingParametersAreAskedFor(t *testing.T) {
	bench := &noting{playback: newPlayback(t)}
	options := Options{Query: Query{SQL: "select :low , :high"}}
	options.Settings.Params = []string{"low=1", "other=2"}
	d := drive(t, bench, options, 100, 30).expect("Parameters", "low +1", "▸ high", "enter plan")
	d.do("enter").expect("high needs a value").do("esc r").expect("enter run")
	ran := func(want ...string) {
		t.Helper()
		if d.expect("done"); !slices.Equal(bench.params, want) {
			t.Errorf("ran with %q, want %q", bench.params, want)
		}
	}
	d.do("9 enter")
	ran("low=1", "high=9")
	d.do("v 0 enter")
	ran("low=10", "high=9")

	d.setQuery(Query{SQL: "select :high"})
	d.do("r").expect("Parameters", "high +9")
}

func TestTheHeaderSaysWhySQLiteRanAQuery(t *testing.T) {
	bench := newPlayback(t)
	run := bench.adaptive
	run.Engine, run.Dialect, run.Mode = record.EngineSQLite, record.DialectSQLite, ""
	run.Handover = &record.Handover{Reason: "full_text", Detail: "it uses MATCH"}
	explore(t, bench, 120, 30).do("r").
		expect("handed to SQLite · sqlite dialect · it uses MATCH", "because it uses MATCH")
}
