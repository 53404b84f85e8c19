package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// maxJUnitBytes keeps the file under the 30 MB that GitLab reads.
const maxJUnitBytes = 28_000_000

type junitCase struct {
	XMLName   xml.Name      `xml:"testcase"`
	Classname string        `xml:"classname,attr"`
	Name      string        `xml:"name,attr"`
	File      string        `xml:"file,attr,omitempty"`
	Time      int           `xml:"time,attr"`
	Failure   *junitOutcome `xml:"failure"`
	Skipped   *junitOutcome `xml:"skipped"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a case for each finding, so that the report has a failure exactly when the run fails.
func writeJUnit(w *bufio.Writer, r *finding.Report, opts Options) error {
	var body bytes.Buffer
	var tests, failures, skipped int
	add := func(c junitCase) error {
		text, err := xml.MarshalIndent(c, "    ", "  ")
		body.Write(append(text, '\n'))
		tests++
		if c.Failure != nil {
			failures++
		} else if c.Skipped != nil {
			skipped++
		}
		return err
	}
	// Names are handed out in the report's order, which does not depend on the comparison.
	caseNames, taken := map[*finding.Finding]string{}, distinct{}
	list := selectFindings(r, anyFinding)
	for _, f := range list {
		caseNames[f] = taken.of(junitName(f))
	}
	for _, f := range severestFirst(list) {
		if body.Len() > maxJUnitBytes {
			opts.warnf("the JUnit report holds the %d most severe of %d findings, as GitLab reads no more", tests, len(list))
			break
		}
		if err := add(newJUnitCase(r, f, caseNames[f], opts)); err != nil {
			return err
		}
	}
	// A viewer shows a report of passes as green, so what was not seen is a skipped case.
	var err error
	switch {
	case failures == 0 && !sawEverything(r):
		message := cmp.Or(shortfallOf(r).extent(), count(r.Summary.NotFollowed, "object")+" not followed")
		err = add(junitCase{Classname: "audit", Name: "everything is counted", Skipped: &junitOutcome{Message: message, Text: verdict(r) + afterVerdict(r)}})
	case tests == 0:
		err = add(junitCase{Classname: "audit", Name: "no findings", Output: scope(r)})
	}
	if err != nil {
		return err
	}
	counts := fmt.Sprintf(`name="audit" tests="%d" failures="%d" errors="0" skipped="%d"`, tests, failures, skipped)
	fmt.Fprintf(w, "%s<testsuites %s>\n  <testsuite %[2]s>\n%s  </testsuite>\n</testsuites>\n", xml.Header, counts, body.Bytes())
	return nil
}

// junitName holds no amounts and no lines, since names are compared across branches.
func junitName(f *finding.Finding) string {
	object := f.Location.File
	if f.Resource != nil {
		object = f.Resource.String()
	}
	return short(joinSet(" ", f.Target, object, cmp.Or(f.Subject, f.Field))) + " (" + short(f.ID) + ")"
}

func newJUnitCase(r *finding.Report, f *finding.Finding, name string, opts Options) junitCase {
	at := anchored(f.Location)
	message := plain(standalone(r, f))
	lines := []string{short(fileLine(at)) + ": " + message}
	for _, line := range explanation(f) {
		lines = append(lines, prose(line))
	}
	text := strings.Join(lines, "\n")
	c := junitCase{Classname: short(f.Rule), Name: name, File: plain(clip(at.File, maxMessage))}
	switch {
	case opts.fails(f):
		c.Failure = &junitOutcome{Type: string(f.Level), Message: message, Text: text}
	case !fresh(f):
		// A pass would tell GitLab that the change fixed it.
		c.Skipped = &junitOutcome{Message: "unchanged", Text: "unchanged: " + text}
	default:
		c.Output = string(f.Level) + ": " + text
	}
	return c
}
