package safefile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"testing"
)

func TestASpoolGivesBackWhatItSpilled(t *testing.T) {
	spool := &Spool{Dir: t.TempDir()}
	defer spool.Close()
	var want, got bytes.Buffer
	for i := 0; want.Len() < 5*spoolHeapBytes/2; i++ {
		if _, err := fmt.Fprintf(io.MultiWriter(spool, &want), "%1000d", i); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(spool.Dir); spool.latest.Len() >= spoolHeapBytes || len(left) > 0 {
		t.Errorf("it holds %d bytes, and the folder shows %v", spool.latest.Len(), left)
	}
	if _, err := spool.WriteTo(&got); err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("got %d of %d bytes, %v", got.Len(), want.Len(), err)
	}
}
