package tpch

import "fmt"

// Above maxScale there are more parts than a 31-bit random stream can reach.
const (
	minScale = 0.001
	maxScale = 10_000
)

// CheckScale reports a scale factor for which there is no data set.
func CheckScale(scale float64) error {
	if scale >= minScale && scale <= maxScale {
		return nil
	}
	return fmt.Errorf("TPC-H scale factor %v is out of range: choose one from %v to %v", scale, minScale, maxScale)
}

// size holds the counts that follow from a scale factor.
type size struct {
	thousandths                                 int64
	suppliers, customers, parts, orders, clerks int64
}

func sizeOf(scale float64) size {
	// Below 1 the cut is dbgen's, rounding error included. Above, dbgen drops
	// the whole fraction; here 1.001 means 1,001 thousandths.
	m := int64(1000 * scale)
	if scale > 1 {
		m = int64(float64(1000*scale) + 1e-6)
	}
	return size{
		thousandths: m,
		suppliers:   10 * m,
		customers:   150 * m,
		parts:       200 * m,
		orders:      1500 * m,
		clerks:      1000 * max(1, m/1000),
	}
}

// supplierOf gives supplier j, from 0 to 3, of a part.
func (s size) supplierOf(part, j int64) int64 {
	return (part+j*(s.suppliers/4+(part-1)/s.suppliers))%s.suppliers + 1
}

// repeatsSuppliers reports whether some part has one supplier twice, as it has
// in dbgen's output at a few small scales.
func (s size) repeatsSuppliers() bool {
	for part := int64(1); part <= s.parts; part += s.suppliers {
		for j := int64(1); j < suppliersPerPart; j++ {
			if s.supplierOf(part, j) == s.supplierOf(part, 0) {
				return true
			}
		}
	}
	return false
}
