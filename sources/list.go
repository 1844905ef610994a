package sources

import (
	"context"
	"slices"
	"strings"

	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/sqlite"
)

// Entry is a table, or a source whose tables cannot be listed.
type Entry struct {
	Source Source
	// Schema is set where Name alone would be ambiguous.
	Schema, Name string
	// Path is the child of a folder that holds the table, or else the source's own.
	Path string
	Err  error
}

// mostChildren is how many children a folder can have and still be taken for a folder of tables.
const mostChildren = 200

// List gives the tables that a user would look for, and opens none of them. It
// leaves out the pieces of a folder's table, although queries can name those too.
func (c *Catalog) List(ctx context.Context) []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.closeUnused()
	var entries []Entry
	uses := map[string]int{}
	for _, src := range c.sources {
		names, holdsLog, err := c.namesIn(ctx, src)
		for _, name := range names {
			entries = append(entries, Entry{Source: src.Source, Schema: src.Name, Name: name, Path: c.pathOf(src, name)})
		}
		isItsOnlyChild := len(names) == 1 && strings.EqualFold(names[0], src.Name)
		if err != nil || src.kind != kindDatabase && !isItsOnlyChild && !holdsLog {
			entries = append(entries, Entry{Source: src.Source, Name: src.Name, Path: src.Path, Err: err})
		}
	}
	for _, entry := range entries {
		uses[strings.ToLower(entry.Name)]++
	}
	for i, entry := range entries {
		if uses[strings.ToLower(entry.Name)] == 1 {
			entries[i].Schema = ""
		}
	}
	return entries
}

func (c *Catalog) pathOf(src source, name string) string {
	for _, child := range c.children[src.real] {
		if child.name == name && (child.IsFolder || child.textFormat != "" || parquet.HasName(child.Path)) {
			return child.Path
		}
	}
	return src.Path
}

// namesIn lists the tables inside a source. If one of a folder's has a log, the folder is no table itself.
func (c *Catalog) namesIn(ctx context.Context, src source) (names []string, holdsLog bool, _ error) {
	switch src.kind {
	case kindDatabase:
		names, err := c.tablesOf(ctx, src)
		return slices.DeleteFunc(slices.Clone(names), sqlite.IsInternal), false, err
	case kindFolder:
		children, err := c.childrenOf(ctx, src)
		if err != nil || len(children) > mostChildren {
			return nil, false, err
		}
		children = slices.DeleteFunc(slices.Clone(children), child.isPiece)
		for _, table := range tablesAmong(ctx, children, mostChildren) {
			names, holdsLog = append(names, table.Name), holdsLog || table.kind == kindLogged
		}
	}
	return names, holdsLog, nil
}

// Names implements catalog.Catalog.
func (c *Catalog) Names() []string {
	var names []string
	for _, entry := range c.List(context.Background()) {
		if entry.Err == nil && !slices.Contains(names, entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}
