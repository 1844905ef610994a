package workbench

// This file makes the private copies on which a change to the data is tried, and times the query on them.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

// diskReserve is the room that a copy must leave on its disk.
const diskReserve = 256 << 20

// freeBytes is a variable so that a test needs no small disk.
var freeBytes = machine.FreeBytes

// copier makes a changed copy of some data.
type copier interface {
	// room gives the most bytes that writing the copy takes on disk, or says why the copy is of no use.
	room(ctx context.Context) (int64, error)
	// write makes the copy in an empty folder, and gives what the change would cost the user.
	write(ctx context.Context, folder string) (record.Cost, error)
	pathIn(folder string) string
	// reading gives the sources, and the edits of the SQL, by which the query reads the copy in a folder.
	reading(ctx context.Context, folder string) ([]string, []edit, error)
}

func (s *tuning) tryProposal(ctx context.Context, p proposal, share time.Duration) {
	s.announce(p.Change)
	tried, edits := s.asGiven(), p.edits
	if p.copy != nil {
		folder, cost, err := s.makeCopy(ctx, p)
		defer func() {
			wins := func(e record.Experiment) bool { return e.Cost == &cost && e.Wins() }
			if s.held != nil && slices.ContainsFunc(s.result.Experiments, wins) {
				p.made.path = p.copy.pathIn(folder)
				*s.held = append(*s.held, p.made)
			} else if s.Keep == "" {
				_ = os.RemoveAll(folder) // What stays goes with the scratch folder.
			}
		}()
		if err == nil {
			tried.sources, edits, err = p.copy.reading(ctx, folder)
		}
		if err != nil {
			s.giveUp(ctx, p.Kind, p.Change, err)
			return
		}
		if p.Cost, edits = &cost, append(edits, p.edits...); s.Keep != "" {
			p.Kept = folder
		}
	}
	tried.query.SQL = edited(tried.query.SQL, edits)
	index, indexes := p.copy.(*indexedCopy)
	if indexes {
		p.made = heldCopy{target: s.lasting(index.original), steps: s.command("sqlite3", index.original, p.Statement)}
	}
	if p.Command = p.made.String(); !indexes {
		s.tryTrial(ctx, p.Experiment, s.baseline(), tried, share)
		return
	}
	s.tryTrial(ctx, p.Experiment, s.baseline(), tried, share/2)
	s.tryOnOtherEngine(ctx, p.Experiment, tried, share/2)
}

// tryOnOtherEngine times an index on SQLite too, or on the local engine if the query was given to SQLite.
func (s *tuning) tryOnOtherEngine(ctx context.Context, e record.Experiment, tried trial, share time.Duration) {
	name, where := record.EngineSQLite, ", on SQLite"
	if tried.engine == record.EngineSQLite {
		name, where = record.EngineLocal, ", on daftui's engine"
	}
	e.Change, tried.engine, tried.query.Settings.Dialect = e.Change+where, name, ""
	inputs := ui.Inputs{Sources: tried.sources, SQL: tried.query.SQL}
	tried.sources = slices.DeleteFunc(slices.Clone(tried.sources), func(source string) bool {
		alone, err := engine.Open(ctx, engine.Options{Address: name}, source) // SQLite refuses other sources.
		return err != nil || alone.Close() != nil
	})
	baseline := Variant{Name: asItIs, Engine: s.Engine.On(name), Query: s.Query}
	baseline.Query.Settings.Dialect = ""
	s.planned++
	s.announce(e.Change)
	_, err := baseline.Engine.Explain(ctx, baseline.Query)
	if failure, inQuery := errors.AsType[*engine.Error](err); inQuery {
		s.giveUp(ctx, e.Kind, e.Change, errors.New("that engine cannot run the query: "+failure.Record.Error.Message))
		return
	}
	s.tryTrial(ctx, e, baseline, tried, share)
	s.inputs[e.Change] = inputs
}

