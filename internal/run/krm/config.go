package krm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
)

// Settings is what a functionConfig asks for.
type Settings struct {
	// Config is nil if the list has no functionConfig, or one that sets nothing.
	Config *config.Config
	// Namespace can only be set by a ConfigMap, which stands in for the flags that kpt cannot pass.
	Namespace string
}

// Settings decodes the functionConfig. The error is a config.Errors.
func (l *List) Settings(s *Sources) (Settings, error) {
	value := l.Value.Get("functionConfig")
	if !value.IsSet() || value.Kind() == manifest.Map && value.Len() == 0 {
		return Settings{}, nil
	}
	o := manifest.NewObject(value, within{l.Origin, manifest.Path{"functionConfig"}})
	home := "."
	if path := s.fileOf(value); path != "" && s.loader.TraceTo(o, path) {
		home = filepath.Dir(path)
	} else if s.kustomization != nil {
		home = s.kustomization.TraceFunction(o)
	}
	var settings Settings
	origin := o.Origin
	if o.Type() == "ConfigMap" {
		value, origin = fromPairs(o), pairsOrigin{o}
		if settings.Namespace = textOf(o.Value.Get("data", "namespace")); settings.Namespace != "" && !config.ValidNamespace(settings.Namespace) {
			at := o.Origin.Locate(manifest.Spot{Path: manifest.Path{"data", "namespace"}})
			return settings, config.Errors{{Location: at, Message: `"` + settings.Namespace + `" is not a namespace name`}}
		}
	}
	// Paths are relative to the configuration's file. Only if that is not known are they relative to the working directory.
	cfg, err := config.Decode(value, origin, relative(home))
	if err != nil || value.Get("spec").Len() == 0 {
		return settings, err
	}
	settings.Config = cfg
	return settings, nil
}

func relative(dir string) string {
	here, _ := os.Getwd()
	if here, err := filepath.EvalSymlinks(here); err == nil && filepath.IsAbs(dir) {
		if path, err := filepath.Rel(here, dir); err == nil {
			return path
		}
	}
	return dir
}

// fromPairs turns the key=value pairs of kpt into a configuration: lists are separated by commas, and outputs.sarif or
// rules.quota/exceeded names one entry of a mapping.
func fromPairs(configMap *manifest.Object) manifest.Value {
	document := manifest.Value{}.
		With(manifest.Path{"apiVersion"}, manifest.StringValue(config.APIVersion)).
		With(manifest.Path{"kind"}, manifest.StringValue(config.Kind))
	data := configMap.Value.Get("data")
	if data.IsSet() && data.Kind() != manifest.Map {
		return document.With(manifest.Path{"spec"}, data)
	}
	for key, value := range data.Entries() {
		path := manifest.Path{"spec", key}
		switch field, entry, dotted := strings.Cut(key, "."); {
		case key == "namespace":
			continue
		case slices.Contains([]string{"exclude", "snapshots", "policies", "data", "policyNamespaces"}, key):
			if !value.IsSet() {
				continue
			}
			var items []any
			for item := range strings.SplitSeq(value.Text(), ",") {
				items = append(items, strings.TrimSpace(item))
			}
			value, _ = manifest.ValueOf(items) // Strings always convert.
		case dotted && (field == "outputs" || field == "rules"):
			path = manifest.Path{"spec", field, entry}
		}
		document = document.With(path, value)
	}
	return document
}

// pairsOrigin locates the fields of what fromPairs made in the ConfigMap.
type pairsOrigin struct{ configMap *manifest.Object }

func (o pairsOrigin) Start() manifest.Location { return o.configMap.Origin.Start() }

func (o pairsOrigin) Locate(spot manifest.Spot) manifest.Location {
	var parts []string
	for _, step := range spot.Path[min(1, len(spot.Path)):] {
		if key, isKey := step.(string); isKey {
			parts = append(parts, key)
		}
	}
	return o.configMap.Origin.Locate(manifest.Spot{Path: manifest.Path{"data", strings.Join(parts, ".")}, Key: spot.Key})
}

// within is the origin of a value at a path in another.
type within struct {
	outer manifest.Origin
	path  manifest.Path
}

func (o within) Start() manifest.Location { return o.Locate(manifest.Spot{}) }

func (o within) Locate(spot manifest.Spot) manifest.Location {
	spot.Path = o.path.With(spot.Path...)
	return o.outer.Locate(spot)
}
