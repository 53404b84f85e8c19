package project

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Argo CD adds to a project's lists before it uses them: see GetAppProjectByName.
// https://github.com/argoproj/argo-cd/blob/master/util/argo/argo.go

// globals holds the setting globalProjects of each namespace whose settings are in sight.
type globals map[string]string

func globalsOn(f *argo.Followed, cluster string) globals {
	found := globals{}
	for _, o := range f.Select(cluster, "ConfigMap") {
		if o.Name == "argocd-cm" && isCertain(o) {
			found[o.Namespace] = o.Value.Get("data", "globalProjects").Str()
		}
	}
	for _, o := range f.Select(cluster, argo.ArgoCD) {
		if setting := o.Value.Get("spec", "extraConfig", "globalProjects").Str(); setting != "" {
			found[o.Namespace] = setting
		}
	}
	return found
}

// mayWiden reports whether a global project may add to the lists of a project.
func (g globals) mayWiden(project *manifest.Object) bool {
	setting, isInSight := g[project.Namespace]
	var entries []struct{ LabelSelector metav1.LabelSelector }
	if yaml.Unmarshal([]byte(setting), &entries) != nil {
		return true
	}
	if project.Value.Get("metadata", "labels").Len() > 0 {
		return !isInSight || len(entries) > 0
	}
	// A selector that is empty, or only excludes, takes a project with no labels too.
	for _, entry := range entries {
		if selector, err := metav1.LabelSelectorAsSelector(&entry.LabelSelector); err != nil || selector.Matches(labels.Set{}) {
			return true
		}
	}
	return false
}

// A grant is a Secret that gives one project a repository or a cluster. What cannot be read of it is "".
// https://argo-cd.readthedocs.io/en/stable/user-guide/projects/#project-scoped-repositories-and-clusters
type grant struct {
	namespace, secretType, project string
	// url is that of the repository, or of the cluster's server.
	url string
}

type grants []grant

func grantsOn(f *argo.Followed, cluster string) grants {
	var found grants
	for _, o := range f.Select(cluster, "Secret") {
		secretType := o.Value.Get("metadata", "labels", argo.SecretTypeLabel).Str()
		isWritten := o.Value.Get("stringData", "project").Str()+o.Value.Get("data", "project").Str() != ""
		if urlKey := urlKeyOf(secretType); urlKey != "" && isWritten {
			found = append(found, grant{o.Namespace, secretType, argo.SecretText(o, "project"), argo.SecretText(o, urlKey)})
		}
	}
	for _, o := range f.Select(cluster, "bitnami.com/SealedSecret") {
		spec := o.Value.Get("spec")
		found = append(found, templated(o, spec.Get("template"), spec.Get("encryptedData", "project").IsSet())...)
	}
	for _, o := range f.Select(cluster, "external-secrets.io/ExternalSecret") {
		spec := o.Value.Get("spec")
		template := spec.Get("target", "template")
		keepsFetchedKeys := template.Get("data").Len() == 0 || template.Get("mergePolicy").Str() == "Merge"
		mayFetch := spec.Get("dataFrom").Len() > 0 || spec.Get("data").MayContain("project")
		found = append(found, templated(o, template, keepsFetchedKeys && mayFetch)...)
	}
	return found
}

// templated returns the grant, if any, of an object from which a controller makes a Secret.
func templated(o *manifest.Object, template manifest.Value, mayHideProject bool) grants {
	secretType := template.Get("metadata", "labels", argo.SecretTypeLabel)
	if !secretType.IsSet() {
		secretType = o.Value.Get("metadata", "labels", argo.SecretTypeLabel)
	}
	data := template.Get("data")
	if !mayHideProject && !data.Get("project").IsSet() {
		return nil
	}
	literal := func(key string) string {
		if text := data.Get(key); !text.MayContain("{{") && !manifest.IsUnknown(text.Str()) {
			return text.Str()
		}
		return ""
	}
	return grants{{o.Namespace, secretType.Str(), literal("project"), literal(urlKeyOf(secretType.Str()))}}
}

func urlKeyOf(secretType string) string {
	return map[string]string{"repository": "url", "cluster": "server"}[secretType]
}

// to returns the URLs of one type that may be granted to a project.
func (all grants) to(project *manifest.Object, secretType string) []string {
	var urls []string
	for _, g := range all {
		if g.namespace == project.Namespace && g.secretType == secretType && slices.Contains([]string{"", project.Name}, g.project) {
			urls = append(urls, g.url)
		}
	}
	return urls
}
