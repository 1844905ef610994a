package lake

import "github.com/RoaringBitmap/roaring/v2/roaring64"

// MarkPositions sets bit i if first+i is among the positions, for each i below rows.
func MarkPositions(positions *roaring64.Bitmap, first, rows int64, bits []uint64) {
	each := positions.Iterator()
	for each.AdvanceIfNeeded(uint64(first)); each.HasNext(); {
		i := each.Next() - uint64(first)
		if i >= uint64(rows) {
			return
		}
		bits[i>>6] |= 1 << (i & 63)
	}
}
