// Package sqlerr is the error that points at a place in the user's SQL.
package sqlerr

import "fmt"

// NoPlace is the Offset of an error that belongs to no one place.
const NoPlace = -1

// Error is a fault in a query, with what to do about it.
type Error struct {
	Message string
	Hint    string
	// Offset and Length are in bytes of the text as the user wrote it.
	Offset, Length int
}

// At makes an error at a byte offset.
func At(offset int, format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), Offset: offset}
}

// New makes an error without a place.
func New(format string, args ...any) *Error { return At(NoPlace, format, args...) }

// WithHint adds what the user can do next.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}
