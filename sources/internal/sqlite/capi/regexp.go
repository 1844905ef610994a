package capi

// #include "capi.h"
import "C"

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"runtime/cgo"
	"unsafe"
)

// daftuiCompileRegexp gives a handle of the compiled pattern, or else 0 and a message that the caller frees.
//
//export daftuiCompileRegexp
func daftuiCompileRegexp(pattern *C.char, n C.int, message **C.char) C.uintptr_t {
	compiled, err := regexp.Compile("(?s)" + C.GoStringN(pattern, n))
	if err == nil {
		return C.uintptr_t(cgo.NewHandle(compiled))
	}
	cause := "invalid regular expression"
	if fault, found := errors.AsType[*syntax.Error](err); found { // Its code has no part of the pattern.
		cause += ": " + fault.Code.String()
	}
	*message = C.CString(cause + "; the syntax is RE2's, without look-around or back-references")
	return 0
}

//export daftuiMatchRegexp
func daftuiMatchRegexp(handle C.uintptr_t, text unsafe.Pointer, n C.int) C.int {
	if cgo.Handle(handle).Value().(*regexp.Regexp).Match(unsafe.Slice((*byte)(text), n)) {
		return 1
	}
	return 0
}

//export daftuiFreeRegexp
func daftuiFreeRegexp(handle C.uintptr_t) { cgo.Handle(handle).Delete() }
