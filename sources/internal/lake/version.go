package lake

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/types"
)

// Version names a state of a table. The zero value is the current one.
type Version struct {
	Kind   VersionKind
	Number int64
	Time   time.Time
	// Text is the version as it was written.
	Text string
}

// VersionKind is a way to name a version.
type VersionKind uint8

// The kinds, each with its spelling.
const (
	Current  VersionKind = iota
	Numbered             // 3: a Delta version, an Iceberg snapshot's id, or a stream's batch
	Counted              // v3: the same, but in Iceberg the number of a metadata file
	Earlier              // -2: so many commits before the current one
	AsOf                 // 2024-06-01T12:00: the last commit up to then
	Named                // audit: an Iceberg branch or tag
)

// ParseVersion reads what follows the @ of a path. A time without a zone is in UTC.
func ParseVersion(text string) Version {
	v := Version{Text: text}
	for prefix, kind := range map[string]VersionKind{"": Numbered, "v": Counted, "-": Earlier} {
		digits, found := strings.CutPrefix(text, prefix)
		if number, err := strconv.ParseUint(digits, 10, 63); found && err == nil {
			v.Kind, v.Number = kind, int64(number)
			return v
		}
	}
	if moment, err := types.ParseMoment(text); err == nil {
		v.Kind, v.Time = AsOf, time.UnixMicro(moment.UTC())
	} else if text != "" {
		v.Kind = Named
	}
	return v
}

// Missing is the error for a version that the table at root does not have. Instead says what it has.
func (v Version) Missing(root, instead string) error {
	return fmt.Errorf("%s has no version %s: %s", root, v.Text, instead)
}

// FormatTime writes the time of a commit as ParseVersion reads it.
func FormatTime(millis int64) string {
	return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
}
