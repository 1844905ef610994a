package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/daftui/daftui/stages/record"
)

type recordSchema struct{ *jsonschema.Schema }

func loadSchema(t *testing.T) recordSchema {
	t.Helper()
	const path = "../../docs/run-record.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	return recordSchema{schema}
}

// [!] valid FILE: the file is a run record by the published schema.
func (s recordSchema) check(ts *testscript.TestScript, negated bool, args []string) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	if err := s.Validate(document); (err != nil) != negated {
		ts.Fatalf("validating %s gave: %v", args[0], err)
	}
}

// The schema allows unknown fields, so validation alone would not notice one that it lacks.
func TestTheSchemaHasEveryField(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var compare func(kind reflect.Type, schema *jsonschema.Schema)
	compare = func(kind reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != nil:
			compare(kind, schema.Ref)
		case len(schema.OneOf) > 0:
			compare(kind, schema.OneOf[0])
		case kind.Kind() == reflect.Pointer:
			compare(kind.Elem(), schema)
		case kind.Kind() == reflect.Slice:
			compare(kind.Elem(), schema.Items2020)
		case kind.Kind() == reflect.Struct && kind.PkgPath() != "time" && !seen[kind]:
			seen[kind] = true
			if len(schema.Properties) != kind.NumField() {
				t.Errorf("%s has %d fields, and %d in the schema", kind, kind.NumField(), len(schema.Properties))
			}
			for field := range kind.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if schema.Properties[name] == nil {
					t.Errorf("the schema lacks %s of %s", name, kind)
					continue
				}
				compare(field.Type, schema.Properties[name])
			}
		}
	}
	compare(reflect.TypeFor[record.Run](), loadSchema(t).Schema)
}
