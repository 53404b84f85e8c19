package constraint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// A Demand is a constraint's value, as a condition on a version that a cluster might move to.
type Demand struct {
	// bounds are the versions that it names.
	bounds  []candidate
	accepts func(candidate) bool
}

// candidate is a version to try. The text is how it is shown, and what a term without an operator is compared with.
type candidate struct {
	Version
	text string
}

// ParseDemand reads an expression or a range. It is false for one that names no version.
func ParseDemand(text string) (Demand, bool) {
	if IsRange(text) {
		return ParseRangeDemand(text)
	}
	expression, err := ParseExpression(text)
	if err != nil {
		return Demand{}, false
	}
	demand := Demand{accepts: func(c candidate) bool { return slices.ContainsFunc(expression, c.meetsAll) }}
	for _, term := range slices.Concat(expression...) {
		if v, err := ParseVersion(term.Operand); err == nil {
			demand.bounds = append(demand.bounds, candidate{v, term.Operand})
		}
	}
	return demand, len(demand.bounds) > 0
}

// ParseRangeDemand is ParseDemand for a value that is a range however it is written, as a chart's kubeVersion is.
func ParseRangeDemand(text string) (Demand, bool) {
	parsed, err := ParseKubeVersion(text)
	if err != nil {
		return Demand{}, false
	}
	demand := Demand{accepts: func(c candidate) bool { return parsed.Check(c.withoutSuffix()) }}
	for _, written := range regexp.MustCompile(`\d+(\.\d+){0,2}`).FindAllString(text, -1) {
		if v, err := ParseVersion(written); err == nil {
			demand.bounds = append(demand.bounds, candidate{v, written})
		}
	}
	return demand, len(demand.bounds) > 0
}

// meetsAll compares the first release of a candidate: 1.34 is 1.34.0 here, and does not tie with 1.34.2 as a reading would.
func (c candidate) meetsAll(terms []Term) bool {
	for _, term := range terms {
		reading := c.text
		if _, isVersion := term.Version(); isVersion {
			reading = fmt.Sprintf("%d.%d.%d%s", c.Numbers[0], c.Numbers[1], c.Numbers[2], c.Suffix)
		}
		if holds, _ := term.match(reading); !holds { // A term that cannot be decided is not met.
			return false
		}
	}
	return true
}

// successors returns the least versions above c, one for each way of counting: by GKE build, patch, minor and major.
func (c candidate) successors() []candidate {
	var texts []string
	if c.HasBuild() {
		texts = append(texts, fmt.Sprintf("%d.%d.%d%s%d", c.Numbers[0], c.Numbers[1], c.Numbers[2], gkePrefix, c.build()+1))
	}
	prefix := ""
	for _, n := range c.Numbers {
		texts = append(texts, prefix+strconv.Itoa(n+1))
		prefix += strconv.Itoa(n) + "."
	}
	var next []candidate
	for _, text := range texts {
		if v, err := ParseVersion(text); err == nil {
			next = append(next, candidate{v, text})
		}
	}
	return next
}

func compareReleases(a, b Version) int {
	return cmp.Or(slices.Compare(a.Numbers[:], b.Numbers[:]), cmp.Compare(a.build(), b.build()))
}

// Least returns the least version that meets every demand and is no older than from. It is false if there is none.
func Least(demands []Demand, from Version) (string, bool) {
	// What a demand accepts starts at one of its bounds or just above one, so only those need be tried.
	first := candidate{from, fmt.Sprintf("%d.%d.%d%s", from.Numbers[0], from.Numbers[1], from.Numbers[2], from.Suffix)}
	var bounds []candidate
	for _, demand := range demands {
		bounds = append(bounds, demand.bounds...)
	}
	candidates := append(slices.Clone(bounds), first)
	for _, bound := range bounds {
		candidates = append(candidates, bound.successors()...)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return compareReleases(a.Version, b.Version) })
	// The demand that refused one candidate is likely to refuse the next, so each is tried from there on.
	next := 0
	for _, c := range candidates {
		if compareReleases(c.Version, from) < 0 {
			continue
		}
		met := 0
		for met < len(demands) && demands[next].accepts(c) {
			met++
			next = (next + 1) % len(demands)
		}
		if met == len(demands) {
			return c.text, true
		}
	}
	return "", false
}
