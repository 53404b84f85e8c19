package argocd

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Terraform or a script often installs a root chart, with values that the repository leaves blank. The chart renders
// without them, but not into the applications that anyone has.

// failureForWantOfValues says why a root chart cannot be meant for its defaults: they have a blank, and lead to an
// application that fails. Otherwise it returns "".
func (f *Follower) failureForWantOfValues(ctx context.Context, h *holder) (string, error) {
	if len(h.own[0].Reads) > 0 || !HoldsApplication(h.own[0]) {
		return "", nil
	}
	blank := blankIn(f.Flux.Tree.From(h.dir), h.dir)
	if blank == "" {
		return "", nil
	}
	alone := &Installation{Name: h.name, roots: []*holder{h}}
	if err := f.follow(ctx, alone, nil, false); err != nil {
		return "", err
	}
	isFailure := func(p manifest.Problem) bool {
		return slices.Contains([]string{argo.RulePathNotFound, argo.RuleInvalidObject, manifest.RuleBuildFailed}, p.Rule)
	}
	for _, result := range alone.followed.Results {
		if i := slices.IndexFunc(result.Problems, isFailure); i >= 0 {
			return fmt.Sprintf("%s, and then %s", blank, result.Problems[i].Message), nil
		}
	}
	return "", nil
}

var (
	printedValue = regexp.MustCompile(`\{\{-?\s*\$?\.Values\.(\w+)\s*(\|\s*quote\s*)?-?\}\}`)
	testedValue  = regexp.MustCompile(`\{\{-?\s*(?:else\s+)?(?:if|with)\s[^}]*`)
	allValues    = regexp.MustCompile(`toYaml\s+\$?\.Values[\s|)}]|\.Values\s*\|\s*toYaml`)
)

// blankIn describes a null among a chart's defaults that a template prints untested, or the lack of any default when a
// template passes them all on. It returns "" if there is neither.
func blankIn(tree *source.Tree, dir string) string {
	text, _ := tree.ReadFile(filepath.Join(dir, helm.ValuesFile), document.MaxFileSize) // A chart needs none.
	defaults, _ := document.ParseValue(helm.ValuesFile, text)                           // The render has read it.
	templates := bytes.Join(templatesOf(tree, dir), []byte("\n"))
	if defaults.Len() == 0 && allValues.Match(templates) {
		return "it has no values to pass on"
	}
	tests := bytes.Join(testedValue.FindAll(templates, -1), []byte("\n"))
	for _, match := range printedValue.FindAllSubmatch(templates, -1) {
		key := string(match[1])
		if defaults.Get(key).Kind() == manifest.Null && !bytes.Contains(tests, []byte(".Values."+key)) {
			return fmt.Sprintf("its value %q is blank", key)
		}
	}
	return ""
}
