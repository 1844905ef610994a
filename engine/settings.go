package engine

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
)

const (
	maxThreads    = 1024
	maxPartitions = 1 << 16
	// unknownMachineLimit is the memory limit where the system does not tell its size.
	unknownMachineLimit = 1 << 30
)

// Settings say how a query runs. The zero value of each is its default.
type Settings struct {
	// Mode is record.ModeAdaptive, the default, or record.ModeStatic.
	Mode string
	// MemoryLimit is the query's budget in bytes, past which it spills. The
	// default is half of what the machine or its cgroup allows.
	MemoryLimit int64
	// SpillDir is by default under the user's cache folder.
	SpillDir string
	// Threads is by default GOMAXPROCS.
	Threads int
	// Join is "auto", the default, "shuffle" or "broadcast".
	Join string
	// Partitions of a hash exchange are by default chosen by the planner.
	Partitions int
	// NoRuntimeFilters keeps a join's keys from being pushed into scans.
	NoRuntimeFilters bool
	// Splits are "TABLE:COLUMN:N": read that SQLite table in N ranges of the column.
	Splits []string
	// TextColumns are "TABLE:COLUMN": read that SQLite column as text, whatever its declared type.
	TextColumns []string
}

// Validate reports a setting that no query could run with.
func (s Settings) Validate() error {
	switch {
	case !slices.Contains([]string{"", record.ModeAdaptive, record.ModeStatic}, s.Mode):
		return fmt.Errorf("the mode must be adaptive or static, not %q", s.Mode)
	case !slices.Contains([]string{"", "auto", "shuffle", "broadcast"}, s.Join):
		return fmt.Errorf("the join strategy must be auto, shuffle or broadcast, not %q", s.Join)
	case s.MemoryLimit < 0:
		return fmt.Errorf("the memory limit must be positive, not %d", s.MemoryLimit)
	case s.Threads < 0 || s.Threads > maxThreads:
		return fmt.Errorf("threads must be from 1 to %d, not %d", maxThreads, s.Threads)
	case s.Partitions < 0 || s.Partitions > maxPartitions:
		return fmt.Errorf("partitions must be from 1 to %d, not %d", maxPartitions, s.Partitions)
	}
	for _, split := range s.Splits {
		cut := strings.LastIndexByte(split, ':')
		if ranges, err := strconv.Atoi(split[cut+1:]); err != nil || ranges < 1 || !namesColumn(split[:max(cut, 0)]) {
			return fmt.Errorf("a split is TABLE:COLUMN:N with N at least 1, not %q", split)
		}
	}
	for _, column := range s.TextColumns {
		if !namesColumn(column) {
			return fmt.Errorf("a column to read as text is TABLE:COLUMN, not %q", column)
		}
	}
	return nil
}

func namesColumn(text string) bool {
	table, column, _ := strings.Cut(text, ":")
	return table != "" && column != ""
}

func (s Settings) resolve(sql string) backend.Query {
	if s.MemoryLimit == 0 {
		s.MemoryLimit = cmp.Or(machine.Memory()/2>>20<<20, unknownMachineLimit)
	}
	return backend.Query{
		SQL:            sql,
		Mode:           cmp.Or(s.Mode, record.ModeAdaptive),
		Join:           cmp.Or(s.Join, "auto"),
		Partitions:     s.Partitions,
		Threads:        cmp.Or(s.Threads, runtime.GOMAXPROCS(0)),
		MemoryLimit:    s.MemoryLimit,
		SpillDir:       cmp.Or(s.SpillDir, machine.SpillDir()),
		RuntimeFilters: !s.NoRuntimeFilters,
		Splits:         s.Splits,
		TextColumns:    s.TextColumns,
	}
}
