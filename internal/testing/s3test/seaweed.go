package s3test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// ListerKey is an access key of the real server that may list the bucket, and not read from it.
const ListerKey = "lister"

const identities = `{"identities": [
	{"name": "owner", "credentials": [{"accessKey": "` + AccessKey + `", "secretKey": "` + SecretKey + `"}],
	 "actions": ["Admin", "Read", "List", "Write"]},
	{"name": "lister", "credentials": [{"accessKey": "` + ListerKey + `", "secretKey": "` + SecretKey + `"}],
	 "actions": ["List"]}]}`

// Seaweed is a SeaweedFS server of the test's own, which has the bucket.
type Seaweed struct {
	t   *testing.T
	api *s3.Client
}

func (s *Seaweed) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

// StartSeaweed gives a server that stops when the test ends, and points the AWS settings at it.
// It skips the test if SeaweedFS is not installed. A new server takes its first write only after 15 seconds.
func StartSeaweed(t *testing.T) *Seaweed {
	if _, err := exec.LookPath("weed"); err != nil {
		if os.Getenv("DAFTUI_REQUIRE_S3") != "" {
			t.Fatal("DAFTUI_REQUIRE_S3 is set, but SeaweedFS's weed is not on PATH")
		}
		t.Skip("SeaweedFS's weed is not on PATH, so there is no real S3 server")
	}
	s, folder := &Seaweed{t: t}, t.TempDir()
	s.check(os.WriteFile(filepath.Join(folder, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0", "-s3", "-s3.ip.bind=127.0.0.1", "-s3.config=s3.json",
		"-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	ports := s.freePorts(8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", service, ports[2*i]))
		args = append(args, fmt.Sprintf("-%s.port.grpc=%d", service, ports[2*i+1]))
		// It makes this socket whatever it is told, and a server that is killed leaves it behind.
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", service, ports[2*i])) })
	}
	var log bytes.Buffer
	server := exec.Command("weed", args...)
	server.Dir, server.Stdout, server.Stderr = folder, &log, &log
	server.Env = []string{"HOME=" + folder, "TMPDIR=" + folder, "AWS_EC2_METADATA_DISABLED=true"}
	s.check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		if _ = server.Wait(); t.Failed() {
			t.Logf("the end of the server's log:\n%s", log.Bytes()[max(log.Len()-2000, 0):])
		}
	})
	endpoint := fmt.Sprintf("http://127.0.0.1:%d", ports[0])
	PointAt(t, endpoint)
	s.api = s3.New(s3.Options{
		BaseEndpoint: &endpoint, UsePathStyle: true, Region: "us-east-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
	s.patiently(func() error {
		_, err := s.api.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(Bucket)})
		return err
	})
	s.patiently(func() error { return s.put("_ready", make([]byte, 1<<10)) })
	return s
}

func (s *Seaweed) freePorts(n int) (ports []int) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		s.check(err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// patiently repeats a call while the server starts.
func (s *Seaweed) patiently(call func() error) {
	err := call()
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); err = call() {
		time.Sleep(100 * time.Millisecond)
	}
	s.check(err)
}

func (s *Seaweed) put(key string, content []byte) error {
	input := &s3.PutObjectInput{Bucket: aws.String(Bucket), Key: &key, Body: bytes.NewReader(content)}
	_, err := s.api.PutObject(s.t.Context(), input)
	return err
}

// Put writes an object.
func (s *Seaweed) Put(key string, content []byte) { s.check(s.put(key, content)) }

// PutFolder writes all files of a folder under a prefix.
func (s *Seaweed) PutFolder(prefix, folder string) {
	s.check(fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		return s.put(prefix+"/"+name, content)
	}))
}

// SignedURL gives an HTTP URL by which anybody can read an object.
func (s *Seaweed) SignedURL(key string) string {
	input := &s3.GetObjectInput{Bucket: aws.String(Bucket), Key: &key}
	signed, err := s3.NewPresignClient(s.api).PresignGetObject(s.t.Context(), input)
	s.check(err)
	return signed.URL
}
