package kustomize

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// OnlyValidates reports whether every function that k lists is a validator: its transformers and generators, if it has
// any, are kustomize's own.
func (k *Kustomization) OnlyValidates() bool {
	return !k.unparsed && len(k.spec.Validators) > 0 && len(k.spec.Transformers)+len(k.spec.Generators) == k.builtinEntries
}

// PassesArgument reports whether k lists an audit function that is started with this argument.
func (k *Kustomization) PassesArgument(argument string) bool {
	return slices.ContainsFunc(k.functions, func(f auditFunction) bool {
		spec, err := document.ParseValue("", []byte(f.config.Get("metadata", "annotations", functionAnnotation).Str()))
		if err != nil {
			return false
		}
		for _, arg := range spec.Get("exec", "args").Items() {
			if arg.Text() == argument || strings.HasSuffix(arg.Text(), "="+argument) {
				return true
			}
		}
		return false
	})
}

const functionAnnotation = "config.kubernetes.io/function"

// allBuiltin reports whether an entry's configurations are certain to start no function. Those from a directory are
// not, since its kustomization may patch them into anything.
func (k *Kustomization) allBuiltin(entry string, configs []node) bool {
	return len(configs) > 0 && !Exists(k.loader.source, filepath.Join(k.Dir, entry)) && !filepath.IsAbs(entry) &&
		!slices.ContainsFunc(configs, func(c node) bool {
			return c.Get("apiVersion").Str() != konfig.BuiltinPluginApiVersion || c.Get("metadata", "annotations").IsSet()
		})
}

// An auditFunction is a configuration of the audit function that a kustomization lists.
type auditFunction struct {
	config    node
	validator bool
}

func (k *Kustomization) function(config manifest.Value) (auditFunction, bool) {
	i := slices.IndexFunc(k.functions, func(f auditFunction) bool { return idOf(f.config.Value).Name == idOf(config).Name })
	if i < 0 {
		return auditFunction{}, false
	}
	return k.functions[i], true
}

// ValidatesWith reports whether k lists the audit function with this configuration under validators, and nowhere else.
func (k *Kustomization) ValidatesWith(config manifest.Value) bool {
	f, found := k.function(config)
	return found && f.validator
}

// fileOf returns the absolute path of the file that holds n.
func (t *tree) fileOf(n node) string {
	for f := range t.files {
		if f.name == n.origin.Start().File {
			return f.path
		}
	}
	return t.root.file.path
}

// TraceFunction points the audit function's configuration at its source, and returns the directory of that.
func (k *Kustomization) TraceFunction(config *manifest.Object) (dir string) {
	f, found := k.function(config.Value)
	if !found {
		return k.Dir
	}
	t := k.tree()
	config.Origin = t.origin(&resource{source: f.config}, config.Value)
	return filepath.Dir(t.fileOf(f.config))
}

// TraceItems is Trace for the items that kustomize gives to a function which k lists with this configuration.
func (k *Kustomization) TraceItems(ctx context.Context, objects []*manifest.Object, config manifest.Value) error {
	t := k.tree()
	// Origin annotations start at the directory being built, which k need not be. The configuration's own annotation
	// gives the way from there to a file that is known.
	if f, found := k.function(config); found {
		if from := originOf(config).Get("path").Str(); from != "" {
			t.fromOrigin = func(path string) string {
				way, err := filepath.Rel(filepath.Dir(from), path)
				if err != nil {
					return ""
				}
				return filepath.Join(filepath.Dir(t.fileOf(f.config)), way)
			}
		}
	}
	return t.trace(ctx, objects)
}
