package join

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

// Matches counts how the rows of a join met. Rows in and out cannot show that: a join that drops one row and repeats
// another looks one-to-one. It is safe for concurrent use.
type Matches struct {
	// Tested counts the pairs that the index proposed, and Pairs those that met the whole condition.
	Tested, Pairs atomic.Int64
	// ProbeRows and BuildRows count the rows that are in at least one pair. They are counted only for a join that
	// outputs pairs, and BuildRows only when a table is freed.
	ProbeRows, BuildRows atomic.Int64
	// HeavyPartitions counts the partitions that all workers joined together.
	HeavyPartitions atomic.Int64
	// Codebooks, if set, has an entry for each key: nil, unless its values are codes for text.
	Codebooks []*function.Codebook

	mu sync.Mutex
	// keys has a sample of the tested pairs by their key, and sampled is the size of that sample.
	keys    map[string]int64
	sampled int64
}

const (
	// sampleEvery is how many tested pairs one sample stands for. A prime keeps step with no pattern in the rows.
	sampleEvery = 2039
	// sampledKeys is how many keys are followed. A key's share comes out too low by at most 1/sampledKeys.
	sampledKeys = 256
	// leastSamples is how many samples it takes to speak of a share.
	leastSamples = 32
	// keyBytes is how much of a long key is kept.
	keyBytes = 200
)

// addSample counts a key with the algorithm of Misra and Gries, which keeps every key that is frequent.
func (m *Matches) addSample(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.keys == nil {
		m.keys = map[string]int64{}
	}
	m.sampled++
	if m.keys[key]++; len(m.keys) <= sampledKeys {
		return
	}
	for other := range m.keys {
		if m.keys[other]--; m.keys[other] == 0 {
			delete(m.keys, other)
		}
	}
}

// HotKey gives the key of the most tested pairs, as SQL, and about its share of them. The share is zero if unknown.
func (m *Matches) HotKey() (key string, share float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sampled < leastSamples {
		return "", 0
	}
	var most int64
	for candidate, count := range m.keys {
		if count > most || count == most && candidate < key {
			key, most = candidate, count
		}
	}
	return key, float64(most) / float64(m.sampled)
}

// tally is one prober's share of Matches since it last added to them.
type tally struct {
	tested, pairs, probeRows int64
	// untilSample is the number of tested pairs before the next one that is sampled.
	untilSample int
}

// noteTested counts candidates. Where a probe row can meet several, it samples their keys.
func (p *Prober) noteTested(candidates pairs) {
	n := len(candidates.probe)
	p.tally.tested += int64(n)
	if len(p.keys) == 0 || !p.table.chained.Load() {
		return
	}
	for ; p.tally.untilSample < n; p.tally.untilSample += sampleEvery {
		p.spec.Matches.addSample(p.spec.Matches.spellKey(p.keys, int(candidates.probe[p.tally.untilSample])))
	}
	p.tally.untilSample -= n
}

func (m *Matches) spellKey(keys []*vector.Vector, row int) string {
	values := make([]string, len(keys))
	for k, key := range keys {
		value := key.Value(row)
		if m.Codebooks != nil && m.Codebooks[k] != nil {
			value = m.Codebooks[k].Text(value)
		}
		if len(value.Str) > keyBytes && !value.Type.IsNested() {
			value.Str = strings.ToValidUTF8(value.Str[:keyBytes], "") + "…"
		}
		values[k] = value.SQL()
	}
	if len(values) == 1 {
		return strings.Clone(values[0])
	}
	return "(" + strings.Join(values, ", ") + ")"
}

// publish adds the tally of a batch to the join's counts. Done says that the batch has met all build rows.
func (p *Prober) publish(done bool) {
	counts, t := p.spec.Matches, &p.tally
	switch {
	case !p.spec.Pairs:
	case len(p.found) == 0:
		t.probeRows = t.pairs
	case done:
		t.probeRows = countTrue(p.found)
	}
	counts.Tested.Add(t.tested)
	counts.Pairs.Add(t.pairs)
	counts.ProbeRows.Add(t.probeRows)
	t.tested, t.pairs, t.probeRows = 0, 0, 0
}

func countTrue(flags []bool) int64 {
	return int64(bytes.Count(memory.Bytes(flags), []byte{1}))
}
