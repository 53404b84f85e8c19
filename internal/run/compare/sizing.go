package compare

import (
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Injectors and operators go on making pods when the inputs stop saying how. The sums then stay complete and fall, and
// that is no saving.

// lostSizing is what a change hides in that way.
type lostSizing struct {
	namespaces, workloads map[string]bool
	// sources holds the labels of the objects that sized those workloads' sidecars, or asked for them.
	sources map[string]bool
}

func (p *pair) lostSizing() *lostSizing {
	if p.sizing != nil {
		return p.sizing
	}
	p.sizing = &lostSizing{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for name, was := range p.before.namespaces {
		if !slices.ContainsFunc(was.Contributors, func(c finding.Contributor) bool { return c.Part || len(p.before.sidecars[c.Resource]) > 0 }) {
			continue
		}
		for _, m := range movesOf(was, p.after.namespace(name)) {
			if !p.lostDeclaration(m) && !p.cameToBeAssumed(m) && !p.lostSidecar(m) {
				continue
			}
			p.sizing.namespaces[name], p.sizing.workloads[m.resource()] = true, true
			for _, row := range p.before.sidecars[m.resource()] {
				p.sizing.sources[row.Configuration], p.sizing.sources[row.Trigger] = true, true
			}
		}
	}
	return p.sizing
}

// hides reports whether an earlier finding may rest on what is lost. A baseline does not say which workload one was for.
func (lost *lostSizing) hides(f *finding.Finding) bool {
	if f.Evaluated != nil {
		return lost.namespaces[f.Evaluated.Namespace]
	}
	return f.Resource != nil && (lost.namespaces[f.Resource.Namespace] || lost.sources[f.Resource.String()])
}

// lostDeclaration reports whether a part is gone because no declaration gives its instance workloads any more.
func (p *pair) lostDeclaration(m move) bool {
	return m.was.Part && m.is.Resource == "" &&
		slices.ContainsFunc(p.after.labelled(manifest.WithoutPart(m.was.Resource)), func(o *manifest.Object) bool { return !o.Declared })
}

// cameToBeAssumed reports whether one of a part's own containers had a known size, and now has an assumed one.
func (p *pair) cameToBeAssumed(m move) bool {
	return m.was.Part && slices.ContainsFunc(m.is.Assumed, func(name string) bool {
		isInjected := slices.ContainsFunc(p.after.sidecars[m.is.Resource], func(row *finding.Sidecar) bool { return row.Container == name })
		return !isInjected && !slices.Contains(m.was.Assumed, name)
	})
}

// lostSidecar reports whether a workload that is still there has a sidecar without its configuration, or is without one
// since the object that asked for it left the inputs.
func (p *pair) lostSidecar(m move) bool {
	return m.is.Resource != "" && len(p.before.sidecars[m.is.Resource]) > 0 && slices.ContainsFunc(p.sidecarsOf(m.is.Resource), func(s sidecarPair) bool {
		return s.lostConfiguration() || s.is == nil && s.was.Trigger != "" && len(p.after.labelled(s.was.Trigger)) == 0
	})
}
