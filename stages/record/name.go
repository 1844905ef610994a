package record

import (
	"strconv"
	"strings"
)

// NamePart is a word of a stage's name, with what it stands for.
type NamePart struct {
	Text string `json:"text"`
	// Stage is set if the word is the id of another stage.
	Stage *int `json:"stage,omitempty"`
	// Separator marks a sign between words, such as ⋈.
	Separator bool `json:"separator,omitempty"`
}

// StagePart is the word for another stage.
func StagePart(id int) NamePart { return NamePart{Text: strconv.Itoa(id), Stage: &id} }

// SetName names a stage by where its rows come from, and then by the steps that it takes with them.
func (s *Stage) SetName(source []NamePart, steps []string) {
	s.NameParts = source
	for _, step := range steps {
		s.NameParts = append(s.NameParts, NamePart{Text: "·", Separator: true}, NamePart{Text: step})
	}
	words := make([]string, len(s.NameParts))
	for i, part := range s.NameParts {
		words[i] = part.Text
	}
	s.Name = strings.Join(words, " ")
}
