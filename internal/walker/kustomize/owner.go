package kustomize

import (
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A finding must point at a file of the repository. For a line of a remote, that is the entry which brings the remote in.

// noteOwner records the entry that names a file, if the file is not in the repository.
func (t *tree) noteOwner(f *file, entry node) {
	if f.content == nil || !f.content.IsElsewhere || t.owners[f.name] != nil {
		return
	}
	t.owners[f.name] = sync.OnceValue(entry.locate)
	if outer := t.owners[entry.origin.Start().File]; outer != nil {
		t.owners[f.name] = outer
	}
}

// inRepository returns the place to report for a location in any file of the build.
func (t *tree) inRepository(location manifest.Location) manifest.Location {
	if owner := t.owners[location.File]; owner != nil {
		return remote.Through(owner(), location)
	}
	return location
}

// IsRemote implements manifest.MixedOrigin.
func (o *tracedOrigin) IsRemote(spot manifest.Spot) bool {
	written := o.trace(spot)
	// What a chart from elsewhere wrote is located at the entry that names it.
	if template := o.resource.template; template != nil && template.Owner != nil && written.String() == template.Owner().String() {
		return true
	}
	for f := range o.tree.files {
		if f.name == written.File {
			return f.content.IsRemote()
		}
	}
	if root := o.tree.root; root != nil && root.asker != nil && o.resource.template == nil {
		return root.asker.Object.Remote
	}
	return o.resource.file != nil && o.resource.file.content.IsRemote()
}
