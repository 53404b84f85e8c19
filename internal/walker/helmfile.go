package walker

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// A helmfile says what is deployed only once the helmfile program has run. It is a Go template as often as it is YAML,
// so it is searched and never parsed.

const helmfileDir = "helmfile.d"

// hasHelmfileName reports whether helmfile would read a file without being told to.
func hasHelmfileName(file string) bool {
	name := filepath.Base(file)
	plain := strings.TrimSuffix(name, ".gotmpl")
	inDir := filepath.Base(filepath.Dir(file)) == helmfileDir
	return plain == "helmfile.yaml" || inDir && slices.Contains([]string{".yaml", ".yml", ".gotmpl"}, filepath.Ext(name))
}

// isHelmfile reports whether a file that holds no object is a helmfile, by its name or by its list of releases.
func isHelmfile(file, text string) bool {
	if hasHelmfileName(file) {
		return true
	}
	hasReleases := strings.HasPrefix(text, "releases:") || strings.Contains(text, "\nreleases:")
	// Helmwave's files have the same list.
	return hasReleases && strings.Contains(text, " chart: ") && !strings.HasPrefix(filepath.Base(file), "helmwave")
}

// pathsIn returns a glob for each list item, chart and path of a helmfile. Those that are no path match no file.
func pathsIn(helmfile *file) []string {
	text := regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllString(helmfile.helmfile.text, "*")
	var globs []string
	for _, match := range regexp.MustCompile(`(?:\bchart:|\bpath:|(?m:^)\s*-|[\[,])\s*["']?([\w./*][\w./*-]*)`).FindAllStringSubmatch(text, -1) {
		// A name that is all template could be any file.
		if strings.Trim(match[1], "*") != "" {
			globs = append(globs, filepath.Join(filepath.Dir(helmfile.path), match[1]))
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// helmfileText marks a file as a helmfile.
type helmfileText struct{ text string }

// foldHelmfiles leaves one warning for each helmfile or helmfile.d. It stands for the charts, values and other helmfiles
// that are named there too, since the cure for all of them is the same command.
func (p *Found) foldHelmfiles() {
	byEntry := map[string][]*file{}
	for _, f := range slices.Concat(p.listing.files, p.listing.others) {
		switch dir := filepath.Dir(f.path); {
		case f.helmfile == nil:
		case filepath.Base(dir) == helmfileDir:
			byEntry[dir] = append(byEntry[dir], f)
		default:
			byEntry[f.path] = []*file{f}
		}
	}
	entries := slices.Sorted(maps.Keys(byEntry))
	globs := map[string][]string{}
	for _, entry := range entries {
		for _, f := range byEntry[entry] {
			globs[entry] = append(globs[entry], pathsIn(f)...)
		}
	}
	for _, entry := range entries {
		// Only one with the usual name stands for another, or two that name each other would both be silent.
		includes := func(other string) bool {
			return hasHelmfileName(byEntry[other][0].path) && matchesAny(globs[other], entry)
		}
		if hasHelmfileName(byEntry[entry][0].path) || !slices.ContainsFunc(entries, includes) {
			p.helmfiles = append(p.helmfiles, p.helmfilePart(entry, byEntry[entry], globs[entry]))
		}
	}
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := filepath.Match(glob, file) // A directory with a bracket in its name matches nothing.
		return matches
	})
}

// helmfilePart returns the warning for one entry, and takes back the warnings about what its globs name.
func (p *Found) helmfilePart(entry string, files []*file, globs []string) Part {
	var texts []string
	for _, f := range files {
		texts = append(texts, f.helmfile.text)
	}
	for _, parts := range [][]Part{p.charts, p.unread, p.loose} {
		for i, part := range parts {
			if len(part.Input.Objects) > 0 || !slices.ContainsFunc(part.Input.Problems, wantsRendering) || !matchesAny(globs, part.Path) {
				continue
			}
			for _, problem := range part.Input.Problems {
				texts = append(texts, problem.Digest)
			}
			parts[i].Input.Problems = slices.DeleteFunc(part.Input.Problems, wantsRendering)
		}
	}
	name := files[0].name
	if entry != files[0].path {
		name = path.Dir(name)
	}
	return Part{Path: entry, Input: manifest.Input{
		Problems: []manifest.Problem{{
			Rule:     document.RuleUnrendered,
			Message:  fmt.Sprintf("the releases in %s were not audited, since only helmfile can render them", name),
			Help:     fmt.Sprintf("Run: %s | audit -", helmfileCommand(name)),
			Location: manifest.Location{File: files[0].name, Line: 1},
			Lost:     true, GapReason: manifest.GapUnrendered, HidesNoNode: true, Digest: manifest.Digest(strings.Join(texts, "\x00")),
		}},
		// A pipe that gives nothing must still fail.
		MayBeEmpty: p.listing.seenFiles[StdinPath] == nil,
	}}
}

// helmfileCommand returns the command that renders a helmfile or helmfile.d, by its report path.
func helmfileCommand(name string) string {
	if name == helmfileDir || path.Dir(name) == "." && hasHelmfileName(name) {
		return "helmfile template"
	}
	if !regexp.MustCompile(`^[\w./-]+$`).MatchString(name) {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return "helmfile -f " + name + " template"
}

// wantsRendering reports whether a problem says no more than that a file is not a finished manifest.
func wantsRendering(p manifest.Problem) bool {
	return p.Rule == document.RuleUnrendered || p.Rule == document.RuleNotAManifest || p.Rule == manifest.RuleNotAudited
}

// asHelmfile marks a file as a helmfile, and returns what it then holds.
func (f *file) asHelmfile(text string) manifest.Input {
	f.helmfile = &helmfileText{text}
	return manifest.Input{Files: 1, Skipped: []manifest.Skip{{File: f.name, Reason: "a helmfile"}}}
}
