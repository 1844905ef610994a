package page

const (
	// Tags are listed a window of input at a time. Its last literal may end windowReach from its start.
	windowBytes = 32
	windowReach = windowBytes + 64
	windowMoves = windowBytes / 2
	// windowOutput is what a window gives at most: a copy of 64 bytes for every three.
	windowOutput = (windowBytes/3 + 1) * 64
)

// snappyLoops chooses the loop that suits a page. It tries to go by words. Each time that fails,
// it goes by moves for four times as long as before, so text loses next to nothing by the tries.
type snappyLoops struct {
	// byMoves is the output that is left to make by moves, of the stretch that followed the last try.
	byMoves, stretch int
	// wordsSuit is set if the last round went well by words. Until then a round is only a short try.
	wordsSuit, hasRuns bool
}

// run does what snappyRunGo does, but may stop after a different element.
func (l *snappyLoops) run(dst []byte, at, goal int, src []byte) (end, used int) {
	if !hasKernels {
		return snappyRunGo(dst, at, goal, src)
	}
	for at < goal {
		var n int
		if l.byMoves > 0 {
			end, n = snappyByMoves(dst, at, min(goal, at+l.byMoves), src[used:])
			l.byMoves -= end - at
		} else {
			end, n = l.byWords(dst, at, src[used:])
		}
		if n == 0 {
			end, n = snappyRunGo(dst, at, goal, src[used:])
			return end, used + n
		}
		at, used = end, used+n
	}
	return at, used
}

// byWords makes one round, and chooses how to make the next.
func (l *snappyLoops) byWords(dst []byte, at int, src []byte) (end, used int) {
	// An odd item costs what going by words saves on so much input.
	const bytesPerOdd = 40
	const tryBytes, shortestStretch = 256, 1 << 10
	if !l.wordsSuit {
		src = src[:min(len(src), tryBytes+surveyReach)]
	}
	end, used, odd := snappyByWords(dst, at, src, l.hasRuns)
	hadRuns := l.hasRuns
	l.hasRuns = end-at > used*9/4 // Without runs, a word takes four bytes or more.
	if l.wordsSuit = odd*bytesPerOdd <= used; l.wordsSuit {
		l.stretch = 0
	} else if hadRuns || !l.hasRuns || l.stretch > 0 {
		l.stretch = max(4*l.stretch, shortestStretch)
		l.byMoves = l.stretch
	}
	return end, used
}

func snappyByMoves(dst []byte, at, goal int, src []byte) (end, used int) {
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
