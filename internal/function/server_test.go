package function_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/daftui/daftui/internal/testing/postgrestest"
)

func check[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const tryFunction = `CREATE FUNCTION try(query text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
  EXECUTE query INTO result;
  RETURN json_build_object('Text', result);
EXCEPTION WHEN OTHERS THEN
  RETURN json_build_object('Error', SQLERRM, 'Class', left(SQLSTATE, 2));
END $$`

// answer is a query's one value, which is nil for NULL, or its error.
type answer struct {
	Text         *string
	Error, Class string
}

func ask(t *testing.T, queries []string) (answers []answer) {
	out, err := postgrestest.Start(t).Run(tryFunction +
		fmt.Sprintf("; SELECT json_agg(try(q)) FROM json_array_elements_text($json$%s$json$) q",
			check(json.Marshal(queries))))
	if err != nil || json.Unmarshal(out, &answers) != nil || len(answers) != len(queries) {
		t.Fatalf("psql: %v\n%s", err, out)
	}
	return answers
}
