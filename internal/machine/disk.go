package machine

import (
	"errors"

	"golang.org/x/sys/unix"
)

// FreeBytes is the room that the user has on the disk of a folder.
func FreeBytes(dir string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	if err == nil && disk.Blocks == 0 { // Some file systems tell no size.
		err = errors.ErrUnsupported
	}
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // The types differ between systems.
}
