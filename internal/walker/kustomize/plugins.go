package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// readPlugins reads generators, transformers and validators. Only kustomize's built-in ones can run.
func (k *Kustomization) readPlugins() {
	for _, list := range []struct {
		field   string
		entries []string
	}{{"generators", k.spec.Generators}, {"transformers", k.spec.Transformers}, {"validators", k.spec.Validators}} {
		for i, text := range list.entries {
			k.readPluginEntry(list.field, k.top.field(list.field).at(i), text)
		}
	}
}

// readPluginEntry reads the configurations that one entry names or holds, and takes those that cannot run out of the build.
func (k *Kustomization) readPluginEntry(field string, entry node, text string) {
	configs, fromDir := k.pluginConfigs(entry, text)
	if field != "validators" && k.allBuiltin(text, configs) {
		k.builtinEntries++
	}
	var builtin, charts, others []node
	for _, config := range configs {
		switch isBuiltin := notAnObject(config) != nil || config.Get("apiVersion").Str() == konfig.BuiltinPluginApiVersion; {
		case !isBuiltin && k.loader.controller.BuiltinsOnly:
			k.refuseExtension(entry, fmt.Sprintf("the plugin %q", config.Get("kind").Text()))
		case isAuditFunction(config):
			// It changes no object, and a directory that is set up for it should still be audited.
			k.functions = append(k.functions, auditFunction{config, field == "validators"})
		case field == "generators" && isChartGenerator(config):
			charts = append(charts, config)
		case isBuiltin:
			builtin = append(builtin, config)
		default:
			others = append(others, config)
		}
	}
	// A directory's kustomization may change its configurations, so some cannot be kept without the others.
	if fromDir && len(builtin) < len(configs) && !k.plugins[len(k.plugins)-1].dir.isPlain() {
		others = slices.Concat(others, builtin, charts)
		builtin, charts = nil, nil
	}
	for _, config := range charts {
		k.readChartGenerator(config)
	}
	for _, config := range others {
		k.omitPlugin(entry, config.Get("kind").Text(), field == "generators" && k.makesOnlySecrets(config))
	}
	for _, config := range builtin {
		k.readPlugin(config)
	}
	if len(builtin) < len(configs) {
		// This comes first, since a remote's entry is rewritten too.
		k.edits = slices.Insert(k.edits, 0, replacing(text, k.inventConfigs(builtin)))
	}
}

// inventConfigs returns the name of a file that holds the configurations, or "" if there are none.
func (k *Kustomization) inventConfigs(configs []node) string {
	if len(configs) == 0 {
		return ""
	}
	documents := make([]string, len(configs))
	for i, config := range configs {
		documents[i] = config.String()
	}
	return k.invent(sentPath{Text: []byte(strings.Join(documents, "\n---\n"))})
}

func isAuditFunction(config node) bool {
	return manifest.GroupOf(config.Get("apiVersion").Str()) == "audit.k8s.local" && config.Get("kind").Str() == "Audit"
}

// pluginConfigs returns an entry's configurations, and whether they come from a kustomization.
func (k *Kustomization) pluginConfigs(entry node, text string) (configs []node, fromDir bool) {
	documents, isPath := k.inlineOrPath(entry)
	if !isPath && !remote.IsReference(text) {
		return objects(documents), false
	}
	r, ok := k.reference(entry, text, remote.ParseReference)
	if !ok {
		return nil, false
	}
	k.plugins = append(k.plugins, r)
	if r.file != nil {
		return objects(r.file.documents()), false
	}
	for _, d := range r.dir.tree().kustomizations {
		for _, r := range d.resources {
			if r.file != nil {
				configs = append(configs, objects(r.file.documents())...)
			}
		}
	}
	return configs, true
}

// makesOnlySecrets reports whether a generator decrypts files with SOPS, and none of them is seen to hold a kind that
// counts. It claims those files, which are no loose manifests.
// https://github.com/viaduct-ai/kustomize-sops/tree/v4.3.3#readme
// https://github.com/goabout/kustomize-sopssecretgenerator/tree/v1.6.0#usage
func (k *Kustomization) makesOnlySecrets(config node) bool {
	if kind := config.Get("kind").Str(); kind != "ksops" && kind != "SopsSecretGenerator" {
		return false
	}
	onlySecrets := true
	for _, holder := range slices.AppendSeq([]node{config}, config.at("secretFrom").items()) {
		for _, list := range []string{"files", "binaryFiles", "envs"} {
			for entry := range holder.at(list).items() {
				// An entry may be KEY=PATH.
				path := k.join(entry.Text()[strings.LastIndex(entry.Text(), "=")+1:])
				if !k.loader.source.IsFile(path) {
					continue
				}
				f := k.loader.file(path)
				k.inputs = append(k.inputs, reference{entry: entry, file: f, data: true})
				isCounted := func(n node) bool { return manifest.IsCounted(n.Get("kind").Str()) }
				onlySecrets = onlySecrets && !slices.ContainsFunc(objects(f.documents()), isCounted)
			}
		}
	}
	return onlySecrets
}
