package spark

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/planner/parse"
)

// resolve makes the views that a query needs, and returns its columns.
func (s *session) resolve(ctx context.Context, sql string) ([]connect.Column, error) {
	// A word that matches a view may be a column or an alias. So a view that
	// cannot be made is a fault only if Spark then misses it.
	faults := map[string]error{}
	for _, t := range scan(sql) {
		name := strings.ToLower(t.text)
		if _, made := s.made[name]; made || !t.isName() || faults[name] != nil {
			continue
		}
		if err := s.makeNamed(ctx, name); isRefusal(err) {
			faults[name] = err
		} else if err != nil {
			return nil, err
		}
	}
	for {
		columns, err := s.remote.Columns(ctx, sql)
		if errorClass(err) != "TABLE_OR_VIEW_NOT_FOUND" {
			// The catalog's table of the same name must not stand in for the user's source.
			if err == nil && len(faults) > 0 {
				err = firstUsedAsTable(sql, faults)
			}
			return columns, err
		}
		name := missingTable(err)
		if fault := faults[strings.ToLower(name)]; fault != nil {
			return nil, fault
		}
		if _, made := s.made[strings.ToLower(name)]; made || !s.makeChild(ctx, name) {
			return nil, s.adviseOnMissing(explainError(err, sql), name)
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
		return fault.WithHint("the cluster reads no %s or %[1]s.parquet in %s; check the path, and its access to it", name, strings.Join(searched, " or "))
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
		if fault := faults[strings.ToLower(tokens[i].text)]; fault != nil && tokens[i-1].isKeyword("from", "join", "table") {
			return fault
		}
	}
	return nil
}

func (s *session) makeNamed(ctx context.Context, name string) error {
	var found []View
	for _, view := range s.cluster.views {
		if strings.EqualFold(view.Name, name) && !slices.ContainsFunc(found, func(v View) bool { return v.Path == view.Path }) {
			found = append(found, view)
		}
	}
	switch len(found) {
	case 0:
		return nil
	case 1:
		return s.makeView(ctx, found[0])
	}
	return sqlerr.New("two tables are named %s: %s and %s", name, found[0].Path, found[1].Path).WithHint("give one another name with NAME=PATH")
}

// makeChild looks for a table among the children of the folders that this machine cannot list.
func (s *session) makeChild(ctx context.Context, name string) bool {
	for _, folder := range s.cluster.views {
		if !folder.mayHideTables() || name == "" || strings.ContainsAny(name, "/`*?[{") {
			continue
		}
		for _, child := range []string{name, name + ".parquet"} {
			if s.makeView(ctx, View{name, strings.TrimSuffix(folder.Path, "/") + "/" + child}) == nil {
				return true
			}
		}
	}
	return false
}

func (s *session) makeView(ctx context.Context, view View) error {
	path, options := readOptions(view.Path)
	err := s.remote.CreateParquetView(ctx, "`"+strings.ReplaceAll(view.Name, "`", "``")+"`", path, options)
	if refusal, refused := errors.AsType[*connect.ServerError](err); refused {
		return sqlerr.New("Spark cannot read table %s at %s: %s", view.Name, view.Path, firstLine(refusal.Message)).
			WithHint("the path must lead to Parquet files on the driver and on every executor")
	}
	if err == nil {
		s.made[strings.ToLower(view.Name)] = view
	}
	return err
}

// readOptions makes Spark read a path that exists here as the local engine does.
// Left alone it takes the path for a pattern, leaves out the files in plain
// subfolders without a word, and fails on a README.
func readOptions(path string) (string, map[string]string) {
	info, err := os.Stat(path)
	if err != nil {
		return path, nil
	}
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(path)
	if !info.IsDir() {
		return literal, nil
	}
	options := map[string]string{}
	var named, others bool
	_ = fs.WalkDir(os.DirFS(path), ".", func(inside string, entry fs.DirEntry, err error) error {
		if err != nil || inside == "." {
			return err
		}
		name := entry.Name()
		switch hidden := strings.ContainsAny(name[:1], "._") && !strings.Contains(name, "="); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden:
		case entry.IsDir():
			if !strings.Contains(name, "=") {
				options["recursiveFileLookup"] = "true"
			}
		case filepath.Ext(name) == ".parquet":
			named = true
		default:
			others = others || !startsAsParquet(filepath.Join(path, inside))
		}
		return nil
	})
	if named && others {
		options["pathGlobFilter"] = "*.parquet"
	}
	return literal, options
}

func startsAsParquet(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	return string(head(path, 4)) == "PAR1"
}

// tableNames names a scan after the view that has its path.
func tableNames(views map[string]View) plan.Tables {
	return func(location string) string {
		location = strings.TrimPrefix(location, "file:")
		best := ""
		for _, view := range views {
			path := strings.TrimSuffix(strings.TrimPrefix(view.Path, "file://"), "/")
			if matches, _ := filepath.Match(path, location); (matches || path == location) && (best == "" || view.Name < best) {
				best = view.Name
			}
		}
		return best
	}
}
