package split

import (
	"cmp"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
)

// ownerOf gives the name by which a join in the given CTE knows the rows that a column belongs to: the name of
// another CTE, an alias or a table. It is empty if they have none.
func (s *Splitter) ownerOf(column expr.ColumnID, cte string) string {
	if passer := s.passers[column]; passer != "" && passer != cte {
		return passer
	}
	maker := s.makers[column]
	if maker == nil {
		return ""
	}
	from, name := s.plan.IDs.Origins.Get(logical.OriginOf(maker)), ""
	switch n := maker.(type) {
	case *logical.Scan:
		name = n.Table.Name()
	case *logical.SharedRef:
		name = n.Name
	}
	if from.CTE != cte && from.CTE != "" {
		return from.CTE
	}
	return cmp.Or(from.Alias, name)
}

// noteMakers records the node that makes each column of a plan, and the last CTE that hands it on.
// A re-plan keeps the ids of columns. It reports whether the node's rows have passed a join.
func (s *Splitter) noteMakers(node logical.Node) (joined bool) {
	_, joined = node.(*logical.Join)
	for _, child := range node.Children() {
		joined = s.noteMakers(child) || joined
	}
	switch node.(type) {
	case *logical.Join, *logical.Filter, *logical.Sort, *logical.Limit, *logical.With, *logical.Finished:
		return joined
	}
	project, _ := node.(*logical.Project)
	// Above a join, a select list may have been moved there, and then hands on columns that its CTE never had.
	if project != nil && !joined {
		cte := s.plan.IDs.Origins.Get(logical.Origins(project)[0]).CTE
		for _, column := range project.Output {
			s.passers[column.ID] = cmp.Or(cte, s.passers[column.ID])
		}
	}
	for i, column := range node.Columns() {
		if s.makers[column.ID] != nil {
			continue
		}
		s.makers[column.ID] = node
		// A computed value, such as a join key, belongs to the rows that it is computed from.
		if project != nil {
			if read := project.Exprs[i].Columns(); len(read) > 0 && s.makers[read[0]] != nil {
				s.makers[column.ID] = s.makers[read[0]]
			}
		}
	}
	return joined
}

// sideName names one input of a join by the owner of a column that the join tests, or else of its first column.
func (s *Splitter) sideName(side []expr.Column, tested []expr.ColumnID, cte string) string {
	at := slices.IndexFunc(side, func(c expr.Column) bool { return slices.Contains(tested, c.ID) })
	if len(side) == 0 {
		return ""
	}
	return s.ownerOf(side[max(at, 0)].ID, cte)
}
