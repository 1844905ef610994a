package capi

// #include "capi.h"
import "C"

import (
	"errors"
	"runtime/cgo"
)

//export daftuiLacksCollation
func daftuiLacksCollation(owner C.uintptr_t, name *C.char) {
	if c := cgo.Handle(owner).Value().(*Cursor); c.failure == nil {
		c.failure = errors.New("no such collation sequence: " + C.GoString(name))
	}
}
