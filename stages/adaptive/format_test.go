package adaptive

import (
	"fmt"
	"strings"

	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
)

// formatStages draws stages as text.
func formatStages(list []*stages.Stage) string {
	var text strings.Builder
	var write func(o *record.Operator, depth int)
	write = func(o *record.Operator, depth int) {
		fmt.Fprintf(&text, "%s%s %s", strings.Repeat("  ", depth), o.Kind, o.Detail)
		for _, property := range o.Properties {
			if property.Name != "kind" && property.Value != "broadcast" {
				fmt.Fprintf(&text, " [%s: %s]", property.Name, property.Value)
			}
		}
		if o.Scan != nil {
			if len(o.Scan.Filters) > 0 {
				text.WriteString(" where " + strings.Join(o.Scan.Filters, " AND "))
			}
			for _, filter := range o.Scan.JoinFilters {
				fmt.Fprintf(&text, " [%s in stage %d]", filter.Column, filter.Stage)
			}
		}
		text.WriteString("\n")
		for _, child := range o.Children {
			write(child, depth+1)
		}
	}
	for _, stage := range list {
		described := stages.Describe(stage)
		fmt.Fprintf(&text, "stage %d: %s", stage.ID, described.Name)
		if exchange := described.Exchange; exchange != nil {
			fmt.Fprintf(&text, " -> %s(%s)", exchange.Kind, strings.Join(exchange.Keys, ", "))
			if *exchange.PlannedPartitions > 1 {
				fmt.Fprintf(&text, " x%d", *exchange.PlannedPartitions)
			}
		}
		text.WriteString("\n")
		write(described.Root, 1)
	}
	return text.String()
}
