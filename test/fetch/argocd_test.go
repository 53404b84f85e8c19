package fetch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestAnApplicationNamesEachKindOfRemote(t *testing.T) {
	t.Parallel()
	r, git := newRepository(t), servers.NewGit(t, servers.HTTP)
	files, registry := servers.NewFiles(t, servers.HTTP), servers.NewRegistry(t, servers.HTTPS)
	chart := func(name, version string) []byte {
		template := strings.Replace(deployment(name, 0), "replicas: 0", "replicas: {{ .Values.replicas }}", 1)
		return servers.Chart(t, name, version, map[string]string{"values.yaml": "replicas: 1", "ten.yaml": "replicas: 10", "templates/a.yaml": template})
	}
	files.Publish("web", "1.0.0", chart("web", "1.0.0"))
	registry.PushChart("charts/db", "2.0.0", chart("db", "2.0.0"))
	registry.PushChart("charts/cache", "3.1", chart("cache", "3.1.0"))
	digest := registry.PushChart("charts/mail", "4.0.0", chart("mail", "4.0.0"))
	shop := git.Repository("team/shop")
	shop.Tag("api/v1.2", shop.Commit("main", map[string]string{"api/a.yaml": deployment("api", 2)}))
	shop.Tag("v1.9.0", shop.Commit("prod", map[string]string{"web.yaml": "replicas: 100"}))

	sources := []string{
		fmt.Sprintf("repoURL: %q, path: api, tagPrefix: api/, targetRevision: 1.x", shop.URL),
		fmt.Sprintf("repoURL: %q, ref: values, targetRevision: prod", shop.URL),
		fmt.Sprintf("repoURL: %q, chart: web, targetRevision: 1.x, helm: {valueFiles: [$values/web.yaml]}", files.URL),
		fmt.Sprintf("repoURL: %q, chart: db, targetRevision: 2.0.0, helm: {valueFiles: [ten.yaml]}", strings.TrimPrefix(registry.Reference("charts"), "oci://")),
		fmt.Sprintf("repoURL: %q, path: ., targetRevision: 3.x, helm: {valueFiles: [%q]}", registry.Reference("charts/cache"), files.Put("v.yaml", []byte("replicas: 20"))),
		fmt.Sprintf("repoURL: %q, chart: mail, targetRevision: %q", registry.Reference("charts/mail"), digest),
	}
	r.write("shop.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop, namespace: argocd}\n"+
		"spec:\n  project: default\n  destination: {name: in-cluster, namespace: shop}\n  sources:\n  - {"+strings.Join(sources, "}\n  - {")+"}\n")
	contains(t, r.fetch(0), "7 fetched")
	r.expectPods("133")
}
