package ui

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

func recordedProfile() (p *record.Profile, _ error) {
	content, err := os.ReadFile("testdata/profile.json.gz")
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&p)
	}
	return p, err
}

// Profile gives the recorded one. While a query would be live, it stops after the metadata until it is cancelled.
func (p *playback) Profile(
	ctx context.Context, table string, _ Settings, progress func(*record.Profile, int, int),
) (*record.Profile, error) {
	profile, err := recordedProfile()
	switch {
	case err != nil || table == "broken":
		return nil, errors.Join(err, errors.New("the footer is cut short"))
	case p.live == nil:
		if p.changeProfile != nil {
			p.changeProfile(profile)
		}
		return profile, nil
	}
	for i, c := range profile.Columns {
		profile.Columns[i] = record.ColumnProfile{
			Name: c.Name, Path: c.Path, Type: c.Type, Nulls: c.Nulls, Min: c.Min, Max: c.Max, Storage: c.Storage,
		}
	}
	profile.Status = record.Running
	progress(profile.Clone(), 1, 4)
	<-ctx.Done()
	profile.Status = record.Cancelled
	return profile, ctx.Err()
}

// shifted stands for a sorted result.
type shifted struct{ *playedJob }

func (r shifted) Cells(window Window) ([][]Cell, error) {
	window.Row += 1000
	return r.playedJob.Cells(window)
}

func (j *playedJob) Sort(context.Context, int, bool) (Sheet, error) { return shifted{j}, nil }

func (j *playedJob) Count(context.Context, int, int) (*Counts, error) {
	return &Counts{Distinct: 250, Rows: 3_000_000, Values: []ValueCount{
		{Cell{Text: "PERU"}, 1_500_000}, {Cell{Null: true}, 750_000}, {Cell{Text: "NULL"}, 300_000},
		{Cell{Text: "東京\x1b[2J"}, 1000}, {Cell{}, 1},
	}}, nil
}

const toProfile = "1 l d"

func TestGoldenProfiles(t *testing.T) {
	bench := newPlayback(t)
	for _, scene := range []struct {
		name, keys    string
		width, height int
	}{
		{"profile-132x36", toProfile + " j", 132, 36},
		{"profile-80x24", toProfile + " j j j", 80, 24},
		{"profile-60x16", toProfile, 60, 16},
		{"profile-column", toProfile + " j j j j j j enter", 80, 56},
		{"profile-files", toProfile + " f", 80, 16},
		{"results-sorted", "r 6 l o o", 80, 16},
		{"results-counted", "r 6 f", 80, 16},
	} {
		t.Run(scene.name, func(t *testing.T) {
			golden(t, scene.name, trimmed(explore(t, bench, scene.width, scene.height).do(scene.keys).shown()))
		})
	}
}

func TestAProfileShowsMetadataAtOnceAndCanBeCancelled(t *testing.T) {
	bench := newPlayback(t)
	bench.live = bench.adaptive
	d := explore(t, bench, 132, 36).do("1 l")
	d.send(keyMessage("d"))
	d.until(func() bool { return strings.Contains(d.shown(), "ride_id") })
	d.expect("profiling lineitem .* 25%", `ride_id +bigint +~0 +… +… +~1 `, "Reading…", "reads ~1 of")
	d.do("esc").expect("incomplete", `ride_id +bigint +~0 +– `, "Not measured")
	bench.live = nil
	d.do("d").expect("ride_id +bigint +0 +unique").do("esc").expect("Tables", "not Profile of")
	d.do("j d").expect("the footer is cut short").do("esc").expect("Tables", "not Profile of")
}

func TestAProfileFitsEverySizeWhateverItHolds(t *testing.T) {
	bench := newPlayback(t)
	for _, change := range []func(*record.Profile){
		func(*record.Profile) {},
		func(p *record.Profile) { p.Columns, p.Files, p.Rows = nil, nil, nil },
		func(p *record.Profile) {
			visitFields(reflect.ValueOf(p), func(name string, field reflect.Value) {
				if field.Kind() == reflect.String && name != "Error" {
					field.SetString(strings.Repeat("東\x1b[2J\n/", 30))
				}
			})
		},
	} {
		bench.changeProfile = change
		for _, size := range [][2]int{{40, 10}, {40, 19}, {60, 16}, {108, 19}, {250, 70}} {
			d := explore(t, bench, size[0], size[1])
			for key := range strings.FieldsSeq(toProfile + " j j j j j j j enter esc d G f G y f tab") {
				d.do(key).expectWellFormed()
			}
		}
	}
}

func TestSortingCyclesAndNeedsTheWholeResult(t *testing.T) {
	bench := newPlayback(t)
	d := explore(t, bench, 120, 20).do("r 6 l j j o").expect(`by \w+ ▲`, "row 1 of", `│ +1000 │`, "o reverse")
	d.do("o").expect(`by \w+ ▼`, "o unsort").do("o").expect("not [▲▼]", `not │ +1000 │`)
	d.do("o r").expect("not [▲▼]")
	bench.rowCount = 3
	d.do("r o").expect("needs the whole result", "not ▲")
}
