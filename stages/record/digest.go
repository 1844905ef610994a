package record

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
)

// Digest summarizes a result so that two saved runs can be compared.
//
// A digest starts as sums over the rows, and the sum of a single value gives that value back. So a record holds only
// a one-way hash of the sums, which is called sealing them. The first release stored the sums themselves. Its digests
// have no Seal, and are sealed when they are compared.
type Digest struct {
	// Hash covers every value but the floating-point ones, whose last digits
	// depend on the order of summation.
	Hash string `json:"hash"`
	// Seal names the one-way hash.
	Seal string `json:"seal,omitempty"`
	// FloatHashes, in a sealed digest, has a list for each floating-point column.
	// Two columns agree when their lists have the same hash in some place.
	FloatHashes [][]string `json:"float_hashes,omitempty"`
	// Floats, in a digest that is not sealed, has one entry for each floating-point column.
	Floats []FloatDigest `json:"floats,omitempty"`
}

// FloatDigest sums a column's finite values, each weighted by a hash of the
// rest of its row. Magnitude is the same sum of their absolute values.
type FloatDigest struct {
	Sum       float64 `json:"sum"`
	Magnitude float64 `json:"magnitude"`
}

// Sealed digests are kept in users' records, so these may change only together with sealName.
const (
	sealName = "pbkdf2-sha256"
	// sealRounds is shared among the hashes of one digest. Anyone can test a guess at a result against its digest,
	// and the rounds make each guess cost a millisecond or two.
	sealRounds = 8192
	sealBytes  = 16

	// Floating-point sums must agree despite small differences, which a hash would not allow. So a column's sums are
	// taken as a point (log magnitude, sum / magnitude), and what is hashed is its cell in each of three grids, shifted
	// against each other by a third of a cell. If two points are less than that third apart, each coordinate can put a
	// border between them in one grid at most, which leaves a grid in which they share a cell.
	// Sums that differ by 1e-9 of the magnitude are at most 2e-9 apart.
	grids    = 3
	cellSize = 7e-9
)

// Sealed gives the digest in its one-way form. One that is sealed already is returned as it is.
func (d *Digest) Sealed() *Digest {
	if d.Seal != "" {
		return d
	}
	rounds := max(sealRounds/(1+grids*len(d.Floats)), 1)
	hash := func(text string) string {
		key, err := pbkdf2.Key(sha256.New, text, []byte("daftui result digest"), rounds, sealBytes)
		if err != nil {
			panic(err) // Only a bad length of the key or the salt fails, and both are constants.
		}
		return hex.EncodeToString(key)
	}
	sealed := &Digest{Hash: hash(d.Hash), Seal: sealName}
	for column, sums := range d.Floats {
		hashes := make([]string, grids)
		for grid := range hashes {
			hashes[grid] = hash(fmt.Sprintf("%s %d %d %s", d.Hash, column, grid, sums.cell(grid)))
		}
		sealed.FloatHashes = append(sealed.FloatHashes, hashes)
	}
	return sealed
}

// cell names the cell of one grid in which the sums lie.
func (d FloatDigest) cell(grid int) string {
	if d.Magnitude <= 0 {
		return "zero"
	}
	along := func(x float64) int64 { return int64(math.Floor(x/cellSize + float64(grid)/grids)) }
	// Frexp keeps the logarithm of a subnormal number exact enough on every processor.
	fraction, exponent := math.Frexp(d.Magnitude)
	return fmt.Sprint(along(math.Log(fraction)+float64(exponent)*math.Ln2), along(d.Sum/d.Magnitude))
}

// Clone returns a copy of the digest, or nil for nil.
func (d *Digest) Clone() *Digest { return deepCopy(d) }

// SameRows says whether two runs returned the same rows, in any order, with
// floating-point values equal to about eight digits.
func SameRows(a, b *Run) Agreement {
	switch {
	case a.Status != Done || b.Status != Done:
		return Unchecked
	case a.Rows != nil && b.Rows != nil && *a.Rows != *b.Rows:
		return Differ
	case a.Digest == nil || b.Digest == nil:
		return Unchecked
	}
	one, other := a.Digest.Sealed(), b.Digest.Sealed()
	switch {
	case one.Seal != other.Seal:
		return Unchecked
	case len(one.FloatHashes) != len(other.FloatHashes) && a.Engine != b.Engine:
		return Unchecked // One engine returned as a double what the other returned as a rounded decimal.
	case one.Hash == other.Hash && slices.EqualFunc(one.FloatHashes, other.FloatHashes, shareCell):
		return Agree
	}
	return Differ
}

func shareCell(one, other []string) bool {
	return slices.ContainsFunc(one, func(hash string) bool { return slices.Contains(other, hash) })
}

// SameOrder says whether b has the rows of a in an order that a's ORDER BY allows. It gives "" unless the rows agree,
// and a has an ORDER BY, several rows and the hashes of their order.
//
// Rows that tie may come in any order, but the values of a sort key then still come in the same one. So the order
// differs if that of a key does, and agrees if that of all keys does. A key that the result lacks hides the ties,
// and so does one that is a float, whose hash cannot tell close values apart. Only the very same order then agrees.
func SameOrder(a, b *Run) Agreement {
	if len(a.SortedBy) == 0 || len(a.OrderHashes) == 0 || SameRows(a, b) != Agree {
		return ""
	}
	if len(a.OrderHashes) != len(b.OrderHashes) {
		return Unchecked
	}
	keysAgree := true
	for _, number := range a.SortedBy {
		if keysAgree = number >= 1 && number <= len(a.OrderHashes); !keysAgree {
			break
		}
		hashes := a.OrderHashes[number-1]
		if !shareCell(hashes, b.OrderHashes[number-1]) {
			return Differ
		}
		if keysAgree = len(hashes) == 1; !keysAgree {
			break
		}
	}
	// Without an ORDER BY, the right order may be luck.
	if len(b.SortedBy) > 0 && (keysAgree || slices.EqualFunc(a.OrderHashes, b.OrderHashes, shareCell)) {
		return Agree
	}
	return Unchecked
}