func (s *tuning) tryTrial(ctx context.Context, e record.Experiment, baseline Variant, tried trial, share time.Duration) {
	changed, err := engine.Open(ctx, engine.Options{Address: tried.engine}, tried.sources...)
	var c *record.Comparison
	if err == nil {
		defer changed.Close()
		c, err = s.race(ctx, baseline, Variant{Name: "changed", Engine: changed, Query: tried.query}, share)
	}
	if err != nil {
		s.giveUp(ctx, e.Kind, e.Change, err)
		return
	}
	s.add(e, tried, c)
}

// makeCopy gives the folder that holds the copy. Writing it may take half of the time that is left.
func (s *tuning) makeCopy(ctx context.Context, p proposal) (folder string, cost record.Cost, err error) {
	needed, err := p.copy.room(ctx)
	if err == nil {
		err = os.MkdirAll(s.Scratch.Parent, 0o700)
	}
	if err != nil {
		return "", cost, err
	}
	if free, err := freeBytes(s.Scratch.Parent); err == nil && free < needed+diskReserve {
		return "", cost, fmt.Errorf("its copy needs up to %s, and the disk of %s has %s to spare",
			figure.Bytes(needed), s.Scratch.Parent, figure.Bytes(max(free-diskReserve, 0)))
	}
	scratch, err := s.Scratch.Path()
	if err == nil {
		folder, err = makeNumbered(scratch, slug(p.Change))
	}
	if err != nil {
		return "", cost, err
	}
	limit := s.left() / 2
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if cost, err = p.copy.write(limited, folder); err != nil && limited.Err() != nil {
		err = fmt.Errorf("its copy was not written in %s, half of what was left of the budget",
			figure.Seconds(limit.Seconds()))
	}
	if err != nil {
		return "", cost, errors.Join(err, os.RemoveAll(folder))
	}
	if s.Keep == "" {
		return folder, cost, nil
	}
	kept, err := makeNumbered(s.Keep, slug(p.Change))
	if err == nil {
		err = safefile.ReplaceEmpty(folder, kept)
	}
	return kept, cost, err
}

// CheckKeep refuses a folder in which kept copies would become part of a source.
func CheckKeep(e *engine.Engine, folder string) error {
	if CheckFolder(e, folder+"/copy", nil) != nil {
		return refuseSource(folder)
	}
	return nil
}

// makeNumbered makes a private folder, with a number after its name if that is taken.
func makeNumbered(parent, name string) (string, error) {
	path := filepath.Join(parent, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(parent, fmt.Sprint(name, "_", n))
	}
}

// slug makes a short and plain name for a file out of any text.
func slug(text string) string {
	const mostCharacters = 50
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	name := []rune(strings.Join(strings.FieldsFunc(text, isGap), "_"))
	if len(name) == 0 {
		return "table"
	}
	return string(name[:min(len(name), mostCharacters)])
}

func sizeOf(path string) (bytes int64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}

// tableCopy writes a table anew, as Parquet.
type tableCopy struct {
	*tuning
	// from is the table as the query spells it, at places.
	name, from  string
	places      []record.TextSpan
	bytes, rows int64
	// sortBy is SQL. counts says that keys are new, and may have too many values.
	sortBy string
	keys   []string
	counts bool
}

// room allows for a copy that compresses worse than the table, and for the rows that a sort stores and spills.
func (t tableCopy) room(ctx context.Context) (int64, error) {
	const copied, sorted, partitioned = 2, 5, 7
	switch {
	case t.counts:
		return partitioned * t.bytes, t.checkPartitions(ctx)
	case len(t.keys) > 0:
		return partitioned * t.bytes, nil
	case t.sortBy != "":
		return sorted * t.bytes, nil
	}
	return copied * t.bytes, nil
}

func (t tableCopy) pathIn(folder string) string {
	if len(t.keys) > 0 {
		return filepath.Join(folder, slug(t.name))
	}
	return filepath.Join(folder, slug(t.name)+".parquet")
}

