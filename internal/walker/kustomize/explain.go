package kustomize

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// blamed is a fault with the kustomization that it belongs to and, if it is in a file which that one names, the entry.
type blamed struct {
	fault
	in    *Kustomization
	entry node
}

// failed reports a build that gave nothing. The problem is at the root's line that leads to the cause.
func (t *tree) failed(b blamed) manifest.Input {
	if t.root.asker != nil {
		return t.failedDraft(b)
	}
	dir := path.Dir(t.root.file.name)
	p := manifest.Problem{
		Rule: manifest.RuleBuildFailed, Location: t.placeOfFault(t.entryOfFault(b)), Lost: true, Digest: t.digest(),
		Message: fmt.Sprintf("kustomization %q cannot be built: %s", dir, b.text),
	}
	if b.at.File != "" && b.at.File != t.root.file.name {
		p.Message = fmt.Sprintf("kustomization %q cannot be built: %s:%d: %s", dir, b.at.File, b.at.Line, b.text)
		p.Related = []manifest.Related{{Message: b.text, Location: t.placeOfFault(b.at)}}
	}
	pipe := fmt.Sprintf("kustomize build %s | audit --source-dir %s -", dir, dir)
	if p.Help = "Fix it, or if your own kustomize can build it, pipe that instead: " + pipe; b.external {
		p.Message += "; pipe the output of kustomize build instead"
		p.Help = "With the flags that your build needs, run: " + pipe
	}
	in := manifest.Input{Problems: []manifest.Problem{p}}
	if !b.oversized {
		in.Objects = t.untransformed()
		in.Problems = append(in.Problems, t.omitted(false).Problems...)
	}
	return in
}

// entryOfFault returns the root's line that leads to a fault.
func (t *tree) entryOfFault(b blamed) manifest.Location {
	switch {
	case b.at.File == t.root.file.name:
		return b.at
	case b.in != t.root && b.in != nil:
		return t.via[b.in].locate()
	case b.entry.origin != nil:
		return b.entry.locate()
	}
	return t.root.file.line(1)
}

// placeOfFault returns the place to report for a line that stops a build.
func (t *tree) placeOfFault(location manifest.Location) manifest.Location {
	if resemblesURL.MatchString(location.Excerpt) {
		location.Excerpt = "" // A URL may hold a token.
	}
	return t.inRepository(t.withoutSecrets(location))
}

// refusal finds a reason not to start kustomize at all.
func (t *tree) refusal() (blamed, bool) {
	if excess := t.excess(size{maxObjects, maxKustomizations, maxBuildBytes, maxNodes}); excess != "" {
		return blamed{fault: fault{text: "it reads " + excess, external: true, oversized: true}}, true
	}
	return t.firstFault(true)
}

// firstFault returns the first of the faults that are certain, or of those that are not.
func (t *tree) firstFault(certain bool) (blamed, bool) {
	for _, k := range t.kustomizations {
		for i, r := range k.references() {
			if r.file == nil || r.data {
				continue
			}
			if f := r.file.fault(certain, i < len(k.resources)); f != nil {
				return blamed{*f, k, r.entry}, true
			}
		}
		if i := slices.IndexFunc(k.faults, func(f fault) bool { return f.certain == certain }); i >= 0 {
			return t.blame(k.faults[i]), true
		}
	}
	return blamed{}, false
}

// inevitableFault finds a reason why the build would fail even with the entries that were left out of it.
func (t *tree) inevitableFault() (blamed, bool) {
	for _, k := range t.kustomizations {
		for _, r := range k.resources {
			if r.file == nil {
				continue
			}
			if f := r.file.fault(false, true); f != nil {
				return blamed{*f, k, r.entry}, true
			}
		}
		if i := slices.IndexFunc(k.faults, func(f fault) bool { return f.inevitable }); i >= 0 {
			return t.blame(k.faults[i]), true
		}
	}
	return t.flawOfCharts()
}

func (f *file) fault(certain, holdsResources bool) *fault {
	if r := f.scanned().hazard; r != nil {
		return &fault{at: f.line(r.line), text: r.text}
	}
	if certain {
		return nil
	}
	if flaw := f.flaw(); flaw != nil {
		return flaw
	}
	if holdsResources {
		for _, n := range objects(f.documents()) {
			if fault := notAnObject(n); fault != nil {
				return fault
			}
		}
	}
	return nil
}

