package types

import (
	"fmt"
	"slices"
	"strings"
)

// UniqueNames numbers the names that repeat an earlier one, whatever their case: a, a_1, a_2. Unnamed, if set, gives
// a name in place of an empty one. No name that is made takes one that was given.
func UniqueNames(names []string, unnamed func(i int) string) []string {
	unique, taken, suffixes := slices.Clone(names), map[string]bool{}, map[string]int{}
	for _, name := range names {
		taken[strings.ToLower(name)] = true
	}
	for i, name := range names {
		isMade := name == "" && unnamed != nil
		if isMade {
			name = unnamed(i)
		}
		key := strings.ToLower(name)
		_, isRepeat := suffixes[key]
		if unique[i] = name; !isRepeat && (!isMade || !taken[key]) {
			suffixes[key], taken[key] = 0, true
			continue
		}
		for taken[strings.ToLower(unique[i])] {
			suffixes[key]++
			unique[i] = fmt.Sprintf("%s_%d", name, suffixes[key])
		}
		taken[strings.ToLower(unique[i])] = true
	}
	return unique
}
