//go:build !amd64

package page

func snappyRun(dst []byte, at, goal int, src []byte) (end, used int) {
	return snappyRunGo(dst, at, goal, src)
}
