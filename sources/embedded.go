package sources

import (
	"iter"

	"github.com/daftui/daftui/planner/catalog"
)

var _ catalog.Embedded = (*Catalog)(nil)

// Confine implements catalog.Embedded.
func (c *Catalog) Confine(resources catalog.Resources) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.options.Resources = resources
}

// KeepOnly implements catalog.Embedded.
func (c *Catalog) KeepOnly(tables iter.Seq[catalog.Table]) (blocksWriters bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, db := range c.databases {
		db.inUse = db.snapshot != nil && db.snapshot.HasAny(tables)
		blocksWriters = blocksWriters || db.inUse && db.snapshot.BlocksWriters()
	}
	c.closeUnused()
	return blocksWriters
}
