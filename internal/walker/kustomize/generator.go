package kustomize

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A generator makes a ConfigMap or a Secret, or merges into one. It is the step that writes the object's data.
type generator struct {
	entry, name node
	id          resid.ResId
	// amends is set for the behaviours merge and replace.
	amends bool
	// keys holds the literal or the text that gives each key of the data.
	keys map[string]node
}

func (k *Kustomization) readGenerators() {
	for entry := range k.top.field("configMapGenerator").items() {
		k.readGenerator("ConfigMap", entry, entry)
	}
	for entry := range k.top.field("secretGenerator").items() {
		k.readGenerator("Secret", entry, entry)
	}
}

func (k *Kustomization) readGenerator(kind string, entry, metadata node) {
	args := decode[types.GeneratorArgs](entry)
	g := &generator{
		entry: entry, name: metadata.field("name"), keys: map[string]node{},
		amends: args.Behavior == "merge" || args.Behavior == "replace",
	}
	g.id = resid.ResId{Gvk: resid.Gvk{Version: "v1", Kind: kind}, Name: g.name.Text(), Namespace: metadata.field("namespace").Text()}
	k.generators = append(k.generators, g)

	var values []string
	input := func(source node, path string) *file {
		f := k.input(source, path, true)
		if kind == "Secret" {
			k.decryptSource(f)
		}
		return f
	}
	readEnv := func(source node, path string) {
		if f := input(source, path); f != nil {
			text, _ := f.text()
			offset := 0
			for line := range strings.Lines(string(text)) {
				key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
				start := offset + utf8.RuneCountInString(line[:strings.Index(line, "=")+1])
				g.keys[key] = node{origin: textOrigin{file: f, entry: source, offset: start, length: utf8.RuneCountInString(value)}}
				values = append(values, value)
				offset += utf8.RuneCountInString(line)
			}
		}
	}
	for i, path := range args.EnvSources {
		readEnv(entry.field("envs").at(i), path)
	}
	if args.EnvSource != "" {
		readEnv(entry.field("env"), args.EnvSource)
	}
	for i, source := range args.FileSources {
		key, path, named := strings.Cut(source, "=")
		if !named {
			key, path = filepath.Base(source), source
		}
		at := entry.field("files").at(i)
		if f := input(at, path); f != nil {
			g.keys[key] = node{origin: textOrigin{file: f, entry: at}}
		}
	}
	for i, literal := range args.LiteralSources {
		at := entry.field("literals").at(i)
		key, value, found := strings.Cut(literal, "=")
		if !found || key == "" {
			location := at.locate()
			location.Excerpt, value = "", literal
			k.suspect(location, "a literal of the %s %q is not of the form key=value", kind, g.id.Name)
		}
		g.keys[key], values = at, append(values, strings.Trim(value, `"'`))
	}
	if kind == "Secret" {
		k.secrets = append(k.secrets, values...)
	}
}

func (g *generator) apply(r *resource) bool { return r.was(g.id) }

func (g *generator) wrote(f *field) (write, bool) {
	if !f.is("data", anyKey) && !f.is("binaryData", anyKey) {
		return write{}, false
	}
	key, _ := f.path[1].(string)
	at, found := g.keys[key]
	if _, isInFile := at.origin.(textOrigin); isInFile {
		at.Value = f.value
	}
	return write{at: at, value: f.value}, found
}

func secretValues(object manifest.Value) []string {
	return manifest.NewObject(object, nil).SecretValues(false)
}

func scalars(v manifest.Value) []string {
	var all []string
	for _, value := range v.Entries() {
		all = append(all, scalars(value)...)
	}
	for _, item := range v.Items() {
		all = append(all, scalars(item)...)
	}
	if v.IsSet() && v.Kind() < manifest.List {
		all = append(all, v.Written())
	}
	return all
}
