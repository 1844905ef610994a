package sources

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// What a caller needs to have SQLite run a whole query.
type (
	Statement    = sqlite.Statement
	Refusal      = sqlite.Refusal
	Step         = sqlite.Step
	Work         = sqlite.Work
	ResultColumn = sqlite.ResultColumn
	Cells        = capi.Cells
	StorageClass = capi.Kind
)

// The storage classes of SQLite's values.
const (
	Integer = capi.Integer
	Real    = capi.Real
	Text    = capi.Text
	Blob    = capi.Blob
	Null    = capi.Null
)

// ErrNotOneQuery is the Refusal of a text that is empty, would write, or holds several statements.
var ErrNotOneQuery = sqlite.ErrNotOneQuery

// MisfitError says that a SQLite column has values of several types. Options.TextColumns reads it.
type MisfitError = sqlite.MisfitError

// HasDatabase reports whether any source is a SQLite file.
func (s *Set) HasDatabase() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.sources, isDatabase)
}

func isDatabase(src source) bool { return src.kind == kindDatabase }

// Prepare has SQLite compile a whole query on the SQLite sources. The statement outlives the catalog.
func (c *Catalog) Prepare(ctx context.Context, sql string, parameters param.Values) (*Statement, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := sqlite.Request{SQL: sql, Parameters: parameters}
	if err := c.chooseFiles(ctx, &request); err != nil {
		return nil, err
	}
	statement, err := sqlite.Prepare(ctx, request, c.options)
	if err != nil {
		return nil, err
	}
	// A file that the query does not read must not stay locked. A pragma's function does not tell which it reads.
	read := statement.FilesRead()
	if len(read) == 0 || len(read) == len(request.Files) || strings.Contains(strings.ToLower(sql), "pragma_") {
		return statement, nil
	}
	statement.Close()
	request.Files = read
	return sqlite.Prepare(ctx, request, c.options)
}

// chooseFiles finds the databases that a query may read: those whose name, or the name of one of whose tables,
// is somewhere in its text. SQLite opens at most 11 at once.
func (c *Catalog) chooseFiles(ctx context.Context, request *sqlite.Request) error {
	defer c.closeUnused()
	withoutQuotes := strings.NewReplacer(`"`, "", "`", "", "'", "")
	text := withoutQuotes.Replace(strings.ToLower(request.SQL))
	mentions := func(name string) bool { return strings.Contains(text, withoutQuotes.Replace(strings.ToLower(name))) }
	request.Ambiguous = map[string]error{}
	for _, src := range c.sources {
		if !isDatabase(src) || len(c.sources) == 1 {
			continue
		}
		names, err := c.tablesOf(ctx, src)
		if err != nil {
			return err
		}
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !mentions(name) })
		if len(names) > 0 || mentions(src.Name) {
			request.Files = append(request.Files, fileOf(src, request.Files))
		}
		for _, name := range slices.DeleteFunc(names, sqlite.IsInternal) {
			found, err := c.named(ctx, "", name)
			if err != nil {
				return err
			}
			if len(found) > 1 {
				request.Ambiguous[types.FoldASCII(name)] = clash(name, found)
			}
		}
	}
	if first := slices.IndexFunc(c.sources, isDatabase); first >= 0 && len(request.Files) == 0 {
		request.Files = append(request.Files, fileOf(c.sources[first], nil))
	}
	return nil
}

// fileOf keeps a source's name, unless SQLite or an earlier file has taken it.
func fileOf(src source, earlier []sqlite.File) sqlite.File {
	name := types.FoldASCII(src.Name)
	hasName := func(file sqlite.File) bool { return file.Name == name }
	if name == "temp" || name == "main" && len(earlier) > 0 || slices.ContainsFunc(earlier, hasName) {
		name = fmt.Sprintf("%s (%d)", name, len(earlier)+1)
	}
	return sqlite.File{Name: name, Path: src.Path}
}
