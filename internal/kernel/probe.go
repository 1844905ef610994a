package kernel

// The bounds on a probe's literal, and the fewest places in a text at which it is tried.
const (
	longestProbe = 16
	probeWidth   = 16
)

// Probe rules out texts that cannot contain a literal, by three of its bytes.
// The assembly knows its layout.
type Probe struct {
	middleAt, lastAt    int
	first, middle, last byte
	// fold is set in every byte before it is compared.
	fold byte
	// beyondASCII has the top bit if a text that is not ASCII must pass, as its letters may fold to ASCII ones.
	beyondASCII byte
}

// NewProbe gives nil if a probe would not pay, for this literal or on this processor.
func NewProbe(literal string, ignoreCase bool) *Probe {
	if !probesInParallel || literal == "" {
		return nil
	}
	return newProbe(literal, ignoreCase)
}

func newProbe(literal string, ignoreCase bool) *Probe {
	last := min(len(literal), longestProbe) - 1
	p := &Probe{middleAt: last / 2, lastAt: last}
	if ignoreCase {
		p.fold, p.beyondASCII = 0x20, 0x80
	}
	p.first, p.middle, p.last = literal[0]|p.fold, literal[p.middleAt]|p.fold, literal[last]|p.fold
	return p
}

// mayContainPlain is the twin of MayContain in Go.
func (p *Probe) mayContainPlain(texts []string, out []bool) {
	for row, s := range texts {
		places := len(s) - p.lastAt
		found := places < probeWidth
		for i := 0; i < places && !found; i++ {
			found = s[i]|p.fold == p.first && s[i+p.middleAt]|p.fold == p.middle && s[i+p.lastAt]|p.fold == p.last ||
				(s[i]|s[i+p.lastAt])&p.beyondASCII != 0
		}
		out[row] = found
	}
}
