package machine

import (
	"testing"
	"testing/fstest"
)

func TestCgroupsLowerTheMemory(t *testing.T) {
	const physical = 1000
	for name, test := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"none": {nil, physical},
		"unlimited": {map[string]string{"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/memory.max": "max\n"},
			physical},
		"container": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "300\n"}, 300},
		"tighter parent": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "500\n",
			"sys/fs/cgroup/a/memory.max": "200\n",
		}, 200},
		"version 1": {map[string]string{
			"proc/self/cgroup":                           "5:cpu:/x\n4:memory:/docker/abc\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "400\n",
		}, 400},
		"version 1 unlimited": {map[string]string{
			"proc/self/cgroup": "4:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, physical},
	} {
		root := fstest.MapFS{}
		for path, text := range test.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := withinCgroups(root, physical); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
