//go:build !amd64

package page

func snappyRuns() []func(dst []byte, at, goal int, src []byte) (end, used int) {
	return []func([]byte, int, int, []byte) (int, int){snappyRunGo}
}
