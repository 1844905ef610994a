package ui

import (
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/view"
)

// Profile prints what a table holds, and how it is laid out.
func (p *Printer) Profile(profile *record.Profile) error {
	return p.print(view.ProfileReport(profile, kindOf, p.width(pipedCells)))
}
