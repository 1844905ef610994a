package page

const (
	// Tags are listed a window of input at a time. Its last literal may end windowReach from its start.
	windowBytes = 32
	windowReach = windowBytes + 64
	windowMoves = windowBytes / 2
	// windowOutput is what a window gives at most: a copy of 64 bytes for every three.
	windowOutput = (windowBytes/3 + 1) * 64
)

// snappyRun does what snappyRunGo does, but may stop after a different element.
func snappyRun(dst []byte, at, goal int, src []byte) (end, used int) {
	if !hasKernels {
		return snappyRunGo(dst, at, goal, src)
	}
	m := movePool.Get().(*moves)
	defer movePool.Put(m)
	for at < goal {
		rest := src[used:]
		windows := min(mostMoves/windowMoves, (len(rest)-windowReach-overreach)/windowBytes,
			(len(dst)-at-overreach)/windowOutput)
		n, listed := 0, 0
		if windows > 0 && used >= underreach {
			n, listed = listSnappy(m, &rest[0], windows)
		}
		if n > 0 {
			if end, valid := m.run(n, &rest[0], dst, at); valid {
				at, used = end, used+listed
			} else {
				listed = 0
			}
		}
		if listed < max(windows*windowBytes, 1) {
			// Something rare is just ahead, or an end of either slice is near.
			const stretch = 64
			if at, listed = snappyRunGo(dst, at, at+stretch, src[used:]); listed == 0 {
				break
			}
			used += listed
		}
	}
	return at, used
}

// listSnappy turns the elements that begin in so many windows into n moves, whose literals are
// places in src. It stops before a window with a long literal or a 4-byte offset.
//
//go:noescape
func listSnappy(m *moves, src *byte, windows int) (n, used int)
