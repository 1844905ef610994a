package page

// snappyRuns lists the fast loops that this machine can run.
func snappyRuns() []func(dst []byte, at, goal int, src []byte) (end, used int) {
	return []func([]byte, int, int, []byte) (int, int){snappyRunGo, snappyScalar, snappyRun}
}
