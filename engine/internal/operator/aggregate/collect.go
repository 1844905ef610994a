package aggregate

import (
	"github.com/daftui/daftui/internal/vector"
)

// collection joins a group's byte strings, of which none is empty. A group that outgrows its room moves to one twice
// as large, so the room that it has left behind is less than what it holds.
type collection struct{ texts }

func (c *collection) add(rows *assignment, inputs []*vector.Vector) error {
	for row, more := range inputs[0].Str[:len(rows.ids)] {
		kept := &c.values[rows.ids[row]]
		if needed := len(*kept) + len(more); needed > cap(*kept) {
			room, err := c.arena.Take(max(needed, 2*cap(*kept)))
			if err != nil {
				return err
			}
			*kept = append(room[:0], *kept...)
		}
		*kept = append(*kept, more...)
	}
	return nil
}
