package kustomize

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The flags that every build here has, and that the kustomize command must be given.
const (
	EnableHelm   = "--enable-helm"
	LoadAnywhere = "--load-restrictor LoadRestrictionsNone"
)

// Flag is one without which the kustomize command refuses a build.
type Flag struct {
	// Name is EnableHelm or LoadAnywhere.
	Name string
	// Locate returns the first entry that needs it.
	Locate func() manifest.Location
}

// Flags returns those that a build of k needs.
func (k *Kustomization) Flags() []Flag {
	t := k.tree()
	var flags []Flag
	add := func(name string, entry node) {
		flags = append(flags, Flag{name, func() manifest.Location { return t.placeOfFault(entry.locateUnquoted()) }})
	}
	if charts := t.charts(); len(charts) > 0 {
		add(EnableHelm, charts[0].name)
	}
	if i := slices.IndexFunc(t.kustomizations, func(used *Kustomization) bool { return used.outside != nil }); i >= 0 {
		add(LoadAnywhere, *t.kustomizations[i].outside)
	}
	return flags
}

// IsAmong reports whether a command line has the flag, in any spelling of kustomize 3 to 5.
func (f Flag) IsAmong(options string) bool {
	words := strings.Fields(strings.ReplaceAll(options, "_", "-"))
	if f.Name == EnableHelm {
		return slices.Contains(words, EnableHelm) || slices.Contains(words, EnableHelm+"=true")
	}
	line := strings.ReplaceAll(strings.Join(words, " "), "=", " ") + " "
	return strings.Contains(line, LoadAnywhere+" ") || strings.Contains(line, "--load-restrictor none ")
}
