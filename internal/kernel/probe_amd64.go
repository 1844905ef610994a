package kernel

import "golang.org/x/sys/cpu"

var probesInParallel = cpu.X86.HasAVX2

// MayContain sets out[i] to false only if texts[i] does not contain the literal.
func (p *Probe) MayContain(texts []string, out []bool) {
	if probesInParallel {
		mayContainAVX2(p, texts, out[:len(texts)])
	} else {
		p.mayContainPlain(texts, out)
	}
}

//go:noescape
func mayContainAVX2(p *Probe, texts []string, out []bool)
