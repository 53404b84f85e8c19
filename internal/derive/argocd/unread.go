package argocd

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
)

// An application that cannot be read may deploy to any namespace of any cluster.

var (
	// signOfApplication also finds one whose kind is what is broken.
	signOfApplication = regexp.MustCompile(`\bkind"?:\s*["']?Application(Set)?\b|\brepoURL"?:`)
	// beforeTemplate matches the text that leads up to a place in an ApplicationSet's template.
	beforeTemplate = regexp.MustCompile(`(?ms)^kind:\s*["']?ApplicationSet\b.*^ +template:`)
)

// textOf returns that of a file in a report, if it can be read and seems to have an application.
func (f *Follower) textOf(file string) []byte {
	path := filepath.FromSlash(file)
	if filepath.IsLocal(path) {
		path = filepath.Join(f.Flux.Tree.Root(), path)
	}
	text, _ := f.Flux.Tree.From(path).ReadFile(path, document.MaxFileSize) // A directory has no text.
	if !bytes.Contains(text, []byte(argo.Group+"/")) || !signOfApplication.Match(text) {
		return nil
	}
	return text
}

// hidesApplication reports whether a problem comes of a file of applications that cannot be read whole.
func (f *Follower) hidesApplication(p manifest.Problem) bool {
	if !slices.Contains([]string{document.RuleParseError, document.RuleUnrendered, document.RuleNotAManifest, manifest.RuleBuildFailed}, p.Rule) {
		return false
	}
	isBroken := func(file string) bool {
		losses := f.losses.Get(file, func() []manifest.Problem { return document.Read(file, f.textOf(file)).Problems })
		return slices.ContainsFunc(losses, func(loss manifest.Problem) bool {
			return loss.Rule == document.RuleParseError || loss.Rule == p.Rule
		})
	}
	return isBroken(p.Location.File) || slices.ContainsFunc(p.Related, func(r manifest.Related) bool { return isBroken(r.Location.File) })
}

// spreadLosses marks all the clusters of an installation for the first problem that keeps some of its applications from
// being followed.
func (f *Follower) spreadLosses(inputs map[string]*manifest.Input) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		for _, p := range inputs[name].Problems {
			if !isPastLimit(p) && !f.hidesApplication(p) {
				continue
			}
			gap := manifest.Gap{
				Reason: manifest.GapUnread, Message: "some applications are not known: " + p.Message, Location: p.Location, Reported: true,
				Digest: p.Digest,
			}
			for other, input := range inputs {
				if other != name || !p.Lost {
					input.Gaps = append(input.Gaps, gap)
				}
			}
			return
		}
	}
}

// isPastLimit tells by Lost, since any other failure of an application marks only its destination.
func isPastLimit(p manifest.Problem) bool { return p.Lost && p.Owner != nil && argo.IsOwner(p.Owner) }

// unreadRoots returns the problems of what nothing deploys and may be a broken root, where a cluster is to report them.
func (r *Repository) unreadRoots(found *walker.Found) []manifest.Problem {
	f := r.follower
	var problems []manifest.Problem
	for _, part := range found.Parts() {
		// A kustomization of applications that does not build may well be the true root.
		isReported := func() bool {
			return f.Only != nil || len(r.Installations) == 1 && part.IsBuild() && !f.isLeftOut(r.Installations[0], part)
		}
		for _, p := range part.Input.Problems {
			switch {
			case f.hasBareParameter(p):
				p.Message = "the ApplicationSet is not valid YAML, since a value starts with {{ and has no quotes, so it is not followed"
				p.Help = "Put the value in quotes."
				problems = append(problems, p)
			case p.Lost && isReported() && f.hasApplicationText(part):
				problems = append(problems, p)
			}
		}
	}
	return problems
}

func (f *Follower) hasApplicationText(part walker.Part) bool {
	tree := f.Flux.Tree.From(part.Path)
	return slices.ContainsFunc(append([]string{part.Path}, part.Reads...), func(file string) bool {
		text, _ := tree.ReadFile(file, document.MaxFileSize) // A directory has no text.
		return isOwnerText(text)
	})
}

// hasBareParameter reports whether what was taken for another program's template is an ApplicationSet with its own.
func (f *Follower) hasBareParameter(p manifest.Problem) bool {
	if p.Rule != document.RuleUnrendered {
		return false
	}
	text := f.textOf(p.Location.File)
	before, _, hasAction := bytes.Cut(text, []byte("{{"))
	return hasAction && beforeTemplate.Match(before) && !bytes.Contains(text, []byte(".Values")) && !bytes.Contains(text, []byte("${"))
}
