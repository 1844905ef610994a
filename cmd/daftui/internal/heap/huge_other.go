//go:build !(linux && amd64)

package heap

func useHugePages() {}
