package argo

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// How Argo CD names the cluster that it runs on, and marks the Secrets of the others.
const (
	InClusterName   = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
	SecretTypeLabel = "argocd.argoproj.io/secret-type"
)

// Cluster is one that Argo CD knows. Labels has the label of its Secret's type too.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

// IsLocal reports whether Argo CD runs on the cluster.
func (c Cluster) IsLocal() bool { return c.Name == InClusterName || isLocalServer(c.Server) }

func isLocalServer(server string) bool {
	host := strings.TrimSuffix(strings.TrimRight(server, "/"), ":443")
	return strings.TrimSuffix(host, ".cluster.local") == InClusterServer
}

// Equal reports whether two clusters are described alike.
func (c Cluster) Equal(d Cluster) bool {
	return c.Name == d.Name && c.Server == d.Server && c.Project == d.Project &&
		maps.Equal(c.Labels, d.Labels) && maps.Equal(c.Annotations, d.Annotations)
}

// ClustersIn returns the clusters of the Secrets among the objects, by name. Of two with one name the later counts.
// https://argo-cd.readthedocs.io/en/stable/operator-manual/declarative-setup/#clusters
func ClustersIn(objects []*manifest.Object) []Cluster {
	byName := map[string]Cluster{}
	for _, o := range objects {
		if o.Kind != "Secret" || o.Group() != "" || o.Value.Get("metadata", "labels", SecretTypeLabel).Str() != "cluster" {
			continue
		}
		metadata := o.Value.Get("metadata")
		c := Cluster{
			Name: SecretText(o, "name"), Server: SecretText(o, "server"), Project: SecretText(o, "project"),
			Labels: textsOf(metadata.Get("labels")), Annotations: textsOf(metadata.Get("annotations")),
		}
		// It holds the credentials too, and a template may print every annotation.
		delete(c.Annotations, manifest.LastApplied)
		if c.Name != "" && c.Server != "" {
			byName[c.Name] = c
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
}

// SecretText returns the value of a Secret's key, and "" for one that is missing or encrypted.
func SecretText(secret *manifest.Object, key string) string {
	text := secret.Value.Get("stringData", key)
	decoded, err := base64.StdEncoding.DecodeString(secret.Value.Get("data", key).Str())
	switch {
	case text.IsSet() && !manifest.IsPlaceholder(text.Text()):
		return text.Text()
	case text.IsSet() || err != nil || manifest.IsPlaceholder(string(decoded)):
		return ""
	}
	return strings.TrimSpace(string(decoded))
}

func textsOf(mapping manifest.Value) map[string]string {
	texts := map[string]string{}
	for key, value := range mapping.Entries() {
		texts[key] = value.Text()
	}
	return texts
}

// Clusters are those of one installation. They do not change while it is followed.
type Clusters struct {
	// Known are in the order of their names.
	Known []Cluster
	// Only, if set, is the one cluster that is audited. It is among Known, and cluster generators see no other.
	Only *Cluster
	// Home is the name under which the installation deploys to the cluster that it runs on, if there is one.
	Home string
}

// Find returns the cluster that a destination names. What is not known of it is empty. It fails for a destination with
// both or neither of name and server.
func (c *Clusters) Find(destination manifest.Value) (found Cluster, isValid bool) {
	name, server := TextOf(destination.Get("name")), strings.TrimRight(TextOf(destination.Get("server")), "/")
	if (name == "") == (server == "") {
		return Cluster{}, false
	}
	for _, known := range c.Known {
		if known.Name == name || strings.TrimRight(known.Server, "/") == server || isLocalServer(known.Server) && isLocalServer(server) {
			return known, true
		}
	}
	if name == InClusterName || isLocalServer(server) {
		return Cluster{Name: InClusterName, Server: cmp.Or(server, InClusterServer)}, true
	}
	return Cluster{Name: name, Server: server}, true
}

// Destination returns the derive.Result.Destination of an Application that is on a cluster, as derive.Lookup names that.
func (c *Clusters) Destination(destination manifest.Value, on string) (name string, isValid bool) {
	found, isValid := c.Find(destination)
	name = cmp.Or(found.Name, AddressOf(found.Server))
	if found.IsLocal() || on == "" && name == c.Home {
		return "", isValid
	}
	return name, isValid
}

// AddressOf returns a server without its scheme, and without what may be secret. The path stays, since a proxy such as
// Rancher's tells clusters apart by it.
func AddressOf(server string) string {
	server = strings.TrimRight(server, "/")
	if parsed, err := url.Parse(server); err == nil && parsed.Host != "" {
		return parsed.Host + parsed.Path
	}
	return server[strings.LastIndex(server, "@")+1:]
}

// TextOf returns a scalar's text, and "" for a null.
func TextOf(value manifest.Value) string {
	if !value.IsSet() {
		return ""
	}
	return value.Text()
}
