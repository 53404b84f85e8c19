package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// A file can change its target without an edit: a cluster starts or stops deploying it, or only one side follows Flux.

// relatives returns the targets of one family.
func (s State) relatives(family string) []string {
	return slices.DeleteFunc(slices.Clone(s.Report.Targets), func(target string) bool { return s.Identify(target).Family != family })
}

// followedFamilies returns those that were divided by their entries, and not by their files.
func (s State) followedFamilies() map[string]bool {
	followed := map[string]bool{}
	for target := range s.Report.Entries {
		followed[s.Identify(target).Family] = true
	}
	return followed
}

// formerFamily returns the name that the family of a later target had.
func (s State) formerFamily(target string) string {
	family := s.Identify(target).Family
	if former := s.Formerly[family]; former != "" {
		return former
	}
	return family
}

// meetRelatives tells the pair in which other targets its findings may have been, or may be now.
func (p *pair) meetRelatives(before, after State, was, is sides) {
	family, former := after.Identify(p.target).Family, after.formerFamily(p.target)
	wasFollowed, isFollowed := before.followedFamilies()[former], after.followedFamilies()[family]
	if p.target == "" || !wasFollowed && !isFollowed {
		return
	}
	p.isRegrouped = wasFollowed != isFollowed
	p.lostEntries = !isFollowed
	// What a cluster starts to deploy is new to it. Any other way, a finding is what it was.
	takesAny := p.isRegrouped || after.Report.IsUndeployed(p.target)
	for _, other := range before.relatives(former) {
		if s := was.of(other); p.isRegrouped || takesAny && s != p.before {
			p.cameFrom = append(p.cameFrom, s)
		}
	}
	for _, other := range after.relatives(family) {
		if other != p.target && (takesAny || after.Report.IsUndeployed(other)) {
			p.wentTo = append(p.wentTo, is.of(other))
		}
	}
}

// accepted leaves out what is waived. That had not been accepted for good, so it is new if it comes back.
func (s *side) accepted() []*finding.Finding { return slices.Concat(s.findings, s.off) }

func (s *side) all() []*finding.Finding {
	return slices.Concat(s.findings, findingsOf(s.waived), s.off)
}

// matchAcross returns for each finding the one that the other targets have about the same text, or nil.
func matchAcross(others []*side, held func(*side) []*finding.Finding, findings []*finding.Finding) []*finding.Finding {
	found := make([]*finding.Finding, len(findings))
	if len(findings) == 0 {
		return found
	}
	known := map[string]*finding.Finding{}
	for _, other := range others {
		for _, f := range held(other) {
			for _, key := range keysInFile(f) {
				known[key] = f
			}
		}
	}
	for i, f := range findings {
		for _, key := range keysInFile(f) {
			if found[i] == nil {
				found[i] = known[key]
			}
		}
	}
	return found
}

// keysInFile go by the object, and then by the line, since a deployer may give the object another name or namespace.
func keysInFile(f *finding.Finding) []string {
	return []string{
		f.Location.File + "\x00" + byObject(f),
		strings.Join([]string{f.Location.File, strconv.Itoa(f.Location.Line), f.Rule, f.Field, f.Subject}, "\x00"),
	}
}
