package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

const testToken = "s3cret/t0ken+x"

// server is a real Spark Connect server on loopback, with TPC-H at scale 0.01 and an event log.
type server struct {
	folder     string
	port, ui   int
	views      []View
	operations int
	process    *os.Process
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer takes Spark's master, and settings that count after the usual ones.
func startServer(t *testing.T, master string, settings ...string) *server {
	home := os.Getenv("SPARK_HOME")
	if home == "" {
		t.Skip("no Spark to test against: set SPARK_HOME to Spark 4 or to pyspark's folder, or run .ci/spark")
	}
	s := &server{folder: t.TempDir(), port: freePort(t), ui: freePort(t)}
	data := filepath.Join(s.folder, "data")
	must(t, tpch.Generate(t.Context(), tpch.Options{Scale: 0.01, Path: data}))
	for _, name := range tpch.Tables() {
		s.views = append(s.views, View{name, filepath.Join(data, name+".parquet")})
	}
	must(t, os.Mkdir(s.events(), 0o700))
	log, err := os.Create(filepath.Join(s.folder, "server.log"))
	must(t, err)
	defer log.Close()

	command := exec.Command(filepath.Join(home, "bin", "spark-submit"), "--master", master,
		"--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m")
	for _, setting := range append([]string{
		"spark.connect.grpc.binding.address=127.0.0.1", "spark.connect.grpc.binding.port=" + strconv.Itoa(s.port),
		"spark.driver.host=127.0.0.1", "spark.driver.bindAddress=127.0.0.1", "spark.ui.port=" + strconv.Itoa(s.ui),
		"spark.connect.authenticate.token=" + testToken, "spark.local.dir=" + s.folder, "spark.sql.session.timeZone=America/New_York",
		"spark.eventLog.enabled=true", "spark.eventLog.dir=file://" + s.events(),
		// These make a small table spill, and let a small partition count as skewed.
		"spark.shuffle.spill.numElementsForceSpillThreshold=50000", "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=64k",
		"spark.sql.adaptive.advisoryPartitionSizeInBytes=64k", "spark.sql.adaptive.coalescePartitions.minPartitionSize=12k",
		// Spark's two minutes for a stream and five for a query without one, scaled down.
		"spark.connect.execute.reattachable.senderMaxStreamDuration=1s", "spark.connect.execute.manager.detachedTimeout=4s",
		"spark.connect.execute.manager.maintenanceInterval=500ms",
		// viewfs://lake/ is a store that only the cluster can read.
		"spark.hadoop.fs.viewfs.mounttable.lake.linkFallback=file:///", "spark.master.rest.enabled=false",
	}, settings...) {
		command.Args = append(command.Args, "--conf", setting)
	}
	command.Dir, command.Stdout, command.Stderr = s.folder, log, log
	command.Env = append(os.Environ(), "SPARK_HOME="+home, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1")
	must(t, command.Start())
	s.process = command.Process
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the server's log ends:\n%s", text[max(0, len(text)-3000):])
		}
	})
	eventually(t, "the server starts", func() bool {
		text, _ := os.ReadFile(log.Name())
		select {
		case <-exited:
			t.Fatalf("Spark did not start:\n%s", text)
		default:
		}
		return strings.Contains(string(text), "Spark Connect server started")
	})
	return s
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *server) events() string { return filepath.Join(s.folder, "events") }

func (s *server) uiAddress() string { return "127.0.0.1:" + strconv.Itoa(s.ui) }

func addressOf(port int) string { return fmt.Sprintf("sc://127.0.0.1:%d/;token=%s", port, testToken) }

func open(t *testing.T, address string, views []View, options Options) backend.Backend {
	t.Helper()
	b, err := Connect(t.Context(), address, views, options)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	timing := &b.(*cluster).client.Timing
	timing.Heartbeat, timing.Renewal = 200*time.Millisecond, time.Second // To match the server's short timeouts.
	return b
}

func adaptive(sql string) backend.Query {
	return backend.Query{SQL: sql, Settings: backend.Settings{
		Mode: record.ModeAdaptive, Join: "auto", Partitions: 4,
	}}
}

