// Package postgrestest starts a PostgreSQL server for a test to compare answers with.
package postgrestest

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Server is a server of the test's own, on loopback.
type Server struct {
	programs, port, pass string
}

func check[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// findPostgres gives the folder of PostgreSQL's programs.
func findPostgres(t *testing.T) string {
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		candidates = append(candidates, check(filepath.EvalSymlinks(path)))
	}
	if len(candidates) == 0 {
		if os.Getenv("DAFTUI_REQUIRE_POSTGRES") != "" {
			t.Fatal("DAFTUI_REQUIRE_POSTGRES is set, but PostgreSQL's initdb is not on PATH")
		}
		t.Skip("PostgreSQL's initdb is not on PATH, so there is no server to compare with")
	}
	return filepath.Dir(candidates[len(candidates)-1])
}

// Start gives a server that stops when the test ends. It skips the test if PostgreSQL is not installed.
func Start(t *testing.T) *Server {
	p := &Server{programs: findPostgres(t), pass: rand.Text()}
	//nolint:usetesting // the server's user may not enter t.TempDir
	folder := check(os.MkdirTemp("", "daftui-postgres"))
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // PostgreSQL does not run as root
		nobody := check(user.Lookup("nobody"))
		uid, gid := check(strconv.Atoi(nobody.Uid)), check(strconv.Atoi(nobody.Gid))
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(0, os.Chown(folder, uid, gid))
	}
	command := func(name string, args ...string) *exec.Cmd {
		c := exec.Command(filepath.Join(p.programs, name), args...)
		c.Dir, c.SysProcAttr, c.Env = folder, attributes, []string{"PGDATA=" + filepath.Join(folder, "data"), "TZ=UTC"}
		return c
	}
	check(0, os.WriteFile(filepath.Join(folder, "password"), []byte(p.pass), 0o644))
	initdb := command("initdb", "--no-sync", "--username=test", "--auth=scram-sha-256", "--pwfile=password",
		"--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	listener := check(net.Listen("tcp", "127.0.0.1:0"))
	p.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	check(0, listener.Close())
	server := command("postgres", "-h", "127.0.0.1", "-p", p.port, "-k", "", "-F")
	check(0, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGINT)
		_ = server.Wait()
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if out, err := p.Run("SELECT 1"); err == nil {
			return p
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start: %v\n%s", err, out)
		}
	}
}

// Run gives what psql prints for a script, without headers or padding, in a session of its own.
func (p *Server) Run(script string) ([]byte, error) {
	c := exec.Command(filepath.Join(p.programs, "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1", "-p",
		p.port, "-U", "test", "postgres")
	c.Env, c.Stdin = []string{"PGPASSWORD=" + p.pass, "PGCLIENTENCODING=UTF8"}, strings.NewReader(script)
	return c.CombinedOutput()
}
