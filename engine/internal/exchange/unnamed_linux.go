package exchange

import (
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file that never has a name. Some file systems refuse.
func createUnnamed(dir string) (*os.File, error) {
	return os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600)
}
