// Package plural makes English plurals exactly as github.com/gobuffalo/flect does, which kro names its CRDs with.
// That library is not linked: when a program starts, it allocates megabytes, reads inflections.json and acronyms.json
// from the working directory, and prints their faults to standard output.
package plural

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// tableText holds flect's words and endings (MIT licence). TestSameAsFlect writes it.
//
//go:embed table.txt
var tableText string

type table struct {
	// words maps a singular to its plural, and plurals holds the words that are left as they are.
	words             map[string]string
	plurals, acronyms map[string]bool
	// endings are pairs of a singular and a plural ending. The first that matches applies.
	endings [][2]string
}

func load() *table {
	t := &table{words: map[string]string{}, plurals: map[string]bool{}, acronyms: map[string]bool{}}
	for line := range strings.Lines(tableText) {
		switch fields := strings.Fields(line); fields[0] {
		case "word":
			t.words[fields[1]] = fields[2]
		case "plural":
			t.plurals[fields[1]] = true
		case "acronym":
			t.acronyms[fields[1]] = true
		case "ending":
			t.endings = append(t.endings, [2]string{fields[2], fields[2]}, [2]string{fields[1], fields[2]})
		}
	}
	return t
}

var english = sync.OnceValue(load) //nolint:gochecknoglobals // Computed once from embedded text, and never changed.

// Of returns the plural of a name, by its last word: NetworkPolicy gives NetworkPolicies.
func Of(name string) string {
	t := english()
	last := t.lastWord(name)
	lower := strings.ToLower(last)
	switch {
	case last == "":
		return ""
	case t.words[name] != "":
		return t.words[name]
	case t.plurals[name] || t.plurals[lower]:
		return name
	case t.words[lower] != "":
		word := t.words[lower]
		if first, _ := utf8.DecodeRuneInString(last); unicode.IsUpper(first) {
			word = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.TrimSuffix(name, last) + word
	}
	for _, ending := range t.endings {
		if stem, ok := strings.CutSuffix(last, ending[0]); ok {
			return strings.TrimSuffix(name, last) + stem + ending[1]
		}
	}
	if strings.HasSuffix(lower, "s") {
		return name
	}
	return name + "s"
}

// lastWord splits at separators and capitals. An acronym comes back in capitals, however it was written.
func (t *table) lastWord(name string) string {
	const separators = "_ :-/"
	name = strings.TrimSpace(name)
	if upper := strings.ToUpper(name); t.acronyms[upper] {
		return upper
	}
	const longestAcronym = 8
	last, start, afterCapital := "", 0, false
	cut := func(end, next int) {
		if word := strings.Trim(strings.TrimSpace(name[start:end]), separators); word != "" {
			last = word
		}
		start = next
	}
	for i, r := range name {
		capital := unicode.IsUpper(r)
		switch {
		case strings.ContainsRune(separators, r) || unicode.IsSpace(r),
			capital && (!afterCapital || i-start <= longestAcronym && t.acronyms[strings.ToUpper(name[start:i])]):
			cut(i, i)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsPunct(r) && r != '`':
			_, size := utf8.DecodeRuneInString(name[i:])
			cut(i, i+size)
		}
		afterCapital = capital
	}
	if cut(len(name), 0); t.acronyms[strings.ToUpper(last)] {
		return strings.ToUpper(last)
	}
	return last
}
