package types

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine without a database of them
)

// zones holds the zones that were loaded, by their names in lower case. Loading one reads a file.
var zones sync.Map

var zoneWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z]+`) })

// zoneWordSpellings has the words of the IANA database's names that do not start with one capital.
var zoneWordSpellings = map[string]string{
	"us": "US", "gmt": "GMT", "utc": "UTC", "uct": "UCT", "of": "of", "au": "au", "es": "es", "mcmurdo": "McMurdo",
}

// ZoneNamed finds a zone of the IANA database, such as Europe/Paris, in any letter case. It gives nil for other names.
func ZoneNamed(name string) *time.Location {
	key := strings.ToLower(name)
	if zone, found := zones.Load(key); found {
		return zone.(*time.Location)
	}
	switch key {
	case "", "local", "localtime": // These would be the machine's zone.
		return nil
	case "z":
		return time.UTC
	}
	capitalized := zoneWord().ReplaceAllStringFunc(key, func(word string) string {
		if spelling, found := zoneWordSpellings[word]; found {
			return spelling
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	for _, spelling := range []string{name, capitalized, strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(key, zone)
			return zone
		}
	}
	return nil
}

// OffsetAtInstant is the microseconds by which a zone is ahead of UTC at an instant.
func OffsetAtInstant(zone *time.Location, utc int64) int64 {
	_, seconds := time.UnixMicro(utc).In(zone).Zone()
	return int64(seconds) * MicrosPerSecond
}

// OffsetAtLocal is a zone's offset when its clocks show a time. As in PostgreSQL, a time
// that the clocks skip takes the offset before the change, and one that they repeat the offset after it.
func OffsetAtLocal(zone *time.Location, local int64) int64 {
	if after := OffsetAtInstant(zone, local+MicrosPerDay); OffsetAtInstant(zone, local-after) == after {
		return after
	}
	return OffsetAtInstant(zone, local-MicrosPerDay)
}
