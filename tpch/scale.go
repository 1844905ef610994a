package tpch

import "fmt"

const (
	minScale = 0.001
	maxScale = 100_000
)

// CheckScale reports a scale factor for which there is no data set.
func CheckScale(scale float64) error {
	if scale >= minScale && scale <= maxScale {
		return nil
	}
	return fmt.Errorf("TPC-H scale factor %v is out of range: choose one from %v to %v", scale, minScale, maxScale)
}