// cellText spells the values that Arrow's own text would round or leave unclear.
func cellText(column arrow.Array, row int) string {
	if column.IsNull(row) {
		return "NULL"
	}
	switch column := column.(type) {
	case *array.Decimal128:
		v, scale := column.Value(row), column.DataType().(*arrow.Decimal128Type).Scale
		return string(types.AppendDecimal(nil, types.Int128{Hi: v.HighBits(), Lo: v.LowBits()}, int(scale)))
	case *array.Float64:
		return string(types.AppendFloat(nil, column.Value(row), 64))
	case *array.Binary:
		return string(types.AppendBlob(nil, column.ValueString(row)))
	case *array.Time64:
		return string(types.AppendTime(nil, int64(column.Value(row))))
	case *array.Timestamp:
		zoned := column.DataType().(*arrow.TimestampType).TimeZone != ""
		return string(types.AppendTimestamp(nil, int64(column.Value(row)), zoned))
	case *array.MonthDayNanoInterval:
		v := column.Value(row)
		return string(types.AppendInterval(nil, types.PackInterval(v.Months, v.Days, v.Nanoseconds/1000)))
	case array.ListLike:
		var elements []string
		for at, end := column.ValueOffsets(row); at < end; at++ {
			elements = append(elements, cellText(column.ListValues(), int(at)))
		}
		return "[" + strings.Join(elements, " ") + "]"
	case *array.Struct:
		var fields []string
		for i := range column.NumField() {
			fields = append(fields, cellText(column.Field(i), row))
		}
		return "(" + strings.Join(fields, " ") + ")"
	}
	return column.ValueStr(row)
}

// runToEnd gives each row as its values joined by bars.
func runToEnd(ctx context.Context, b backend.Backend, query backend.Query) (rows []string, run *record.Run, err error) {
	h, err := b.Start(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	return readToEnd(h)
}

func readToEnd(h backend.Handle) (rows []string, run *record.Run, err error) {
	defer h.Close()
	for {
		batch, err := h.Next()
		if errors.Is(err, io.EOF) {
			return rows, h.Record(), nil
		} else if err != nil {
			return rows, h.Record(), err
		}
		for row := range int(batch.NumRows()) {
			var cells []string
			for _, column := range batch.Columns() {
				cells = append(cells, cellText(column, row))
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		batch.Release()
	}
}

// logged runs a query, and returns the record made live and the one read from the event log.
func (s *server) logged(t *testing.T, b backend.Backend, query backend.Query) (live, logged *record.Run) {
	t.Helper()
	s.operations++
	mark := fmt.Sprintf("-- query %d\n", s.operations)
	query.SQL = mark + query.SQL
	_, live, err := runToEnd(t.Context(), b, query)
	if live == nil {
		t.Fatal(err)
	}
	return live, s.awaitLogged(t, mark)
}

func (s *server) awaitLogged(t *testing.T, mark string) (logged *record.Run) {
	t.Helper()
	eventually(t, "the log has the query's end", func() bool {
		runs, _ := ReadEventLog(s.events())
		for _, run := range runs {
			if strings.HasPrefix(run.SQL, mark) && run.Status != record.Running {
				logged = run
			}
		}
		return logged != nil
	})
	return logged
}

// relay passes connections on to a port.
type relay struct {
	port int
	// quota, if set, is how many bytes of answers a connection carries before it is dropped.
	quota    int64
	listener net.Listener

	mu          sync.Mutex
	connections []net.Conn
}

func startRelay(t *testing.T, to int, quota int64) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{port: listener.Addr().(*net.TCPAddr).Port, quota: cmp.Or(quota, math.MaxInt64), listener: listener}
	t.Cleanup(r.stop)
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(to))
			if err != nil {
				return
			}
			r.mu.Lock()
			r.connections = append(r.connections, near, far)
			r.mu.Unlock()
			go func() { _, _ = io.Copy(far, near) }()
			go func() {
				_, _ = io.CopyN(near, far, r.quota)
				_, _ = near.Close(), far.Close()
			}()
		}
	}()
	return r
}

// cut drops the connections so far.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, connection := range r.connections {
		_ = connection.Close()
	}
}

func (r *relay) stop() {
	_ = r.listener.Close()
	r.cut()
}
