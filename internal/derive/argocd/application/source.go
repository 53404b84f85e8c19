package application

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/chart"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// A tool is the type of a source, by the name of the block that chooses it.
type tool string

const (
	helmChart     tool = "helm"
	kustomization tool = "kustomize"
	directory     tool = "directory"
	plugin        tool = "plugin"
)

// An appSource is a source of an Application that is more than a ref.
type appSource struct {
	// field has lost its empty blocks, and has the .argocd-source files merged in.
	field manifest.Field
	tool  tool
	// files and dir, a real path in them, are empty if they are not at hand.
	files *repository.Files
	dir   string
	// obstacle says why it cannot be built.
	obstacle *derive.Obstacle
	reads    []string
}

func (s *appSource) Get(keys ...string) manifest.Value { return s.field.Get(keys...) }

func (s *appSource) Field(steps ...any) manifest.Field { return s.field.Field(steps...) }

// at returns the field that names the source's directory.
func (s *appSource) at() manifest.Field {
	if has(s.field, "chart") {
		return s.Field("chart")
	}
	return s.Field("path")
}

// sources finds the files and the tool of each source, or else the reason why Argo CD refuses the Application.
func (r *refresh) sources(ctx context.Context) (sources []*appSource, invalid *derive.Obstacle) {
	written := argo.Sources(r.spec)
	if invalid := cmp.Or(r.mistyped(r.app), r.invalidSources(written)); invalid != nil {
		return nil, invalid
	}
	for _, field := range written {
		if isOnlyRef(field) {
			continue
		}
		s := &appSource{field: withoutEmptyBlocks(field)}
		switch {
		case len(toolsOf(s.field)) > 1:
		case has(field, "chart"):
			r.openChart(ctx, s)
		default:
			r.open(ctx, s)
		}
		sources = append(sources, s)
		switch tools := toolsOf(s.field); {
		case len(tools) > 1:
			invalid = cmp.Or(invalid, r.twoTools(s, tools))
		case len(tools) == 1:
			s.tool = tools[0]
		case s.dir == "", has(field, "chart") && r.folder(s).tool == directory:
			s.tool = helmChart
		default:
			s.tool = r.folder(s).tool
		}
	}
	return sources, invalid
}

func has(mapping manifest.Field, key string) bool { return argo.TextOf(mapping.Get(key)) != "" }

func isOnlyRef(source manifest.Field) bool {
	return has(source, "ref") && !has(source, "path") && !has(source, "chart")
}

// refs returns the sources that have a ref, by that name.
func (r *refresh) refs() map[string]manifest.Field {
	refs := map[string]manifest.Field{}
	for _, source := range argo.Sources(r.spec) {
		if has(source, "ref") {
			refs[source.Get("ref").Text()] = source
		}
	}
	return refs
}

// open finds a source's directory, and merges in what that says about the source.
func (r *refresh) open(ctx context.Context, s *appSource) {
	path := s.Field("path")
	hasPath := func(files *repository.Files) bool {
		dir := files.Path(argo.TextOf(path.Value))
		return !filepath.IsAbs(path.Text()) && dir != files.Root && files.Tree.IsDir(dir)
	}
	seen, isPlugin := r.seen, s.Get("plugin").IsSet()
	if isPlugin {
		// Nothing would be built of a download, so none is asked for.
		seen = new(derive.Lookup)
	}
	files, obstacle := r.Repositories.Open(ctx, seen, s.Field("repoURL"), s.Field("targetRevision"), hasPath)
	if obstacle != nil {
		if !isPlugin {
			s.obstacle = obstacle
		}
		return
	}
	s.files = files
	if s.dir, s.obstacle = files.Directory(path); s.obstacle == nil {
		s.obstacle = r.mergeOverrides(s)
	}
}

// openChart is open for a packaged chart, whose directory Argo CD treats as it does any other.
func (r *refresh) openChart(ctx context.Context, s *appSource) {
	if s.Get("plugin").IsSet() {
		return
	}
	content, obstacle := r.Repositories.Remote(r.seen, s.Field("repoURL"), chart.Request(s.field))
	switch {
	case obstacle == nil:
		s.files = r.Repositories.FilesOf(ctx, content)
		s.dir = s.files.Root
		s.obstacle = r.mergeOverrides(s)
	case s.Get("directory").IsSet() || s.Get("kustomize").IsSet():
		// A render meets the obstacle by itself, and goes on to ask for the remotes of its values.
		s.obstacle = obstacle
	}
}

// A folder is what a source's directory says about itself.
type folder struct {
	// tool is that of a source with no block.
	tool tool
	// names says of each entry whether it is a file.
	names map[string]bool
}

// https://github.com/argoproj/argo-cd/blob/master/util/app/discovery/discovery.go
func (b *Builder) folder(s *appSource) *folder {
	return b.folders.Get(place{s.files, s.dir}, func() *folder {
		f := &folder{tool: directory, names: map[string]bool{}}
		entries, _ := s.files.Tree.ReadDir(s.dir) // Reading it as a directory meets the error.
		for _, entry := range entries {
			f.names[entry.Name()] = !entry.IsDir()
		}
		switch {
		case kustomize.Exists(s.files.Tree, s.dir):
			f.tool = kustomization
		case f.names[helm.ChartFile]:
			f.tool = helmChart
		}
		return f
	})
}

// toolsOf returns those that a source has a block for.
func toolsOf(source manifest.Field) []tool {
	return slices.DeleteFunc([]tool{helmChart, kustomization, directory, plugin}, func(t tool) bool { return !source.Get(string(t)).IsSet() })
}

// withoutEmptyBlocks drops those that Argo CD does. A field that only says how another applies does not keep its block.
// https://github.com/argoproj/argo-cd/blob/master/util/argo/argo.go
func withoutEmptyBlocks(source manifest.Field) manifest.Field {
	for _, t := range toolsOf(source) {
		block := source.Get(string(t))
		var isUsed bool
		switch t {
		case helmChart:
			isUsed = setsAny(block, "version", "releaseName", "namespace", "valueFiles", "values", "valuesObject", "parameters", "fileParameters",
				"passCredentials", "ignoreMissingValueFiles", "skipCrds", "skipTests", "skipSchemaValidation", "kubeVersion", "apiVersions")
		case kustomization:
			isUsed = setsAny(block, "version", "namePrefix", "nameSuffix", "namespace", "images", "replicas", "commonLabels", "commonAnnotations",
				"patches", "components", "ignoreMissingComponents", "kubeVersion", "apiVersions")
		case directory:
			isUsed = setsAny(block, "recurse", "include", "exclude", "disableExtensionFilter") || setsAny(block.Get("jsonnet"), "extVars", "tlas", "libs")
		case plugin:
			isUsed = true
		}
		if !isUsed {
			source.Value = source.With(manifest.Path{string(t)}, manifest.Value{})
		}
	}
	return source
}

// setsAny reports whether one of the keys has a value that is neither empty nor false.
func setsAny(block manifest.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		value := block.Get(key)
		return value.IsTrue() || value.Len() > 0 || value.Kind() != manifest.Bool && argo.TextOf(value) != ""
	})
}
