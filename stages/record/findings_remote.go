package record

import (
	"fmt"

	"github.com/daftui/daftui/internal/figure"
)

// A store answers a request for this many bytes about as fast as one for none. Requests are sent many at a time,
// so fewer than manyRequests cost only a few round trips.
const (
	smallRequestBytes = 256 << 10
	manyRequests      = 200
)

// logAdvice says, by a table's format, how its log comes to have fewer files.
var logAdvice = map[string]string{
	"delta":   "Have its writer make checkpoints more often.",
	"iceberg": "Have its writer merge the manifests: rewrite_manifests.",
}

// openingTraffic is what listing a table's files and reading their footers asked of a store.
func (d diagnosis) openingTraffic(table string) (traffic Traffic) {
	for _, opening := range figure.Value(d.run.Planning).Tables {
		if opening.Table == table {
			traffic = traffic.Plus(figure.Value(opening.Remote))
		}
	}
	return traffic
}

// tooManyRequests counts those that opened the table along with the scan's own. Retries are the store's doing.
func (d diagnosis) tooManyRequests(o placed) []Finding {
	scan, opening := o.Scan, d.openingTraffic(o.Scan.Table)
	all := opening.Plus(figure.Value(scan.Remote))
	requests := all.Requests - all.Retries
	whole := d.openingSeconds(scan.Table) + d.total
	if requests < manyRequests || all.Bytes >= requests*smallRequestBytes || all.WaitSeconds < leastShare*whole {
		return nil
	}
	count := figure.Plural(requests, "request")
	problem := fmt.Sprintf("%s takes %s of %s on average. Waiting for them took %s of the time.",
		o.subject(), count, figure.Bytes(all.Bytes/requests), percent(min(all.WaitSeconds/whole, 1)))
	listed := figure.Value(scan.Files)
	read := listed - figure.Value(scan.FilesSkipped)
	var advice string
	switch isOfOpening := 2*opening.Requests >= requests; {
	case isOfOpening && logAdvice[scan.Format] != "":
		advice = "Most of them read the table's log. " + logAdvice[scan.Format]
	case isOfOpening && 2*figure.Value(scan.FilesSkippedByPartition) >= listed:
		advice = fmt.Sprintf("The query needs %s of the %s files, and the footers of all were read to find the columns. "+
			"Name only their folders with a glob. If all have the same columns, read_parquet with "+
			"union_by_name = false does as well.", figure.Exact(read), figure.Exact(listed))
	case 4*read >= figure.Value(scan.RowGroupsRead):
		advice = "Merge the " + figure.Exact(listed) + " files into fewer, larger ones."
	default:
		advice = "Write the files with fewer, larger row groups."
	}
	return []Finding{d.finding(o, FindingTooManyRequests, problem, advice).about(count).costing(all.WaitSeconds)}
}

// smallReads gives one finding for files or row groups that are too small, wherever they lie.
func (d diagnosis) smallReads(o placed) []Finding {
	if found := d.tooManyRequests(o); found != nil {
		return found
	}
	return d.tinyFiles(o)
}
