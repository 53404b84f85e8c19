package application

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
)

// What Argo CD refuses before it builds anything.
// https://github.com/argoproj/argo-cd/blob/master/util/argo/argo.go

// invalid takes the rest of a sentence that starts with the Application.
func (r *refresh) invalid(at manifest.Field, format string, args ...any) *derive.Obstacle {
	return derive.Mistake(argo.RuleInvalidObject, at, "%s %s", r.app.Label(), fmt.Sprintf(format, args...))
}

func (r *refresh) invalidDestination() *derive.Obstacle {
	destination := r.spec.Field("destination")
	if has(destination, "name") {
		return r.invalid(destination, "has a destination with both a name and a server; keep one of them")
	}
	return r.invalid(destination, "has a destination with neither a name nor a server")
}

func (r *refresh) invalidSources(sources []manifest.Field) *derive.Obstacle {
	if len(sources) == 0 {
		return r.invalid(r.spec, "has no source")
	}
	refs := map[string]bool{}
	for _, source := range sources {
		if obstacle := r.incomplete(source); obstacle != nil {
			return obstacle
		}
		ref := argo.TextOf(source.Get("ref"))
		switch {
		case ref == "" || repository.IsUnknown(ref):
		case strings.ContainsFunc(ref, isNotInRef):
			return r.invalid(source.Field("ref"), "has the ref %q, which may hold only letters, digits, _ and -", ref)
		case refs[ref]:
			return r.invalid(source.Field("ref"), "has two sources with the ref %q", ref)
		}
		refs[ref] = true
	}
	return nil
}

func isNotInRef(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '_' && c != '-'
}

// incomplete finds a field that a source lacks.
func (r *refresh) incomplete(source manifest.Field) *derive.Obstacle {
	_, isListed := source.Path[len(source.Path)-1].(int)
	switch {
	case !has(source, "repoURL"):
		return r.invalid(writtenOr(source, "repoURL"), "has a source with no repoURL")
	case has(source, "chart") && !has(source, "targetRevision"):
		return r.invalid(writtenOr(source, "targetRevision"), "has a chart with no targetRevision, which is its version")
	case has(source, "chart") || has(source, "path") || r.spec.Get("sourceHydrator", "drySource").IsSet():
		return nil
	case !isListed:
		return r.invalid(writtenOr(source, "path"), `has a source with neither a path nor a chart; the top of a repository is the path "."`)
	case !has(source, "ref"):
		return r.invalid(writtenOr(source, "path"), `has a source with no path, chart or ref; the top of a repository is the path "."`)
	}
	return nil
}

// writtenOr returns a field that is empty, or the mapping if it lacks the key.
func writtenOr(mapping manifest.Field, key string) manifest.Field {
	if mapping.Get(key).Kind() == manifest.Absent {
		return mapping
	}
	return mapping.Field(key)
}

func (r *refresh) twoTools(s *appSource, tools []tool) *derive.Obstacle {
	obstacle := r.invalid(s.Field(string(tools[1])), "has a source with both %s and %s, and Argo CD builds a source with one tool", tools[0], tools[1])
	obstacle.Problem.Related = []manifest.Related{{Message: "the other one", Location: s.Field(string(tools[0])).Locate()}}
	return obstacle
}

// failure is the obstacle of a field on which a build fails.
func (r *refresh) failure(at manifest.Field, format string, args ...any) *derive.Obstacle {
	obstacle := derive.Mistake(manifest.RuleBuildFailed, at, "%s cannot be built: %s", r.app.Label(), fmt.Sprintf(format, args...))
	obstacle.Problem.Help = failureHelp
	return obstacle
}

const failureHelp = "Argo CD syncs nothing of this Application until the cause is fixed."
