package workbench

// This file writes the commands that make a change real. In the explorer, a tuning may run on the copies that an
// earlier one made, which will be gone. Its commands then make those changes first, and read what that writes.

import (
	"slices"
	"strings"
)

// steps are shell commands, each of which needs those before it.
type steps []string

func (s steps) String() string { return strings.Join(s, " && ") }

// heldCopy is a temporary copy at path. Its steps put the same data at target.
type heldCopy struct {
	path, target string
	steps
}

func (h heldCopy) isIn(word string) bool {
	return strings.HasSuffix(word, h.path) || strings.Contains(word, quoted(h.path, "'"))
}

// copiesIn gives the held copies that some arguments name, also inside SQL.
func (t Tuner) copiesIn(words ...string) []heldCopy {
	if t.held == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*t.held), func(h heldCopy) bool { return !slices.ContainsFunc(words, h.isIn) })
}

// lasting puts the targets of held copies in their place.
func (t Tuner) lasting(word string) string {
	for _, h := range t.copiesIn(word) {
		word = strings.NewReplacer(quoted(h.path, "'"), quoted(h.target, "'"), h.path, h.target).Replace(word)
	}
	return word
}

func (t Tuner) command(words ...string) (all steps) {
	for _, h := range t.copiesIn(words...) {
		for _, step := range h.steps {
			if !slices.Contains(all, step) {
				all = append(all, step)
			}
		}
	}
	own := make([]string, len(words))
	for i, word := range words {
		own[i] = t.lasting(word)
	}
	return append(all, shellLine(own...))
}

func (t Tuner) runCommand(args []string) steps {
	return t.command(append([]string{"daftui", "run"}, args...)...)
}
