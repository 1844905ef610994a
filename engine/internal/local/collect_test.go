package local_test

import (
	"slices"
	"strings"
	"testing"
)

// There are fewer groups than a batch has rows, and together they are several times the limit.
func TestLargeListsSpillByGroup(t *testing.T) {
	const sql = `SELECT count(*), sum(len(l)), min(l[1].i), max(l[-1].i) FROM (
		SELECT list({i: i, pad: repeat('x', 200)} ORDER BY i) AS l FROM range(300000) r(i) GROUP BY i % GROUPS) s`
	session := newCorpusSession(t, corpusSetting{name: "adaptive"})
	session.query.MemoryLimit, session.query.Threads, session.query.Partitions = 24<<20, 2, 1

	rows, err := session.rows(strings.Replace(sql, "GROUPS", "100", 1))
	if want := []string{"100", "300000", "0", "299999"}; err != nil || !slices.Equal(rows[0], want) {
		t.Errorf("got %v, %v; want %v", rows, err, want)
	}
	_, err = session.rows(strings.Replace(sql, "GROUPS", "1", 1))
	if err == nil || !strings.Contains(err.Error(), "memory limit") {
		t.Errorf("one list that is larger than the limit gives %v", err)
	}
}
