package record

import "time"

// Suite is a list of queries, each compared in both modes on one or more data sets.
type Suite struct {
	Format    string     `json:"format"`
	Version   int        `json:"version"`
	Status    Status     `json:"status"`
	StartedAt *time.Time `json:"started_at"`
	Machine   Machine    `json:"machine"`
	Settings  Settings   `json:"settings"`
	// Repeat is the least number of timed runs in each mode, after one to warm up.
	Repeat int `json:"repeat"`
	// Processes says that each time is that of a whole process, from its start to its exit, writing CSV.
	Processes bool `json:"processes,omitempty"`
	// Folder holds the queries. It is empty for those of TPC-H.
	Folder string `json:"folder,omitempty"`
	// Peer names the other engine and its version, if one was timed.
	Peer string     `json:"peer,omitempty"`
	Sets []SuiteSet `json:"sets"`
}

// Machine is where timings were taken.
type Machine struct {
	OS          string `json:"os"`
	Arch        string `json:"arch"`
	CPU         string `json:"cpu"`
	Cores       int    `json:"cores"`
	MemoryBytes *int64 `json:"memory_bytes"`
	// Program is daftui's version.
	Program string `json:"program"`
}

// SuiteSet is the queries on one data set. All are listed from the start, as Planned.
type SuiteSet struct {
	// Name is the source as the user gave it, such as "tpch:1".
	Name string `json:"name"`
	// Format is "parquet" or "sqlite".
	Format  string       `json:"format"`
	Queries []SuiteQuery `json:"queries"`
	Total   SuiteTotal   `json:"total"`
}

// SuiteQuery is one query of a suite.
type SuiteQuery struct {
	// Label is "Q9", and Title "Product Type Profit Measure". Of a file they are its name and its opening comment.
	Label  string `json:"label"`
	Title  string `json:"title"`
	Status Status `json:"status"`
	// Comparison has static as its baseline. It is nil until the query is Done.
	Comparison *Comparison `json:"comparison"`
	Peer       *PeerResult `json:"peer,omitempty"`
	Error      string      `json:"error,omitempty"`
}

// PeerResult is how another engine did on a query.
type PeerResult struct {
	Timing Timing    `json:"timing"`
	Rows   Agreement `json:"rows"`
	Error  string    `json:"error,omitempty"`
}

// SuiteTotal adds up the queries that are Done. Times are sums of medians.
type SuiteTotal struct {
	Queries              int      `json:"queries"`
	StaticSeconds        *float64 `json:"static_seconds"`
	AdaptiveSeconds      *float64 `json:"adaptive_seconds"`
	StaticSpilledBytes   *int64   `json:"static_spilled_bytes"`
	AdaptiveSpilledBytes *int64   `json:"adaptive_spilled_bytes"`
	// PeerSeconds is nil unless the peer finished every one of those queries.
	PeerSeconds *float64  `json:"peer_seconds"`
	Speedup     *float64  `json:"speedup"`
	Interval    *Interval `json:"interval"`
	Verdict     Verdict   `json:"verdict"`
}
