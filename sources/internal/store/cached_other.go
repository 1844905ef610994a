//go:build !linux

package store

func readCached(int, []byte, int64) int { return 0 }
