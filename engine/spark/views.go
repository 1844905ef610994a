package spark

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/sources"
)

// resolve makes the views that a query needs, and returns its columns. A view keeps the files that it found when it
// was made, so each query makes its views anew.
func (s *session) resolve(ctx context.Context, query *boundQuery) ([]connect.Column, error) {
	// A word that matches a view may be a column or an alias. So a view that
	// cannot be made is a fault only if Spark then misses it.
	s.warnings = nil
	faults, seen := map[string]error{}, map[string]bool{}
	for _, t := range scan(query.text) {
		name := strings.ToLower(t.text)
		if seen[name] || !t.isName() {
			continue
		}
		seen[name] = true
		if err := s.remake(ctx, name); isRefusal(err) {
			faults[name] = err
		} else if err != nil {
			return nil, err
		}
	}
	for {
		columns, err := s.remote.Columns(ctx, query.Statement)
		if errorClass(err) != "TABLE_OR_VIEW_NOT_FOUND" {
			// The catalog's table of the same name must not stand in for the user's source.
			if err == nil && len(faults) > 0 {
				err = firstUsedAsTable(query.text, faults)
			}
			return columns, err
		}
		name := missingTable(err)
		if fault := faults[strings.ToLower(name)]; fault != nil {
			return nil, fault
		}
		_, made := s.made[strings.ToLower(name)]
		found, fault := false, error(nil)
		if !made {
			found, fault = s.makeChild(ctx, name)
		}
		if !found {
			return nil, cmp.Or(fault, s.adviseOnMissing(query.explainError(err), name))
		}
	}
}

// adviseOnMissing adds what Spark cannot know: the names of the sources, and where a table was looked for.
func (s *session) adviseOnMissing(err error, name string) error {
	fault, inSQL := errors.AsType[*sqlerr.Error](err)
	if !inSQL {
		return err
	}
	var names, searched []string
	for _, view := range s.cluster.views {
		if names = append(names, view.Name); view.mayHideTables() {
			searched = append(searched, view.Path)
		}
	}
	if nearest := parse.Nearest(name, names); nearest != "" {
		return fault.WithHint("did you mean %s?", nearest)
	}
	if len(searched) > 0 {
		return fault.WithHint("the cluster reads no %s or %[1]s.parquet in %s; check the path, and its access to it",
			name, strings.Join(searched, " or "))
	}
	return fault
}

// mayHideTables reports whether the view may be a folder that this machine cannot list.
func (v View) mayHideTables() bool {
	_, err := os.Stat(v.Path)
	return err != nil && !strings.HasSuffix(v.Path, ".parquet")
}

// isRefusal tells a fault in a source from a fault in the connection.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*sqlerr.Error](err)
	return refused
}

func firstUsedAsTable(sql string, faults map[string]error) error {
	tokens := scan(sql)
	for i := 1; i < len(tokens); i++ {
		fault := faults[strings.ToLower(tokens[i].text)]
		if fault != nil && tokens[i-1].isKeyword("from", "join", "table") {
			return fault
		}
	}
	return nil
}

// remake makes the view of a name, if a source has that name. If it cannot, it leaves no older view in its place.
func (s *session) remake(ctx context.Context, name string) error {
	old, existed := s.made[name]
	err := s.makeNamed(ctx, name)
	if !existed || !isRefusal(err) {
		return err
	}
	if dropErr := s.remote.DropView(ctx, old.Name); dropErr != nil {
		return dropErr
	}
	delete(s.made, name)
	return err
}

func (s *session) makeNamed(ctx context.Context, name string) error {
	var found []View
	if earlier, made := s.made[name]; made { // It may be a table that was found inside a source.
		found = append(found, earlier)
	}
	for _, view := range s.cluster.views {
		hasItsPath := func(other View) bool { return other.Path == view.Path }
		if strings.EqualFold(view.Name, name) && !slices.ContainsFunc(found, hasItsPath) {
			found = append(found, view)
		}
	}
	switch len(found) {
	case 0:
		return nil
	case 1:
		return s.makeView(ctx, found[0])
	}
	return sqlerr.New("two tables are named %s: %s and %s", name, found[0].Path, found[1].Path).
		WithHint("give one another name with NAME=PATH")
}

