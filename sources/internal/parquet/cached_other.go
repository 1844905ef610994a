//go:build !linux

package parquet

func readCached(int, []byte, int64) int { return 0 }
