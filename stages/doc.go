// Package stages is the physical plan: stages of fused operators, and the exchanges between them. It does no I/O,
// and is not offered to other programs.
//
// It is the first of three packages, each of which imports only those before it:
//
//	stages           what a stage is, what running one measures, and how it appears in the run record
//	stages/split     how a logical plan is cut into stages, and in which order they run
//	stages/adaptive  when and why the plan changes while the query runs
//
// The engine drives them with one loop:
//
//	stage := planner.Next()            // may sample a scan first
//	measured := run(stage)
//	planner.Report(stage.ID, measured) // may re-plan what remains
//
// Package stages/record is the public run record, which all three write to.
package stages