// makeChild looks for a table among the children of the folders that this machine cannot list.
func (s *session) makeChild(ctx context.Context, name string) (found bool, fault error) {
	for _, folder := range s.cluster.views {
		if !folder.mayHideTables() || name == "" || strings.ContainsAny(name, "/`*?[{") {
			continue
		}
		for _, child := range []string{name, name + ".parquet"} {
			err := s.makeView(ctx, View{name, strings.TrimSuffix(folder.Path, "/") + "/" + child})
			if _, isEmpty := errors.AsType[noFilesError](err); !isEmpty {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// noFilesError is the fault of a view whose path leads to no Parquet file.
type noFilesError struct{ error }

func (e noFilesError) Unwrap() error { return e.error }

func (s *session) makeView(ctx context.Context, view View) error {
	found, err := s.locate(ctx, view.Path)
	if err == nil {
		err = s.createView(ctx, view, found)
	}
	cannotRead := func(reason string) *sqlerr.Error {
		return sqlerr.New("Spark cannot read table %s at %s: %s", view.Name, view.Path, reason).
			WithHint("the path must lead to Parquet files on the driver and on every executor; " +
				"CSV and JSON lines are for the local engine")
	}
	switch refusal, refused := errors.AsType[*connect.ServerError](err); {
	case errors.Is(err, errNoFiles):
		return noFilesError{cannotRead(err.Error())}
	case errorClass(err) == "DATA_SOURCE_NOT_FOUND" && found.tableFormat != "":
		at := slices.IndexFunc(sources.Managers, func(m sources.Manager) bool { return m.Format == found.tableFormat })
		return sqlerr.New("%s is %s, and this Spark has no reader for that", view.Path, sources.Managers[at].Table).
			WithHint("add that format's package to the server")
	case errorClass(err) == "CANNOT_MERGE_SCHEMAS":
		return cannotRead(firstLine(cmp.Or(refusal.Cause, refusal.Message))).
			WithHint("on Spark a column must have one type in all files; choose files that agree with a glob")
	case refused:
		return cannotRead(summary(refusal))
	case err != nil:
		return err
	}
	s.made[strings.ToLower(view.Name)] = view
	if found.files != nil {
		s.warnings = append(s.warnings, found.files.Warnings...)
	}
	return nil
}

func (s *session) createView(ctx context.Context, view View, found located) error {
	var table connect.Relation
	var err error
	if found.files == nil {
		table, err = readLogged(found.tableFormat, view.Path)
	} else {
		table, err = s.readFiles(ctx, found)
	}
	if err != nil {
		return err
	}
	if found.files == nil || !hasKeys(found.files) {
		return s.remote.CreateView(ctx, backquote(view.Name), table)
	}
	// Spark would take zip=01234 for a number. It reads this setting when the view is made.
	const inference = "spark.sql.sources.partitionColumnTypeInference.enabled"
	before, err := s.remote.Get(ctx, inference)
	if err != nil {
		return err
	}
	if err = s.remote.Set(ctx, map[string]string{inference: "false"}); err == nil {
		err = s.remote.CreateView(ctx, backquote(view.Name), table)
	}
	restoring, cancel := context.WithTimeout(context.WithoutCancel(ctx), connect.ReleaseTimeout)
	defer cancel()
	return cmp.Or(err, s.remote.Set(restoring, before))
}

func backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// tableNames names a scan after the view that has its path. A scan of listed files is named after the
// view with the longest path that covers the first of them.
func tableNames(views map[string]View) plan.Tables {
	return func(location string) string {
		_, location = splitOrigin(location)
		var best View
		for _, view := range views {
			_, path := splitOrigin(strings.TrimSuffix(view.Path, "/"))
			isBetter := cmp.Or(cmp.Compare(len(best.Path), len(view.Path)), cmp.Compare(view.Name, best.Name)) < 0
			if isBetter && (path == location || sources.Covers(path, location)) {
				best = view
			}
		}
		return best.Name
	}
}
