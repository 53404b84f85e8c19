package fetch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

// fluxObject is a document of four lines in the namespace "shop", with its spec on the last.
func fluxObject(kind, name, spec string) string {
	group := map[string]string{"Kustomization": "kustomize.toolkit.fluxcd.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2"}[kind]
	if group == "" {
		group = "source.toolkit.fluxcd.io/v1"
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: shop}\nspec: {%s}\n---\n", group, kind, name, spec)
}

// tenant is a Kustomization of a whole repository, and then its source.
func tenant(name, url, branch string) string {
	return fluxObject("Kustomization", name, "sourceRef: {kind: GitRepository, name: "+name+"}") +
		fluxObject("GitRepository", name, fmt.Sprintf("url: %q, ref: {branch: %q}", url, branch))
}

// newCluster returns a repository whose one cluster deploys the directory "cluster".
func newCluster(t *testing.T) *repository {
	t.Helper()
	r := newRepository(t)
	r.write("cluster/flux-system/gotk-sync.yaml", "")
	return r
}

func TestAClusterNamesATenantThatNamesCharts(t *testing.T) {
	t.Parallel()
	r, git := newCluster(t), servers.NewGit(t, servers.HTTP)
	charts, registry := servers.NewFiles(t, servers.HTTP), servers.NewRegistry(t, servers.HTTP)
	charts.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	digest := registry.PushChart("charts/db", "2.0.0", servers.Chart(t, "db", "2.0.0", map[string]string{
		"values.yaml": "{}", "templates/db.yaml": strings.Replace(deployment("db", 3), "image: app", "image: 'db:{{ .Chart.Version }}'", 1),
	}))
	releases := fluxObject("HelmRepository", "charts", fmt.Sprintf("url: %q", charts.URL)) +
		fluxObject("HelmRelease", "web", "chart: {spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}") +
		fluxObject("OCIRepository", "db", fmt.Sprintf("url: %q, insecure: true, ref: {tag: 2.0.0}", registry.Reference("charts/db"))) +
		fluxObject("HelmRelease", "db", "chartRef: {kind: OCIRepository, name: db}")
	shop := git.Repository("team/shop")
	commit := shop.Commit("main", map[string]string{"releases.yaml": releases})
	r.write("cluster/shop.yaml", tenant("shop", shop.URL, "main"))
	r.write("retired/old.yaml", tenant("old", git.URL+"/team/old", "main"))
	r.expectPods(notFetched)

	// The line that asks for the chart is not in this repository, so its owner's stands for it.
	charts.Misbehave("index.yaml", 1, servers.Status(404))
	contains(t, r.fetch(1), "2 fetched, 1 failed", "the chart web 1.x", "--> cluster/shop.yaml:4")
	contains(t, r.fetch(0), "1 fetched, 2 already in the cache")
	lock := r.read(lockFile)
	contains(t, lock, commit, "version: 1.0.0", digest)
	if n := git.Count("team/old"); n > 0 {
		t.Errorf("%d requests for what is not deployed", n)
	}
	offline(t, git.Server, func() {
		r.expectPods("5")
		contains(t, r.audit(0, "render"), "image: db:2.0.0+"+strings.TrimPrefix(digest, "sha256:")[:12])
		if r.fetch(0, "--follow=false"); r.read(lockFile) != lock {
			t.Errorf("without following, the lock became\n%s", r.read(lockFile))
		}
	})

	r.commit()
	charts.Publish("web", "2.0.0", webChart(t, "2.0.0", 4))
	shop.Commit("next", map[string]string{"releases.yaml": strings.Replace(releases, "1.x", "2.x", 1)})
	r.write("cluster/shop.yaml", tenant("shop", shop.URL, "next"))
	r.emptyCache()
	contains(t, r.fetch(0, "--base=main"), "5 fetched")
	lacks(t, r.read(lockFile), commit, "1.x")
	contains(t, r.audit(0, "--base=main"), "pods 5 -> 7")

	r.write("cluster/shop.yaml", tenant("shop", shop.URL, "gone"))
	contains(t, r.fetch(1), "source/fetch-failed", "--> cluster/shop.yaml:4")
}

