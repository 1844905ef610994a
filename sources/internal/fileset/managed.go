package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Manager is a system that keeps a log of which files in a folder make up its table. The folder also
// holds deleted, replaced and uncommitted rows, so reading all of its files would give a wrong answer.
type Manager struct {
	// Format is one of the constants below.
	Format string
	// Table is what the folder is called in a message.
	Table string
	// Log is the folder, directly inside the table's, that holds the log.
	Log string
	// Entries is a pattern that some name in Log must match, where Log's own name proves nothing.
	Entries string
}

// The table formats.
const (
	Delta   = "delta"
	Iceberg = "iceberg"
	Hudi    = "hudi"
	Stream  = "stream"
)

// Managers are the systems whose folders are never read as plain files. Of two in one folder, the first counts.
var Managers = []Manager{
	{Format: Delta, Table: "a Delta table", Log: "_delta_log"},
	{Format: Iceberg, Table: "an Iceberg table", Log: "metadata", Entries: "*.metadata.json*"},
	{Format: Hudi, Table: "a Hudi table", Log: ".hoodie"},
	{Format: Stream, Table: "the output of a Spark stream", Log: "_spark_metadata"},
}

// Refusal is the error for reading as plain files a folder that is the manager's table at root, or lies inside it.
func (m Manager) Refusal(folder, root string) error {
	what := m.Table
	if folder != root {
		what = fmt.Sprintf("inside %s, which is %s", root, m.Table)
	}
	advice := "The local engine reads that table when its own folder is the source"
	if m.Format == Hudi {
		advice = "daftui does not read that, so export the table to plain files"
	}
	return fmt.Errorf("%s is %s, and only its %s folder says which rows are current. %s. "+
		"A glob reads the files as they are", folder, what, m.Log, advice)
}

// keeps reports whether a folder is one of the manager's tables.
func (m Manager) keeps(folder string) bool {
	log := filepath.Join(folder, m.Log)
	if m.Entries == "" {
		return exists(log)
	}
	entries, _ := os.ReadDir(log) // Most folders have none.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return doublestar.MatchUnvalidated(m.Entries, entry.Name())
	})
}

// refuseManaged gives an error if a folder, which has the given entries, is a manager's table.
func refuseManaged(folder string, entries []entry) error {
	for _, m := range Managers {
		isLog := func(e entry) bool { return strings.EqualFold(e.Name(), m.Log) }
		if slices.ContainsFunc(entries, isLog) && m.keeps(folder) {
			return m.Refusal(folder, folder)
		}
	}
	return nil
}

// managedTable is a table that a manager keeps.
type managedTable struct {
	Manager
	root string
}

// managedTables remembers, by absolute path, the table that each folder is or lies in. That is nil for most.
type managedTables map[string]*managedTable

// around finds the table that a folder is or lies in, by its path as written or with its links followed.
func (known managedTables) around(folder string) *managedTable {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil // Then the folder cannot be listed either.
	}
	if table := known.at(absolute); table != nil {
		return table
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return known.at(resolved)
	}
	return nil
}

func (known managedTables) at(folder string) *managedTable {
	table, seen := known[folder]
	if seen {
		return table
	}
	if m := ManagerOf(folder); m != nil {
		table = &managedTable{*m, folder}
	} else if parent := filepath.Dir(folder); parent != folder {
		table = known.at(parent)
	}
	known[folder] = table
	return table
}

func (known managedTables) refuse(folder string) error {
	table := known.around(folder)
	switch {
	case table == nil:
		return nil
	case table.keeps(folder):
		return table.Refusal(folder, folder)
	}
	return table.Refusal(folder, table.root)
}

// ManagerOf gives the manager whose table a local folder is, or nil.
func ManagerOf(folder string) *Manager {
	if i := slices.IndexFunc(Managers, func(m Manager) bool { return m.keeps(folder) }); i >= 0 {
		return &Managers[i]
	}
	return nil
}

// TableAround gives the folder of the manager's table that a local folder is or lies in, or "".
func TableAround(folder string) string {
	if table := (managedTables{}).around(folder); table != nil {
		return table.root
	}
	return ""
}

// RefuseManaged gives an error if a folder is a manager's table, or lies inside one.
func RefuseManaged(folder string) error { return managedTables{}.refuse(folder) }
