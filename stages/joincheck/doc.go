// Package joincheck examines a finished query for joins that probably made its result wrong: one that repeated the
// values of a sum, and one whose condition was forgotten. It is not offered to other programs.
//
// Both searches need to know which columns are computed from which, and a run record does not say that. So they
// work on the physical plan, and leave typed facts in the record, from which package record words its findings.
package joincheck
