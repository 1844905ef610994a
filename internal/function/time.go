package function

func timeTopic() topic {
	return topic{title: "Dates and times", kind: KindScalar, lenient: true,
		definitions: append(timeOperators(), []definition{
			{names: "date_part extract datepart", forms: datePartForms()},
			{names: "date_trunc datetrunc", forms: truncateForms()},
			{names: "year", forms: fieldForms("year", true)},
		}...)}
}
