package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

// markVariant annotates the group "body" as a variant, which this version of Arrow cannot.
func markVariant(content []byte) []byte {
	const group, annotation = "\x04body\x15\x06", "\x5c\x0c\x20\x00\x00"
	content = bytes.Replace(content, []byte(group), []byte(group+annotation), 1)
	length := content[len(content)-trailerBytes:]
	binary.LittleEndian.PutUint32(length, binary.LittleEndian.Uint32(length)+uint32(len(annotation)))
	return content
}

func TestShreddedVariants(t *testing.T) {
	blob := arrow.BinaryTypes.Binary
	shredded := func(t arrow.DataType) arrow.DataType {
		return arrow.StructOf(field("value", blob), field("typed_value", t))
	}
	members := arrow.StructOf(field("n", shredded(int64Type)), field("l", shredded(arrow.ListOf(shredded(textType)))))
	body := field("body", arrow.StructOf(field("metadata", blob), field("value", blob), field("typed_value", members)))
	// In base64, the metadata lists the key "m". The binary values are {"m":true}, true and null.
	table := tableOf(t, markVariant(encodeRows([]arrow.Field{body}, `[
		{"body": {"metadata": "AQEAAW0=", "value": "AgEAAAEE", "typed_value": {"n": {"typed_value": 7}, "l": {}}}},
		{"body": {"metadata": "AQEAAW0=", "typed_value": {"n": {"value": "BA=="},
			"l": {"typed_value": [{"typed_value": "x"}, {"value": "AA=="}]}}}},
		{"body": {"metadata": "AQEAAW0=", "value": "BA=="}},
		{"body": {"metadata": "AQEAAW0=", "value": "AA=="}},
		{}]`)))
	expectFields(t, table, "body VARIANT")
	expectRows(t, table, requestFor(table), `{"m":true,"n":7}`, `{"l":["x",null],"n":true}`, "true", "NULL", "NULL")

	member := func(key string) catalog.ScanRequest {
		return onlyPart(table, "body", catalog.Step{Kind: catalog.StepMember, Argument: types.TextValue(key)})
	}
	leaves := slices.Concat(
		expectRows(t, table, member("n"), `{"n":7}`, `{"n":true}`, "NULL", "NULL", "NULL").Leaves,
		expectRows(t, table, member("m"), `{"m":true}`, "NULL", "true", "NULL", "NULL").Leaves)
	expectLines(t, leaves, []string{
		"body.metadata", "body.typed_value.n.value", "body.typed_value.n.typed_value", "body.metadata", "body.value",
	})
}
