package page

func snappyRun(dst []byte, at int, src []byte) (end, used int) { return snappyRunGo(dst, at, src) }
