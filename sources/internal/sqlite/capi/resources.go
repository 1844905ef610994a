package capi

// #include "capi.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/daftui/daftui/planner/catalog"
)

// Resources is what a statement may use. Its Account also counts the bytes of its temporary files.
type Resources struct {
	catalog.Resources
	// Prepaid is how much SQLite may allocate before the account is charged.
	Prepaid int64
}

// grantStep is the least by which a statement's memory is reserved, so that C seldom has to ask.
const grantStep = 256 << 10

// grant makes the statement's reservation cover used bytes, and gives back what is far beyond them.
func (c *Cursor) grant(used int64) error {
	wanted := (max(used-c.resources.Prepaid, 0) + grantStep - 1) / grantStep * grantStep
	switch {
	case wanted > c.reserved:
		if err := c.resources.Account.Reserve(wanted - c.reserved); err != nil {
			return fmt.Errorf("SQLite needs more memory to run it: %w", err)
		}
	case wanted == 0 || wanted < c.reserved/2:
		c.resources.Account.Release(c.reserved - wanted)
	default:
		return nil
	}
	c.reserved, c.state.granted = wanted, C.int64_t(c.resources.Prepaid+wanted)
	return nil
}

// succeeded keeps the first failure of a callback, of which SQLite learns only a code.
func (c *Cursor) succeeded(err error) C.int {
	if err == nil {
		return 1
	}
	if c.failure == nil {
		c.failure = err
	}
	return 0
}

//export daftuiGrant
func daftuiGrant(owner C.uintptr_t, used C.int64_t) C.int {
	c := cgo.Handle(owner).Value().(*Cursor)
	return c.succeeded(c.grant(int64(used)))
}

// temporary is a file of one statement's sort or temporary table.
type temporary struct {
	catalog.SpillFile
	cursor *Cursor
}

func temporaryOf(handle C.uintptr_t) *temporary { return cgo.Handle(handle).Value().(*temporary) }

func (t *temporary) succeeded(action string, err error) C.int {
	if err != nil {
		err = fmt.Errorf("SQLite cannot %s a temporary file: %w; --spill-dir chooses another folder", action, err)
	}
	return t.cursor.succeeded(err)
}

//export daftuiCreateFile
func daftuiCreateFile(owner C.uintptr_t) C.uintptr_t {
	t := &temporary{cursor: cgo.Handle(owner).Value().(*Cursor)}
	var err error
	if t.SpillFile, err = t.cursor.resources.CreateFile(); t.succeeded("create", err) == 0 {
		return 0
	}
	return C.uintptr_t(cgo.NewHandle(t))
}

//export daftuiReadFile
func daftuiReadFile(handle C.uintptr_t, to unsafe.Pointer, n C.int, offset C.int64_t) C.int {
	t := temporaryOf(handle)
	read, err := t.ReadAt(unsafe.Slice((*byte)(to), n), int64(offset))
	t.cursor.resources.Account.ReadBack.Add(int64(read))
	return t.succeeded("read", err)
}

//export daftuiWriteFile
func daftuiWriteFile(handle C.uintptr_t, from unsafe.Pointer, n C.int, offset C.int64_t) C.int {
	t := temporaryOf(handle)
	written, err := t.WriteAt(unsafe.Slice((*byte)(from), n), int64(offset))
	t.cursor.resources.Account.Spilled.Add(int64(written))
	return t.succeeded("write", err)
}

//export daftuiCloseFile
func daftuiCloseFile(handle C.uintptr_t) {
	_ = temporaryOf(handle).Close() // Nobody will read it again.
	cgo.Handle(handle).Delete()
}
