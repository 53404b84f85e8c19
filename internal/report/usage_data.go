package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// writeUsageCSV writes no totals, so that a spreadsheet can add a column up.
func writeUsageCSV(w *bufio.Writer, table *finding.UsageTable) error {
	header := []string{"target", csvText(cmp.Or(table.GroupBy, "namespace")), "complete"}
	for _, key := range table.Keys {
		header = append(header, csvText(key))
	}
	records := [][]string{header}
	for _, t := range table.Targets {
		for _, row := range t.Rows {
			record := []string{csvText(t.Target), csvText(row.Name), strconv.FormatBool(row.Complete)}
			for _, key := range table.Keys {
				value, _ := exact(row.Amounts[key])
				record = append(record, trimZeros(value.FloatString(9)))
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvText puts an apostrophe before what a spreadsheet would take for a formula. A tab or a line break, which could hide
// one, is spelt out. https://owasp.org/www-community/attacks/CSV_Injection
func csvText(s string) string {
	s = noCommand(plain(s))
	if strings.IndexAny(strings.TrimSpace(s), "=+-@＝＋－＠") == 0 {
		return "'" + s
	}
	return s
}

func writeUsageJSON(w *bufio.Writer, table *finding.UsageTable) error {
	out := newJSONWriter(w)
	out.encoder.SetIndent("", "  ")
	out.value(table)
	fmt.Fprintln(w)
	return out.err
}
