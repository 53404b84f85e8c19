package appset

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// The limits of one ApplicationSet, and of one run of one of its templates.
const (
	maxSets     = 10_000
	maxSetBytes = 128 << 20

	maxOutputBytes = 1 << 20
	maxCount       = 100_000
	maxSteps       = 1_000_000
	maxRunTime     = 5 * time.Second
)

// Task is the generation of one ApplicationSet. A template's functions can take any time and memory.
func Task() worker.Task[request, response] {
	return worker.Task[request, response]{Name: "applicationset", Run: serve, MaxTime: 20 * time.Second, MaxMemory: 1 << 30}
}

type request struct {
	Spec      manifest.Value
	Namespace string
	// Clusters is the JSON of those that cluster generators see, and AddsInCluster says that an empty selector finds one more.
	Clusters      []byte
	AddsInCluster bool
	Answers       []answer
}

// A response has one of its fields set, or none.
type response struct {
	Questions    []question
	Applications []application
	Fault        *fault
}

// An application is one that was generated.
type application struct {
	Value  manifest.Value
	Branch int
	// From and IsGuess are those of its parameters.
	From    string
	IsGuess bool
	// Patch is what the templatePatch gave, and Patched the value of that.
	Patch   traced.Output
	Patched manifest.Value
}

// A fault is why a set yields nothing.
type fault struct {
	At manifest.Path
	// Offset is that of a line in the string at fault.
	Offset  int
	Cause   string
	IsLimit bool
	// isDoubtful says that it may come only from what is not known. Its branch then yields nothing, and the others stand.
	isDoubtful bool
}

func invalid(at manifest.Field, format string, args ...any) *fault {
	const longestCause = 400
	return &fault{At: at.Path, Offset: traced.NoOffset, Cause: shorten.To(withoutCredentials(fmt.Sprintf(format, args...)), longestCause)}
}

func pastLimit(at manifest.Field, format string, args ...any) *fault {
	f := invalid(at, format, args...)
	f.IsLimit = true
	return f
}

func tooManySets(at manifest.Field) *fault {
	return pastLimit(at, "it has more than %d parameter sets", maxSets)
}

// doubtIf marks a fault, which may be nil, that was met with guessed parameters.
func (f *fault) doubtIf(isGuess bool) *fault {
	if f != nil && isGuess && !f.IsLimit {
		f.isDoubtful = true
	}
	return f
}

// A generation is the work on one request.
type generation struct {
	request
	*renderer
	spec     manifest.Field
	shapes   shapes
	clusters []argo.Cluster

	// branch is the index of the one whose turn it is.
	branch int
	// answers are by the key of their question. That of one of questions is empty.
	answers   map[string]answer
	questions []question
	// waits counts the times that a generator has lacked its answer.
	waits int
}

// serve runs in a worker.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/controllers/template/template.go
func serve(r request) response {
	spec := manifest.Field{Value: r.Spec, Path: manifest.Path{"spec"}}
	g := &generation{request: r, renderer: newRenderer(spec), spec: spec, shapes: newShapes(), answers: map[string]answer{}}
	if f := g.shapes.checkSet(spec); f != nil {
		return response{Fault: f}
	}
	_ = json.Unmarshal(r.Clusters, &g.clusters) // There is none if no generator needs it.
	for _, a := range r.Answers {
		g.answers[a.Key] = a
	}
	branches := branchesOf(spec)
	sets, f := g.setsOfEach(branches)
	if len(g.questions) > 0 && (f == nil || !f.IsLimit) {
		return response{Questions: g.questions}
	}
	if f != nil {
		return response{Fault: f}
	}
	var out response
	for i, b := range branches {
		applications, f := g.applicationsOf(i, b, sets[i])
		if f != nil {
			return response{Fault: f}
		}
		out.Applications = append(out.Applications, applications...)
	}
	return out
}

func (g *generation) setsOfEach(branches []branch) ([][]parameters, *fault) {
	sets := make([][]parameters, len(branches))
	total := 0
	for i, b := range branches {
		if len(b.services()) > 0 {
			continue
		}
		g.branch = i
		found, f := g.selected(b.Field, b.item.Field("selector"))
		if f != nil && !f.isDoubtful {
			return nil, f
		}
		if len(g.clusters) == 0 && len(b.holds(clustersKind)) > 0 {
			// The clusters that cannot be seen would have a say in any other set.
			found = slices.DeleteFunc(found, func(p parameters) bool { return !p.isGuess })
		}
		sets[i] = found
		total += len(found)
		if total > maxSets {
			return nil, tooManySets(b.Field)
		}
	}
	return sets, nil
}
