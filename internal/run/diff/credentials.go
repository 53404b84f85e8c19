package diff

import (
	"iter"
	"regexp"
	"strings"
)

var (
	assignedKey = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[:=][ \t]*`)
	// quotedValue has what is between double or single quotes as its groups.
	quotedValue = regexp.MustCompile(`^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')`)
	blockStart  = regexp.MustCompile(`^[|>][-+0-9]*$`)
)

// credentialsIn yields the keys such as "password", and their values, in a text that may be YAML, JSON, a command line or an env file.
// It need not parse, as a template does not. A value without quotes comes once for each place where it may end, and a
// block of YAML once for each line.
func credentialsIn(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		if !strings.ContainsAny(text, ":=") {
			return
		}
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			for _, at := range assignedKey.FindAllStringSubmatchIndex(line, -1) {
				key := line[at[2]:at[3]]
				if !credentialKey.MatchString(key) {
					continue
				}
				for _, value := range valuesAt(strings.TrimSpace(line[at[1]:]), lines[i+1:], at[2]) {
					if !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// valuesAt returns what the value may be that starts the rest of a line. Its key is at the column.
func valuesAt(rest string, below []string, column int) []string {
	if quoted := quotedValue.FindStringSubmatch(rest); quoted != nil {
		return []string{quoted[1] + quoted[2]}
	}
	rest, _, _ = strings.Cut(rest, " #")
	if blockStart.MatchString(rest) {
		return blockOf(below, column)
	}
	values := []string{rest}
	for _, ends := range []string{" \t", " \t\"',}&;"} {
		if end := strings.IndexAny(rest, ends); end > 0 {
			values = append(values, rest[:end])
		}
	}
	return values
}

// blockOf returns the first lines that are indented beyond a column, without their indentation.
func blockOf(lines []string, column int) []string {
	var block []string
	for _, line := range lines {
		text := strings.TrimSpace(line)
		if text != "" && strings.Index(line, text) <= column {
			break
		}
		block = append(block, text)
	}
	return block
}