func TestWhatOnlyAnEarlyRoundAsksForIsNotFetched(t *testing.T) {
	t.Parallel()
	const own = "sourceRef: {kind: GitRepository, name: fleet}, "
	for name, files := range map[string]func(url string) map[string]string{
		"a parent patches itself": func(url string) map[string]string {
			return map[string]string{
				"cluster/gotk-sync.yaml": fluxObject("Kustomization", "fleet", own+"path: cluster"),
				"cluster/shop.yaml":      tenant("shop", url, "early"),
				"cluster/kustomization.yaml": `
resources: [gotk-sync.yaml, shop.yaml]
patches:
- target: {kind: Kustomization, name: fleet}
  patch: |
    - op: add
      path: /spec/patches
      value:
      - target: {kind: GitRepository}
        patch: '[{"op": "replace", "path": "/spec/ref/branch", "value": "main"}]'
`,
			}
		},
		"a variable turns up": func(url string) map[string]string {
			const from = "postBuild: {substitute: {A: b}, substituteFrom: [{kind: ConfigMap, name: late, optional: true}]}"
			return map[string]string{
				"cluster/flux-system/gotk-sync.yaml": "",
				"cluster/all.yaml": fluxObject("Kustomization", "tenants", own+"path: tenants, "+from) +
					fluxObject("Kustomization", "settings", own+"path: settings"),
				"tenants/shop.yaml":  tenant("shop", url, "${BRANCH:=early}"),
				"settings/late.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: late, namespace: shop}\ndata: {BRANCH: main}\n",
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, shop := newRepository(t), servers.NewGit(t, servers.HTTP).Repository("team/shop")
			shop.Commit("main", map[string]string{"web.yaml": deployment("web", 2)})
			for file, text := range files(shop.URL) {
				r.write(file, text)
			}
			lacks(t, r.fetch(0), "early")
			r.expectPods("2")
		})
	}
}

func TestWhatTheClustersOwnSourceIncludesIsFetched(t *testing.T) {
	t.Parallel()
	r, shop := newRepository(t), servers.NewGit(t, servers.HTTP).Repository("team/shop")
	shop.Commit("main", map[string]string{"web.yaml": deployment("web", 2)})
	r.write("cluster/gotk-sync.yaml", fluxObject("Kustomization", "fleet", "sourceRef: {kind: GitRepository, name: fleet}, path: cluster")+
		fluxObject("GitRepository", "fleet", "include: [{repository: {name: shop}, toPath: cluster/shop}]"))
	r.write("cluster/source.yaml", fluxObject("GitRepository", "shop", fmt.Sprintf("url: %q, ref: {branch: main}", shop.URL)))
	r.expectPods(notFetched)
	r.fetch(0)
	r.expectPods("2")
}

func TestASecretsValueIsSentToNoServer(t *testing.T) {
	t.Parallel()
	r, charts := newCluster(t), servers.NewFiles(t, servers.HTTP)
	r.write("cluster/apps.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: vars, namespace: shop}\nstringData: {TOKEN: Hunter22}\n---\n"+
		fluxObject("Kustomization", "apps", "sourceRef: {kind: GitRepository, name: fleet}, path: apps, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"))
	r.write("apps/all.yaml", tenant("git", charts.URL+"/${TOKEN}/shop", "main")+
		fluxObject("HelmRepository", "charts", fmt.Sprintf("url: %q", charts.URL))+
		fluxObject("HelmRelease", "web", `chart: {spec: {chart: "${TOKEN}", sourceRef: {kind: HelmRepository, name: charts}}}`))
	offline(t, charts.Server, func() {
		output := r.fetch(0) + r.audit(0, "--format=json") + r.read(lockFile)
		contains(t, output, "Kustomization/shop/git is not followed", "HelmRelease/shop/web is not followed")
		lacks(t, strings.ToLower(output), "hunter")
	})
}
