package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
)

func Example() {
	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Options{}, "tpch:0.001") // Or "app.db", "events=logs/".
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	result, err := e.Run(ctx, engine.Query{
		SQL: "SELECT r_name, count(*) FROM region JOIN nation ON n_regionkey = r_regionkey GROUP BY 1 ORDER " +
			"BY 1 LIMIT 2",
		Settings: engine.Settings{MemoryLimit: 256 << 20},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer result.Close()
	for {
		batch, err := result.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		names, counts := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for row := range names.Len() {
			fmt.Println(names.Value(row), counts.Value(row))
		}
		batch.Release()
	}
	run := result.Record()
	fmt.Println(run.Status, *run.Rows)
	// Output:
	// AFRICA 5
	// AMERICA 5
	// done 2
}

func ExampleError() {
	ctx := context.Background()
	e, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer e.Close()

	_, err = e.Explain(ctx, engine.Query{SQL: "SELECT * FROM nowhere"})
	if failure, ok := errors.AsType[*engine.Error](err); ok && failure.Record.Status == record.Failed {
		fmt.Println("the fault is at:", failure.Record.SQL[*failure.Record.Error.Offset:])
	}
	// Output: the fault is at: nowhere
}
