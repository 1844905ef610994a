// Package difftest compares the local engine with SQLite on random schemas,
// data, queries and settings, and shrinks each difference to a short repro.
//
// In the sqlite dialect both sides get the same text. In the postgres dialect, SQLite gets one that means the same.
//
// Every query has exactly one right answer. Numbers are small multiples of
// powers of two, so that doubles add up exactly in any order, and whatever
// depends on the order of rows sorts them completely. The exception is in motley.go.
package difftest

import "math/rand/v2"

// dice is a seeded source of choices.
type dice struct{ *rand.Rand }

// The streams keep the choices for one seed independent of each other.
const (
	streamData = iota
	streamQuery
	streamSettings
)

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
