// Package layout holds the tests of how the module's packages may depend on
// each other.
package layout
