package tpch

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// draft is a file that is written under a hidden name, which sources skip, and
// takes its final name only when it is whole.
type draft struct {
	*os.File
	path string
}

func createDraft(path string) (*draft, error) {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	hidden := filepath.Join(folder, "."+filepath.Base(path)+"."+rand.Text()[:8]+".partial")
	file, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return &draft{file, path}, nil
}

// seal puts the content on disk, so that a crash cannot leave a short file under the final name.
func (d *draft) seal() error {
	if err := d.Sync(); err != nil {
		return err
	}
	return d.Close()
}

func (d *draft) publish() error { return os.Rename(d.Name(), d.path) }

// discard does nothing to a published file.
func (d *draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

// checkVacant refuses a path that holds anything but an empty file, or a file that replaceable accepts.
func checkVacant(path string, replaceable func(path string) bool) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil: // Nothing is there, or creating the draft will give the reason.
		return nil
	case info.Mode().IsRegular() && (info.Size() == 0 || replaceable(path)):
		return nil
	}
	return fmt.Errorf("%s already exists, and would be lost: remove it, or choose another path", path)
}
