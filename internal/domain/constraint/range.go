package constraint

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

// rangeSyntax matches what only a semver range would hold.
var rangeSyntax = sync.OnceValue(func() *regexp.Regexp { //nolint:gochecknoglobals // Compiled once, never changed.
	return regexp.MustCompile(strings.Join([]string{
		`(^|[\s,|])(\^|~>?)\s*v?\d`,                    // ^1.32, ~1.32.4
		`(^|[\s,|<>=])v?\d+(\.\d+)?\.[xX*]($|[\s,|.])`, // 1.32.x
		`,\s*[<>=!]`,                  // >= 1.30, < 1.34
		`(^|\|)\s*v?\d\S*\s+-\s+v?\d`, // 1.30 - 1.32
	}, "|"))
})

// rangeSuffix finds the suffixes in a range. The hyphen of a hyphen range has blanks around it, so it is not one.
var rangeSuffix = sync.OnceValue(func() *regexp.Regexp { //nolint:gochecknoglobals // Compiled once, never changed.
	return regexp.MustCompile(`[0-9xX*]([-+][^\s,|]*)`)
})

// IsRange reports whether a value is written as a semver range. Syntax alone decides, because the two grammars give
// different answers for much of what both accept.
func IsRange(value string) bool {
	return len(value) <= MaxTextLength && rangeSyntax().MatchString(strings.TrimSpace(value))
}

// ParseRange reads a semver range. A version in it may have no suffix but -0: readings are checked without theirs, so
// a floor such as -gke.1318000 would be lost.
func ParseRange(text string) (*semver.Constraints, error) {
	parsed, err := ParseKubeVersion(text)
	if err != nil {
		return nil, err
	}
	for _, match := range rangeSuffix().FindAllStringSubmatch(text, -1) {
		if match[1] != "-0" {
			return nil, fmt.Errorf("a range ignores the suffix %s; compare builds without commas, ^, ~ or x, as in %q",
				quote(match[1]), ">= 1.34.3-gke.1318000 < 1.35.0")
		}
	}
	return parsed, nil
}

// InRange holds a reading, less its suffix, against a semver range.
func InRange(text, reading string) (bool, error) {
	parsed, err := ParseRange(text)
	if err != nil {
		return false, err
	}
	v, err := ParseVersion(strings.TrimSpace(reading))
	if err != nil {
		return false, err
	}
	return parsed.Check(v.withoutSuffix()), nil
}

func (v Version) withoutSuffix() *semver.Version {
	major, minor, patch := uint64(v.Numbers[0]), uint64(v.Numbers[1]), uint64(v.Numbers[2]) // Never negative.
	return semver.New(major, minor, patch, "", "")
}

// ParseKubeVersion reads a chart's kubeVersion as Helm does.
func ParseKubeVersion(text string) (*semver.Constraints, error) {
	if _, err := trimmed(text); err != nil {
		return nil, err
	}
	parsed, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("it is not a semver range (%w)", err)
	}
	return parsed, nil
}

// HelmAccepts holds a server version against a chart's kubeVersion as helm install does. The suffix is kept, so
// v1.33.1-eks-3025e55 is a pre-release.
func HelmAccepts(kubeVersion, reading string) (bool, error) {
	parsed, err := ParseKubeVersion(kubeVersion)
	if err != nil {
		return false, err
	}
	v, err := semver.NewVersion(reading)
	if err != nil {
		return false, fmt.Errorf("%s is not a semantic version", quote(reading))
	}
	return parsed.Check(v), nil
}
