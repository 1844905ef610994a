package held

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/engine/internal/backend"
)

func TestAnEndlessResultLeavesHalfOfTheDisk(t *testing.T) {
	const disk = 1 << 20
	rows := New(backend.Settings{SpillDir: t.TempDir()})
	defer rows.Close()
	defer func(usual func(string) (int64, error)) { freeBytes = usual }(freeBytes)
	freeBytes = func(string) (int64, error) { return disk - rows.Bytes(), nil }

	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	var err error
	for err == nil && rows.Bytes() < disk {
		builder.Field(0).AppendEmptyValues(1000)
		err = rows.Add(builder.NewRecord())
	}
	if share := float64(rows.Bytes()) / disk; share < 0.5 || share > 0.52 || !strings.Contains(err.Error(), "LIMIT") {
		t.Errorf("stopped at %.2f of the disk: %v", share, err)
	}
}
