package report

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// What GitHub code scanning accepts.
const (
	maxSARIFResults     = 5000
	maxSARIFGzipped     = 9_500_000
	maxSARIFName        = 255
	maxSARIFDescription = 1024
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID                   string    `json:"id"`
	Name                 string    `json:"name"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help"`
	DefaultConfiguration struct {
		Level finding.Level `json:"level"`
	} `json:"defaultConfiguration"`
	Properties struct {
		Tags []string `json:"tags"`
	} `json:"properties"`
}

// writeSARIF writes one run for all targets. It has no unchanged findings: GitHub would open an alert for each, even
// if it were marked as suppressed.
func writeSARIF(w *bufio.Writer, r *finding.Report, opts Options) error {
	groups := mergeByLine(alerts(r))
	kept, _ := head(groups, maxSARIFResults)
	rules, index := sarifRules(r)
	hashes := lineHashes{}
	results := make([]sarifResult, len(kept))
	shortened := 0
	for i, group := range kept {
		var cut bool
		if results[i], cut = newSARIFResult(r, group, index, hashes); cut {
			shortened++
		}
	}
	for {
		log, err := encodeSARIF(rules, results, opts)
		if err != nil {
			return err
		}
		if len(results) > 0 && len(log) > maxSARIFGzipped && gzippedSize(log) > maxSARIFGzipped {
			results = results[:len(results)/2]
			continue
		}
		if len(results) < len(groups) {
			opts.warnf("the SARIF log holds the %d most severe of %d results, as GitHub takes no more", len(results), len(groups))
		}
		if shortened > 0 {
			opts.warnf("the SARIF log keeps only the first %d related locations of %s", maxRelated, count(shortened, "result"))
		}
		_, err = w.Write(log)
		return err
	}
}

func gzippedSize(text []byte) int {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write(text) // writing to memory cannot fail
	_ = zipper.Close()
	return packed.Len()
}

func encodeSARIF(rules []sarifRule, results []sarifResult, opts Options) ([]byte, error) {
	var log bytes.Buffer
	w := bufio.NewWriter(&log)
	out := newJSONWriter(w)
	fmt.Fprint(w, `{
  "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
  "version": "2.1.0",
  "runs": [{
    "columnKind": "unicodeCodePoints",
    "invocations": [{"executionSuccessful": true}],`)
	if opts.Category != "" {
		// What follows the last slash would be read as the id of the run.
		fmt.Fprint(w, "\n    \"automationDetails\": ")
		out.value(map[string]string{"id": strings.TrimSuffix(opts.Category, "/") + "/"})
		fmt.Fprint(w, ",")
	}
	fmt.Fprint(w, "\n    \"tool\": {\"driver\": {\"name\": \"audit\", \"semanticVersion\": ")
	out.value(semanticVersion(opts.Version))
	fmt.Fprint(w, `, "rules": `)
	out.rows("    ", len(rules), func(i int) any { return rules[i] })
	fmt.Fprint(w, "}},\n    \"results\": ")
	out.rows("    ", len(results), func(i int) any { return results[i] })
	fmt.Fprint(w, "\n  }]\n}\n")
	err := cmp.Or(out.err, w.Flush())
	return log.Bytes(), err
}

// semanticVersion returns a release's version without its v, and 0.0.0 for a build that has none.
func semanticVersion(version string) string {
	var major, minor, patch int
	version = strings.TrimPrefix(version, "v")
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch); err != nil {
		return "0.0.0"
	}
	return version
}

// sarifRules lists every loaded rule, so that the entries do not vary with the input, and maps each id to its index.
// A rule with no metadata, such as a conftest policy, gets an entry from its id.
func sarifRules(r *finding.Report) ([]sarifRule, map[string]int) {
	all := slices.Clone(r.Rules)
	for _, f := range alerts(r) {
		all = append(all, finding.Rule{ID: f.Rule, Level: f.Level})
	}
	slices.SortStableFunc(all, func(a, b finding.Rule) int { return cmp.Compare(a.ID, b.ID) })
	all = slices.CompactFunc(all, func(a, b finding.Rule) bool { return a.ID == b.ID })
	rules := make([]sarifRule, len(all))
	index := make(map[string]int, len(all))
	for i, rule := range all {
		text := func(choices ...string) sarifText {
			return sarifText{clip(strings.TrimSpace(cmp.Or(append(choices, rule.ID)...)), maxSARIFDescription)}
		}
		rules[i] = sarifRule{
			ID: rule.ID, Name: clip(rule.ID, maxSARIFName), ShortDescription: text(rule.Title),
			FullDescription: text(rule.Description, rule.Title), Help: text(rule.Help, rule.Description, rule.Title),
		}
		rules[i].DefaultConfiguration.Level = rule.Level
		if rule.Level.Rank() == 0 {
			rules[i].DefaultConfiguration.Level = "none"
		}
		area, _, _ := strings.Cut(rule.ID, "/")
		rules[i].Properties.Tags = []string{area}
		index[rule.ID] = i
	}
	return rules, index
}
