package engine

import (
	"fmt"

	"github.com/daftui/daftui/engine/spark"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// Parameters lists the names of a query's parameters, each once, in the order of their first use.
func (e *Engine) Parameters(sql string) []string {
	if e.name == record.EngineSpark {
		return spark.Parameters(sql)
	}
	return parse.Parameters(sql)
}

// parameters gives the values that were typed, and over them those that a program gave.
func (q Query) parameters() (values param.Values, err error) {
	values = param.Values{}
	for _, assignment := range q.Settings.Params {
		name, text := param.Cut(assignment)
		values[name] = param.Parse(text)
	}
	for name, value := range q.Parameters {
		if values[param.Name(name)], err = param.Of(value); err != nil {
			return nil, fmt.Errorf("the parameter %s: %w", name, err)
		}
	}
	return values, nil
}

// spellParameters gives the values as a record holds them.
func (q Query) spellParameters() map[string]string {
	values, _ := q.parameters() // A query with a bad value has been refused for it.
	if len(values) == 0 {
		return nil
	}
	spelt := make(map[string]string, len(values))
	for name, value := range values {
		spelt[name] = value.String()
	}
	return spelt
}