func (t tableCopy) write(ctx context.Context, folder string) (cost record.Cost, err error) {
	began, query := time.Now(), t.query(t.selection())
	rows, err := t.Engine.Run(ctx, query)
	if err != nil {
		return cost, err
	}
	defer rows.Close()
	if len(t.keys) > 0 {
		err = t.writePartitions(ctx, t.pathIn(folder), rows, query.Settings)
	} else {
		_, err = writeParquet(t.pathIn(folder), rows, ExportOptions(query.Settings))
	}
	if cost.Seconds = time.Since(began).Seconds(); err == nil {
		cost.Bytes, err = sizeOf(folder)
	}
	return cost, err
}

func (t tableCopy) writePartitions(ctx context.Context, path string, rows *engine.Result, settings engine.Settings) error {
	folder, err := safefile.CreateFolder(path)
	if err != nil {
		return err
	}
	defer folder.Discard()
	if _, err := WritePartitions(ctx, folder, rows, t.keys, settings); err != nil {
		return err
	}
	return folder.Commit()
}

// reading replaces the source of a table that the query calls by a plain name. For any other, it edits the query.
func (t tableCopy) reading(ctx context.Context, folder string) (_ []string, edits []edit, err error) {
	if strings.EqualFold(t.from, parse.Quote(t.name)) || t.from == quoted(t.name, `"`) {
		replaced, err := ReplaceSources(ctx, engine.Options{}, t.Sources, []string{t.name + "=" + t.pathIn(folder)})
		if err == nil && t.plans(ctx, replaced) {
			return replaced, nil, nil
		}
	}
	for _, at := range t.places {
		edits = append(edits, edit{at: at, table: t.name, from: "read_parquet(" + quoted(t.pathIn(folder), "'") + ")"})
	}
	return t.Sources, edits, nil
}

// plans reports whether the query finds its tables in other sources. It may not, if it names a folder before a table.
func (s *tuning) plans(ctx context.Context, sources []string) bool {
	e, err := engine.Open(ctx, engine.Options{}, sources...)
	if err != nil {
		return false
	}
	defer e.Close()
	_, err = e.Explain(ctx, s.Query)
	return err == nil
}

// indexedCopy adds an index to a copy of a SQLite file.
type indexedCopy struct {
	*tuning
	table, statement string
	// room finds the source that has the table: its place among them, its name and its file.
	at             int
	name, original string
}

// room allows for an index as large as the file, and for the sort that builds it.
func (c *indexedCopy) room(ctx context.Context) (int64, error) {
	for i, source := range c.Sources {
		name, tables, err := describeSource(ctx, engine.Options{Address: record.EngineSQLite}, source)
		at := slices.IndexFunc(tables, func(t engine.Table) bool { return strings.EqualFold(t.Name, c.table) })
		if err != nil || at < 0 {
			continue
		}
		if c.original != "" {
			return 0, fmt.Errorf("both %s and %s have a table %s", c.original, tables[at].Path, c.table)
		}
		c.at, c.name, c.original = i, name, tables[at].Path
	}
	if c.original == "" {
		return 0, errors.New("its file is not one of the sources")
	}
	file, err := os.Stat(c.original)
	if err != nil {
		return 0, err
	}
	log, _ := sizeOf(c.original + "-wal") // Most have none.
	return 3 * (file.Size() + log), nil
}

func (c *indexedCopy) pathIn(folder string) string {
	return filepath.Join(folder, filepath.Base(c.original))
}

// write counts only the index as the cost, since the user would add it to the file itself.
func (c *indexedCopy) write(ctx context.Context, folder string) (cost record.Cost, err error) {
	path := c.pathIn(folder)
	if err := sources.CopyDatabase(ctx, c.original, path); err != nil {
		return cost, err
	}
	began := time.Now()
	cost.Bytes, err = sources.AlterCopy(ctx, path, c.statement)
	cost.Seconds = time.Since(began).Seconds()
	return cost, err
}

func (c *indexedCopy) reading(_ context.Context, folder string) ([]string, []edit, error) {
	replaced := slices.Clone(c.Sources)
	if replaced[c.at] = c.pathIn(folder); strings.HasPrefix(c.Sources[c.at], c.name+"=") {
		replaced[c.at] = c.name + "=" + replaced[c.at]
	}
	return replaced, nil, nil
}