// blame finds the kustomization that is, or names, the file of f.
func (t *tree) blame(f fault) blamed {
	for _, k := range t.kustomizations {
		if k.file.name == f.at.File {
			return blamed{fault: f, in: k}
		}
		for _, r := range k.references() {
			if r.file != nil && r.file.name == f.at.File {
				return blamed{f, k, r.entry}
			}
		}
	}
	return blamed{fault: f}
}

// explain finds the line behind an error of kustomize, which names none.
func (t *tree) explain(built response) blamed {
	dir, cause := innermost(built.Failure)
	if f := t.misaimed(errorText(cause)); f != nil {
		f.text = t.redact(f.text)
		return t.blame(*f)
	}
	if b, found := t.firstFault(false); found {
		return b
	}
	if b, found := t.flawOfCharts(); found {
		return b
	}
	f := fault{text: t.redact(cause)}
	for _, r := range t.plan().resources {
		// kustomize writes Kind.version.group/name.namespace.
		if slices.ContainsFunc(r.ids, func(id resid.ResId) bool { return strings.Contains(cause, id.Gvk.String()+"/"+id.Name+".") }) {
			f.at = r.source.start()
			return t.blame(f)
		}
	}
	if i := slices.IndexFunc(t.kustomizations, func(k *Kustomization) bool { return k.Dir == dir }); i >= 0 {
		f.at = t.kustomizations[i].file.line(1)
	}
	if last := filepath.Base(built.LastRead); built.LastRead != "" && !IsFileName(last) && strings.Contains(cause, last) {
		f.at = t.loaderFor(built.LastRead).file(built.LastRead).line(1)
	}
	return t.blame(f)
}

// innermost takes off the layer that each kustomization wraps an error in, and returns the directory of the deepest.
func innermost(message string) (dir, cause string) {
	for {
		if _, quoted, found := strings.Cut(message, "accumulateDirectory: "); found {
			if inner, err := strconv.Unquote(quoted); err == nil {
				message = inner
				continue
			}
		}
		_, rest, found := strings.Cut(message, " path '")
		where, inner, closed := strings.Cut(rest, "': ")
		if !found || !closed || !filepath.IsAbs(where) {
			message, _, _ = strings.Cut(message, "': must build at directory")
			for _, prefix := range []string{"accumulating resources: ", "accumulation err='"} {
				message = strings.TrimPrefix(message, prefix)
			}
			return dir, message
		}
		dir, message = where, inner
	}
}

// redact makes a message of kustomize fit to publish. kustomize quotes whole patches, configurations and objects.
func (t *tree) redact(message string) string {
	const maxLength = 400
	for _, dump := range []string{
		"(?s) with config: `.*`", `(?s):? (from )?\[patch: .*`, `(?s) (in object|for value|in\n).*`, `(?s)literal sources \[.*\]: `,
		`(?s) : .*`, `(?s):? ?node contents:.*`, `(?s)!!\w+ ` + "`.*?`", `(?s)map\[.*`, `(?s)\{.*`,
	} {
		message = regexp.MustCompile(dump).ReplaceAllString(message, "")
	}
	// A line of an env file that is not UTF-8 is quoted as a list of its bytes.
	message = regexp.MustCompile(`line \[[\d ]*\]`).ReplaceAllString(message, "a line")
	message = regexp.MustCompile(`\w+://[^\s")]*`).ReplaceAllStringFunc(message, withoutCredentials)
	secrets := slices.Concat(t.secrets, t.renderedSecrets)
	for _, f := range t.resourceFiles(t.kustomizations) {
		for _, n := range objects(f.documents()) {
			secrets = append(secrets, secretValues(n.Value)...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			message = strings.NewReplacer(secret, "***", base64.StdEncoding.EncodeToString([]byte(secret)), "***").Replace(message)
		}
	}
	// The same input gives the same bytes wherever it is checked out.
	dirs := slices.SortedFunc(slices.Values(t.kustomizations), func(a, b *Kustomization) int { return cmp.Compare(len(b.Dir), len(a.Dir)) })
	for _, k := range dirs {
		message = strings.ReplaceAll(message, k.Dir, path.Dir(k.file.name))
	}
	return shorten.To(strings.Join(strings.Fields(message), " "), maxLength)
}
