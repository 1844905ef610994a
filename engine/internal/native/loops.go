package native

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/planner/dialect"
	"github.com/daftui/daftui/sources"
)

// loopStep takes a step apart into the table, the way in which it is read, and the keys that are looked up.
var loopStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:SCAN|SEARCH) (.+?)(?: EXISTS)?(?: USING (.+?))?(?: \((.*)\))?(?: LEFT-JOIN)?$`)
})

// loopsOf appends the loops of a SELECT's steps, and of those below them. A step that is not recognized gives none,
// which leaves the order of its table unknown.
func loopsOf(loops []dialect.Loop, steps []*sources.Step, id int) []dialect.Loop {
	has := func(text string) bool {
		return slices.ContainsFunc(steps, func(step *sources.Step) bool { return step.Text == text })
	}
	next := dialect.Loop{
		Select: id, SortsGroups: has("USE TEMP B-TREE FOR GROUP BY"), SortsRows: has("USE TEMP B-TREE FOR ORDER BY"),
	}
	for _, step := range steps {
		if parts := loopStep().FindStringSubmatch(step.Text); parts != nil {
			loop, way, keys := next, parts[2], parts[3]
			loop.Table, loop.Irregular = parts[1], strings.HasPrefix(way, "AUTOMATIC")
			loop.Fixed = strings.Count(keys, "=?") - strings.Count(keys, "<=?") - strings.Count(keys, ">=?")
			_, loop.Index, _ = strings.Cut(way, "INDEX ")
			loops = append(loops, loop)
			next.Depth++
			continue
		}
		below := len(loops)
		loops = loopsOf(loops, step.Below, below+1)
		if step.Text == "MULTI-INDEX OR" && len(loops) > below {
			loop := next
			loop.Table, loop.Irregular = loops[below].Table, true
			loops = append(loops[:below], loop)
			next.Depth++
		}
	}
	return loops
}
