package download

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// chooseVersion picks among the versions of a chart in an index: the one that is written as asked, else the highest in
// that range. https://github.com/helm/helm/blob/v4.3.2/pkg/repo/v1/index.go
func chooseVersion(versions []string, ask string) (string, error) {
	if slices.Contains(versions, ask) {
		return ask, nil
	}
	return highest("version", versions, ask, semver.NewVersion)
}

// tagFor picks the tag in the range that a request asks for.
func tagFor(request remote.Request, tags []string, ask string) (string, error) {
	if request.Revision.By != remote.ByVersions {
		return chooseTag(tags, ask, request.Filter)
	}
	// https://github.com/argoproj/argo-cd/blob/master/util/versions/tags.go
	return highest("tag", tags, ask, func(tag string) (*semver.Version, error) {
		version, hasPrefix := strings.CutPrefix(tag, request.TagPrefix)
		if !hasPrefix {
			return nil, errNoMatch
		}
		if request.Kind == remote.OCI {
			version = strings.ReplaceAll(version, "_", "+")
		}
		return semver.NewVersion(version)
	})
}

// chooseTag is chooseVersion for the tags of a registry or of git, which must also match the filter if there is one.
func chooseTag(tags []string, ask, filter string) (string, error) {
	pattern, err := regexp.Compile(filter)
	if err != nil {
		return "", fmt.Errorf("its filter %q is not a regular expression", filter)
	}
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !pattern.MatchString(tag) })
	for _, exact := range []string{ask, tagOf(ask)} {
		if slices.Contains(tags, exact) {
			return exact, nil
		}
	}
	tag, err := highest("tag", tags, ask, versionOfTag)
	if errors.Is(err, errNoMatch) && filter != "" {
		return "", fmt.Errorf("among the tags that pass the filter %q, %w", filter, err)
	}
	return tag, err
}

// tagOf spells a version as a registry's tag, which can hold no plus sign.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// versionOfTag wants all three numbers, as Helm and Flux do. Otherwise a date or a build number would be the highest.
func versionOfTag(tag string) (*semver.Version, error) {
	return semver.StrictNewVersion(strings.TrimPrefix(strings.ReplaceAll(tag, "_", "+"), "v"))
}

var errNoMatch = errors.New("matches")

// highest returns the name with the highest version in a range. Pre-releases count only if the range names one.
func highest(noun string, names []string, ask string, parse func(string) (*semver.Version, error)) (string, error) {
	ask = cmp.Or(strings.TrimSpace(ask), "*")
	constraint, err := semver.NewConstraint(ask)
	if err != nil {
		return "", fmt.Errorf("no %s is named %q, and that is not a range of versions", noun, ask)
	}
	var bestName string
	var best, latest *semver.Version
	for _, name := range names {
		version, err := parse(name)
		if err != nil {
			continue
		}
		if latest == nil || version.GreaterThan(latest) {
			latest = version
		}
		// Versions that differ only in their build are equal. Their text decides, so that the server's order does not.
		if constraint.Check(version) && (best == nil || cmp.Or(version.Compare(best), cmp.Compare(name, bestName)) > 0) {
			best = version
			bestName = name
		}
	}
	switch {
	case best != nil:
		return bestName, nil
	case latest != nil:
		return "", fmt.Errorf("no %s %w %q; the highest is %s", noun, errNoMatch, ask, latest)
	}
	return "", fmt.Errorf("no %s %w %q", noun, errNoMatch, ask)
}
