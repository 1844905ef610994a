package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

const logFolder = "_delta_log"

// log is the names in a table's log.
type log struct {
	*table
	commits map[int64]store.Info
	// compactions is by the first version of each.
	compactions map[int64][]compaction
	// checkpoints has the parts of one complete checkpoint, for each version that has any.
	checkpoints map[int64][]store.Info
	// latest is the highest version of which there is a trace, or -1.
	latest int64
}

// compaction is a file that stands for several commits.
type compaction struct {
	store.Info
	last int64
}

// findVersion lists as much of the log as a version needs, and gives its number.
//
// A busy table keeps tens of thousands of commits, and a store lists a thousand in each round trip. A version rests
// only on the last checkpoint up to it. So the names from the hinted checkpoint on will do for it and all later ones.
func (t *table) findVersion(ctx context.Context, at lake.Version) (*log, int64, error) {
	// The hint comes first, so that it cannot be newer than the listing.
	hinted, err := t.lastCheckpoint(ctx)
	if err != nil {
		return nil, 0, err
	}
	folder := store.Join(t.root, logFolder)
	if seeker, can := t.store.(store.Seeker); can && hinted > 0 {
		listed, err := seeker.ListAfter(ctx, folder, fmt.Sprintf("%020d", hinted))
		if l := t.logOf(listed); err == nil && l.checkpoints[hinted] != nil {
			if version, err := l.resolve(ctx, at); err == nil {
				return l, version, nil
			}
		}
	}
	listed, err := t.store.List(ctx, folder)
	l := t.logOf(listed)
	switch {
	case err != nil:
		return nil, 0, err
	case l.latest < 0:
		return nil, 0, fmt.Errorf("%s is a Delta table with no commit in its %s", t.root, logFolder)
	case hinted > l.latest:
		return nil, 0, fmt.Errorf("%s cannot be read: its log ends at version %d, "+
			"but _last_checkpoint names version %d, so files of the log are missing", t.root, l.latest, hinted)
	}
	version, err := l.resolve(ctx, at)
	return l, version, err
}

func (t *table) logOf(listed []store.Info) *log {
	l := &log{
		table: t, commits: map[int64]store.Info{}, compactions: map[int64][]compaction{},
		checkpoints: map[int64][]store.Info{}, latest: -1,
	}
	parts := map[[2]int64][]store.Info{}
	for _, file := range listed {
		l.note(file, parts)
	}
	return l
}

// lastCheckpoint gives the version in _last_checkpoint, or 0. That file may be stale, damaged or absent, so it never
// chooses a checkpoint. It says where a listing can begin, and proves that the table once had a version.
func (t *table) lastCheckpoint(ctx context.Context) (int64, error) {
	hint, err := store.ReadAll(ctx, t.store, store.Info{Path: store.Join(t.root, logFolder, "_last_checkpoint")})
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, store.ErrChanged):
		return 0, nil
	case err != nil || !gjson.ValidBytes(hint):
		return 0, err
	}
	return gjson.GetBytes(hint, "version").Int(), nil
}

// note files a name under its kind. Parts collects those of multi-part checkpoints, by version and number of parts.
func (l *log) note(file store.Info, parts map[[2]int64][]store.Info) {
	const versionDigits, partDigits, uuidLength = 20, 10, 36
	words := strings.Split(store.Base(file.Path), ".")
	version := padded(words[0], versionDigits)
	if version < 0 || len(words) < 2 || file.IsFolder {
		return
	}
	extension := words[len(words)-1]
	// An empty checkpoint is one whose writer has only just begun, or failed.
	isCheckpoint := words[1] == "checkpoint" && (extension == "parquet" || extension == "json") && file.Size > 0
	switch {
	case len(words) == 2 && extension == "json":
		l.commits[version] = file
	case len(words) == 4 && words[2] == "compacted" && extension == "json" && padded(words[1], versionDigits) > version:
		last := padded(words[1], versionDigits)
		l.compactions[version], version = append(l.compactions[version], compaction{file, last}), last
	case isCheckpoint && (len(words) == 3 && extension == "parquet" || len(words) == 4 && len(words[2]) == uuidLength):
		l.checkpoints[version] = []store.Info{file}
	case isCheckpoint && len(words) == 5:
		part, total := padded(words[2], partDigits), padded(words[3], partDigits)
		if key := [2]int64{version, total}; part >= 1 && part <= total {
			if parts[key] = append(parts[key], file); int64(len(parts[key])) == total {
				l.checkpoints[version] = parts[key]
			}
		}
	default:
		return
	}
	l.latest = max(l.latest, version)
}

