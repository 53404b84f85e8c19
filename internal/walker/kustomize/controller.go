package kustomize

import (
	"fmt"
	"path"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Controller says how a program that deploys kustomizations differs from the kustomize command. Any such program lets a
// build read all of its source.
type Controller struct {
	// Name is for messages.
	Name string
	// Generates says that a directory with no kustomization gets one, which lists all that is below it.
	Generates bool
	// IsLenient says that the outermost kustomization may be empty, have unknown fields, and have numbers for strings.
	IsLenient bool
	// BuiltinsOnly says that a chart or a plugin fails the build.
	BuiltinsOnly bool
	// Decrypts says that it decrypts patches and the files of Secret generators with SOPS.
	Decrypts bool
	// TellsVersion says that the cluster's version, if it is known, replaces the kubeVersion of a chart's entry.
	TellsVersion bool
	// BuildsOutdated says that a build whose only fault is a bare path under patches gives its objects beside the error.
	BuildsOutdated bool
}

// Workspace holds the files of one source for a controller. It reads each once, and is safe for concurrent use.
type Workspace struct {
	// mu guards the kustomizations that the loader has read.
	mu     sync.Mutex
	loader *Loader
}

// NewWorkspace returns the Workspace of a tree. contentOf returns the remote that a real path of it comes from, or nil.
func NewWorkspace(controller Controller, tree *source.Tree, contentOf func(path string) *remote.Content, remotes *remote.Resolver) *Workspace {
	loader := NewLoader(tree, tree.ReportPath).WithRemotes(remotes)
	loader.controller = controller
	loader.contentOf = contentOf
	return &Workspace{loader: loader}
}

func nodeOfField(f manifest.Field) node { return node{f.Value, f.Object.Origin, f.Path} }

// pinnedOrigin locates every field at one node.
type pinnedOrigin struct{ at node }

func (o pinnedOrigin) Start() manifest.Location { return o.at.origin.Start() }

func (o pinnedOrigin) Locate(manifest.Spot) manifest.Location { return o.at.locate() }

// untracedOrigin is that of an object whose source is not found.
func (t *tree) untracedOrigin() manifest.Origin {
	if asker := t.root.asker; asker != nil {
		return pinnedOrigin{nodeOfField(*asker)}
	}
	return manifest.RenderedFrom(t.root.file.name)
}

// failedDraft reports the failed build of a controller, which then deploys nothing.
func (t *tree) failedDraft(b blamed) manifest.Input {
	asker := t.root.asker
	at := t.entryOfFault(b)
	switch {
	case t.root.isGenerated:
		at = nodeOfField(*asker).locate()
	case b.in == nil && b.at.File != "":
		// The cause is in no file of the build, so it is in what the controller added.
		at = b.at
	}
	p := manifest.Problem{Rule: manifest.RuleBuildFailed, Location: t.placeOfFault(at), Subject: asker.Object.Label(), Digest: t.digest()}
	cause := b.text
	isWritten := b.at.File != "" && (!t.root.isGenerated || b.at.File != t.root.file.name)
	if isWritten && (b.at.File != p.Location.File || b.at.Line != p.Location.Line) {
		cause = fmt.Sprintf("%s:%d: %s", b.at.File, b.at.Line, b.text)
		p.Related = []manifest.Related{{Message: b.text, Location: t.placeOfFault(b.at)}}
	}
	p.Message = fmt.Sprintf("%s cannot build %q: %s", asker.Object.Label(), path.Dir(t.root.file.name), cause)
	return manifest.Input{Problems: []manifest.Problem{p}}
}

// refuseExtension fails the build of a controller that has only what is built into kustomize. The entry is not quoted,
// since it may hold values.
func (k *Kustomization) refuseExtension(entry node, what string) {
	k.refuse(entry.locateUnquoted(), "%s runs kustomize without Helm and plugins, so it refuses %s", k.loader.controller.Name, what)
}

// IsGenerated reports whether a controller wrote k, for a directory that has no kustomization.
func (k *Kustomization) IsGenerated() bool { return k.isGenerated }

// IsEdited reports whether k is more than what its file says, to the kustomize command.
func (k *Kustomization) IsEdited() bool { return k.isEdited }

// Digest stands for every file of a build of k.
func (k *Kustomization) Digest() string { return k.tree().digest() }
