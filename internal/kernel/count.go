package kernel

// CountEach adds one to the count at each of some places. It loads four places before it stores any count. On machines
// where loads may not pass stores, the load of each place would otherwise wait for the place before.
func CountEach[T int32 | int64](counts []T, places []int32) {
	for ; len(places) >= 4; places = places[4:] {
		a, b, c, d := places[0], places[1], places[2], places[3]
		counts[a]++
		counts[b]++
		counts[c]++
		counts[d]++
	}
	for _, place := range places {
		counts[place]++
	}
}
