//go:build !amd64

package kernel

const probesInParallel = false

// MayContain sets out[i] to false only if texts[i] does not contain the literal.
func (p *Probe) MayContain(texts []string, out []bool) { p.mayContainPlain(texts, out) }
