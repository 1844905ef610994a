package connect

import "context"

// Relation is a table, as a plan of how to read it.
type Relation struct{ message Message }

func (r Relation) plan() Message {
	const root = 1
	return nest(root, r.message)
}

// Read reads paths, which may be Hadoop's patterns, in a format such as "parquet".
func Read(format string, options map[string]string, paths ...string) Relation {
	const read, dataSource, formatName, option, path = 2, 2, 1, 3, 4
	source := withPairs(text(formatName, format), option, options)
	for _, one := range paths {
		source = source.WithText(path, one)
	}
	return Relation{nest(read, nest(dataSource, source))}
}

// With adds a column, or replaces the one of that name, by an expression in SQL.
func (r Relation) With(column, sql string) Relation {
	const withColumns, input, alias, expression, expressionString, aliasName = 23, 1, 2, 1, 4, 2
	value := nest(expression, nest(expressionString, text(1, sql))).WithText(aliasName, column)
	return Relation{nest(withColumns, nest(input, r.message).With(alias, value))}
}

// Where keeps the rows that meet a condition in SQL.
func (r Relation) Where(sql string) Relation {
	const filter, input, condition, expressionString = 4, 1, 2, 4
	return Relation{nest(filter, nest(input, r.message).With(condition, nest(expressionString, text(1, sql))))}
}

// Select keeps one expression in SQL.
func (r Relation) Select(sql string) Relation {
	const project, input, expressions, expressionString = 3, 1, 3, 4
	return Relation{nest(project, nest(input, r.message).With(expressions, nest(expressionString, text(1, sql))))}
}

// Distinct keeps one of each set of equal rows.
func (r Relation) Distinct() Relation {
	const deduplicate, input, allColumns = 14, 1, 3
	return Relation{nest(deduplicate, nest(input, r.message).WithNumber(allColumns, 1))}
}

// Union has the rows and the columns, by name, of one or more relations. It is balanced, as Spark limits a plan's depth.
func Union(all ...Relation) Relation {
	const setOperation, left, right, kind, union, isAll, byName, allowMissingColumns = 6, 1, 2, 3, 2, 4, 5, 6
	if len(all) == 1 {
		return all[0]
	}
	half := len(all) / 2
	return Relation{nest(setOperation, nest(left, Union(all[:half]...).message).With(right, Union(all[half:]...).message).
		WithNumber(kind, union).WithNumber(isAll, 1).WithNumber(byName, 1).WithNumber(allowMissingColumns, 1))}
}

// Files gives the URL of each file that a relation reads. It reads none of them.
func (s *Session) Files(ctx context.Context, relation Relation) (urls []string, err error) {
	const ask, plan, answer, files = 9, 1, 7, 1
	response, err := s.analyze(ctx, ask, nest(plan, relation.plan()))
	for _, url := range response.Get(answer).All(files) {
		urls = append(urls, string(url))
	}
	return urls, err
}

// CreateView makes or replaces a temporary view. The name is in Spark's SQL syntax.
func (s *Session) CreateView(ctx context.Context, name string, relation Relation) error {
	const command, createView, input, viewName, replace = 2, 3, 1, 2, 4
	view := nest(input, relation.message).WithText(viewName, name).WithNumber(replace, 1)
	return s.perform(ctx, nest(command, nest(createView, view)))
}

// DropView removes a temporary view, if there is one.
func (s *Session) DropView(ctx context.Context, name string) error {
	const catalog, dropTempView, viewName = 200, 15, 1
	return s.perform(ctx, Relation{nest(catalog, nest(dropTempView, text(viewName, name)))}.plan())
}

// perform runs a plan whose rows are of no use.
func (s *Session) perform(ctx context.Context, plan Message) error {
	operation := s.newOperation(plan)
	defer operation.Release()
	return operation.run(ctx, func(Message) error { return nil })
}