// padded reads a number of exactly so many digits, or gives -1.
func padded(text string, digits int) int64 {
	number, err := strconv.ParseUint(text, 10, 63)
	if err != nil || len(text) != digits {
		return -1
	}
	return int64(number)
}

// resolve gives the number of a version.
func (l *log) resolve(ctx context.Context, at lake.Version) (int64, error) {
	version := at.Number
	switch at.Kind {
	case lake.Current:
		return l.latest, nil
	case lake.Earlier:
		version = l.latest - at.Number
	case lake.AsOf:
		return l.asOf(ctx, at)
	case lake.Named:
		return 0, at.Missing(l.root, "a Delta table's versions are named by a number or a time")
	}
	if oldest := l.oldest(); version < oldest || version > l.latest {
		return 0, at.Missing(l.root, fmt.Sprintf("its log has the versions %d to %d", oldest, l.latest))
	}
	return version, nil
}

// oldest is the first version that has not been cleaned out of the log.
func (l *log) oldest() int64 {
	if _, hasFirst := l.commits[0]; hasFirst || l.compactions[0] != nil || len(l.checkpoints) == 0 {
		return 0
	}
	return slices.Min(slices.Collect(maps.Keys(l.checkpoints)))
}

// asOf finds the last commit up to a time, by bisection.
func (l *log) asOf(ctx context.Context, at lake.Version) (int64, error) {
	oldest := l.oldest()
	versions := slices.DeleteFunc(slices.Sorted(maps.Keys(l.commits)), func(v int64) bool { return v < oldest })
	var fault error
	var firstLater int64
	later := sort.Search(len(versions), func(i int) bool {
		millis, err := l.commitTime(ctx, l.commits[versions[i]])
		if fault = cmp.Or(fault, err); millis <= at.Time.UnixMilli() {
			return false
		}
		firstLater = millis
		return true
	})
	switch {
	case fault != nil:
		return 0, fault
	case len(versions) == 0:
		return 0, at.Missing(l.root, "its log has only checkpoints, which have no time")
	case later == 0:
		return 0, at.Missing(l.root, "its oldest commit is of "+lake.FormatTime(firstLater))
	}
	return versions[later-1], nil
}

// commitTime prefers a time that is written in the commit to that of its file, which copying the table changes.
func (l *log) commitTime(ctx context.Context, commit store.Info) (millis int64, _ error) {
	var a actions
	err := a.read(ctx, l.store, commit)
	return cmp.Or(a.millis, commit.Modified.UnixMilli()), err
}

// segment gives the files that make up a version: the last checkpoint up to it, and what follows that.
func (l *log) segment(version int64) (checkpoint, commits []store.Info, _ error) {
	next := int64(0)
	for at, parts := range l.checkpoints {
		if at <= version && at >= next {
			checkpoint, next = parts, at+1
		}
	}
	for next <= version {
		step, found := compaction{last: next}, false
		step.Info, found = l.commits[next]
		for _, longer := range l.compactions[next] {
			if longer.last > step.last && longer.last <= version {
				step, found = longer, true
			}
		}
		if !found {
			return nil, nil, fmt.Errorf("%s cannot be read at version %d: its log lacks the commit %020d.json, "+
				"and has no complete checkpoint after it", l.root, version, next)
		}
		commits, next = append(commits, step.Info), step.last+1
	}
	return checkpoint, commits, nil
}
