package gate

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/daftui/daftui/stages/record"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr"`
	Line    *int          `xml:"line,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// JUnit writes a check as the XML that CI servers show, with a test case for each query.
func JUnit(out io.Writer, check *record.Check) error {
	suite := junitSuite{
		Name: "daftui check", Tests: len(check.Queries), Failures: check.Count(record.OutcomeWorse),
		Errors:  check.Count(record.OutcomeFailed),
		Skipped: check.Count(record.OutcomeNew) + check.Count(record.OutcomeGone),
	}
	for _, query := range check.Queries {
		one := junitCase{Class: "daftui.check", Name: query.Name, File: query.File}
		switch query.Outcome {
		case record.OutcomeWorse:
			one.Line, one.Failure = query.Problems[0].Line, junitProblems(query)
		case record.OutcomeFailed:
			one.Line, one.Error = query.Problems[0].Line, junitProblems(query)
		case record.OutcomeNew:
			one.Skipped = &junitMessage{Message: "The query is not in the baseline."}
		case record.OutcomeGone:
			one.Skipped = &junitMessage{Message: "The query is in the baseline, and not in the folder."}
		}
		suite.Cases = append(suite.Cases, one)
	}
	encoded, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	return err
}

func junitProblems(query record.CheckedQuery) *junitMessage {
	var lines []string
	for _, problem := range query.Problems {
		place := query.File
		if problem.Line != nil {
			place += fmt.Sprintf(":%d", *problem.Line)
		}
		lines = append(lines, strings.TrimSpace(place+": "+problem.Message+" "+problem.Advice))
	}
	return &junitMessage{Message: query.Problems[0].Message, Detail: strings.Join(lines, "\n")}
}
