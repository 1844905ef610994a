//go:build !amd64

package page

type snappyLoops struct{}

func (*snappyLoops) run(dst []byte, at, goal int, src []byte) (end, used int) {
	return snappyRunGo(dst, at, goal, src)
}
