package aggregate

import (
	"strings"

	"github.com/daftui/daftui/internal/vector"
)

// numbering gives a text key's values codes that outlast its dictionaries, which
// change with every row group. Codes start at one.
type numbering struct {
	// era changes whenever values get new codes.
	era        uint64
	numbers    map[string]uint32
	bytes      int
	dictionary uint64
	// codes has the code of each value of the dictionary, and size is above them all.
	codes []uint32
	size  uint64
}

// isDirect reports whether the dictionary's own codes serve, from zero up to size.
func (n *numbering) isDirect() bool { return n.dictionary != 0 && n.numbers == nil }

func (n *numbering) follow(dictionary *vector.Dictionary) {
	const mostValues, mostBytes = 4096, 256 << 10
	if dictionary.ID == n.dictionary {
		return
	}
	n.dictionary = dictionary.ID
	bytes := 0
	for _, text := range dictionary.Values[:min(len(dictionary.Values), mostValues)] {
		bytes += len(text)
	}
	if len(dictionary.Values) > mostValues || bytes > mostBytes { // Not worth keeping: its own codes serve.
		n.era, n.numbers, n.size = n.era+1, nil, uint64(len(dictionary.Values))
		return
	}
	n.codes = vector.Resize(n.codes, len(dictionary.Values))
	if n.numbers == nil || len(n.numbers) > 2*len(dictionary.Values)+64 || n.bytes > mostBytes {
		n.era, n.numbers, n.bytes = n.era+1, map[string]uint32{}, 0
	}
	for i, text := range dictionary.Values {
		if n.codes[i] = n.numbers[text]; n.codes[i] == 0 {
			n.codes[i] = uint32(len(n.numbers) + 1)
			n.numbers[strings.Clone(text)] = n.codes[i]
			n.bytes += len(text)
		}
	}
	n.size = uint64(len(n.numbers)) + 1
}
