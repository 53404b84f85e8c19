package application

import (
	"cmp"
	"os"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
)

// expander returns what fills a source's build variables into a text. The commit is not known before a merge, and is zeros.
// https://argo-cd.readthedocs.io/en/stable/user-guide/build-environment/
func (r *refresh) expander(s *appSource) func(string) string {
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   r.app.Name,
		"ARGOCD_APP_NAMESPACE":              r.namespace,
		"ARGOCD_APP_PROJECT_NAME":           cmp.Or(argo.TextOf(r.spec.Get("project")), "default"),
		"ARGOCD_APP_REVISION":               strings.Repeat("0", 40),
		"ARGOCD_APP_REVISION_SHORT":         strings.Repeat("0", 7),
		"ARGOCD_APP_REVISION_SHORT_8":       strings.Repeat("0", 8),
		"ARGOCD_APP_SOURCE_PATH":            argo.TextOf(s.Get("path")),
		"ARGOCD_APP_SOURCE_REPO_URL":        withoutCredentials(argo.TextOf(s.Get("repoURL"))),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": argo.TextOf(s.Get("targetRevision")),
	}
	return func(text string) string { return os.Expand(text, func(name string) string { return variables[name] }) }
}
