// Package machine tells what this process may use of the computer, and where
// the user's files belong.
package machine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Memory is the machine's memory in bytes, or less if a cgroup allows less. It is zero if not known.
func Memory() int64 { return withinCgroups(os.DirFS("/"), physicalMemory()) }

// withinCgroups lowers size to the tightest limit of the process's cgroups and their ancestors.
func withinCgroups(root fs.FS, size int64) int64 {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // Without the file there is no limit.
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		var mount, file string
		switch {
		case len(fields) < 3:
			continue
		case fields[1] == "":
			mount, file = "sys/fs/cgroup", "memory.max"
		case strings.Contains(fields[1], "memory"):
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		default:
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
			if err == nil && limit > 0 && (limit < size || size == 0) {
				size = limit
			}
			if group == "/" {
				break
			}
		}
	}
	return size
}

// SpillDir is under the user's cache folder, because the temporary folder is often held in memory.
func SpillDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return os.TempDir()
	}
	return filepath.Join(cache, "daftui", "spill")
}

// ConfigDir is the folder for the user's settings.
func ConfigDir() (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "daftui"), err
}

// StateDir is the folder for what is kept between sessions.
func StateDir() (string, error) {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "daftui"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "daftui"), err
}
