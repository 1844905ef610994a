package local

import (
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/joincheck"
	"github.com/daftui/daftui/stages/record"
)

// leastHotShare is the share of a join's pairs from which a key is recorded.
const leastHotShare = 0.1

// describeMatches adds how a join's rows met. Matched build rows are known only when the stage has ended.
func describeMatches(into *record.Join, matches *join.Matches, done bool) {
	into.PairsTested, into.Pairs = record.Known(matches.Tested.Load()), record.Known(matches.Pairs.Load())
	if probe, build := matches.ProbeRows.Load(), matches.BuildRows.Load(); done && (probe > 0 || *into.Pairs == 0) {
		into.ProbeRowsMatched, into.BuildRowsMatched = &probe, &build
	}
	into.HeavyPartitions = int(matches.HeavyPartitions.Load())
	if key, share := matches.HotKey(); share >= leastHotShare {
		into.HotKey = &record.HotKey{Value: stages.Clip(key, maxKeyBytes), Share: share}
	}
}

// maxKeyBytes bounds the text of a hot key.
const maxKeyBytes = 256

// checkJoins looks for joins that probably made the result of a finished query wrong.
func (r *recorder) checkJoins() {
	var ran []*stages.Stage
	counts, repeats := map[int]joincheck.Counts{}, false
	for _, log := range r.logs {
		if log.status == record.Abandoned {
			continue
		}
		ran = append(ran, log.stage)
		for id, m := range log.meters {
			counts[id] = joincheck.Counts{
				Rows: m.rows(), Pairs: m.matches.Pairs.Load(),
				ProbeMatched: m.matches.ProbeRows.Load(), BuildMatched: m.matches.BuildRows.Load(),
				Unnested: m.unnested.Load(),
				Moved:    m.reordered.Load(), Taken: m.flow.taken.Load(), Given: m.flow.given.Load(),
			}
			repeats = repeats || counts[id].Repeats()
		}
	}
	if repeats {
		checker := joincheck.New(ran, func(id int) joincheck.Counts { return counts[id] }, r.origins)
		r.run.FanOuts, r.run.Unjoined = checker.FanOuts(), checker.Unjoined()
	}
}
