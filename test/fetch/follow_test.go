package fetch

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestAFetchedRepositoryNamesMoreRemotes(t *testing.T) {
	t.Parallel()
	r, git, charts := newRepository(t), servers.NewGit(t, servers.HTTP), servers.NewFiles(t, servers.HTTP)
	shop := git.Repository("team/shop")
	shop.Commit("main", map[string]string{kustomization: helmCharts(charts.URL, "1.x")})
	r.resources(".", shop.URL+".git")
	contains(t, r.fetch(1), "1 fetched, 1 failed", "the chart web 1.x", "--> kustomization.yaml:2", "in "+git.Host+"/team/shop")
	charts.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	contains(t, r.fetch(0), "1 fetched, 1 already in the cache")
	r.expectPods("2")
}

func TestAChainOfRemotesEndsAfterTenRounds(t *testing.T) {
	t.Parallel()
	r, git := newRepository(t), servers.NewGit(t, servers.HTTP)
	chain := git.Repository("team/chain")
	link := func(n int) string { return fmt.Sprintf("%s?ref=link-%d", chain.URL, n) }
	chain.Commit("link-1", map[string]string{kustomization: "resources: [web.yaml]", "web.yaml": deployment("web", 2)})
	for n := 2; n <= 11; n++ {
		chain.Commit(fmt.Sprint("link-", n), map[string]string{kustomization: "resources:\n- " + link(n-1)})
	}
	r.resources(".", link(11))
	contains(t, r.fetch(1), "10 fetched, 1 failed", "at link-1 could not", "more than 10 remotes", "--> kustomization.yaml:2")
	r.resources(".", link(10))
	r.check(os.Remove(filepath.Join(r.dir, lockFile)))
	r.fetch(0)
	r.expectPods("2")
}

func TestAURLWithNoMarkIsAFileOrElseARepository(t *testing.T) {
	t.Parallel()
	r, git, files := newRepository(t), servers.NewGit(t, servers.HTTP), servers.NewFiles(t, servers.HTTP)
	shop := git.Repository("team/shop")
	shop.Commit("main", map[string]string{kustomization: "resources: [web.yaml]", "web.yaml": deployment("web", 2)})
	// A forge answers the repository's own URL with a page.
	git.Misbehave("/team/shop", 1, servers.Body([]byte("<!DOCTYPE html>\n<title>team/shop: A shop</title>\n")))
	r.resources(".", shop.URL, files.Put("releases/db", []byte(deployment("db", 1))))
	contains(t, r.fetch(0), "fetched the repository "+shop.URL, "fetched the file "+files.URL+"/releases/db", "2 added")
	offline(t, git.Server, func() {
		r.fetch(0)
		r.expectPods("3")
	})
	r.resources(".", git.URL+"/team/gone")
	contains(t, r.fetch(1), "as a file, ", "; as a git repository, ", "1 error")
}

func TestSubmodulesAreFetchedAtTheirCommits(t *testing.T) {
	t.Parallel()
	r, git := newRepository(t), servers.NewGit(t, servers.HTTP)
	shop, base := git.Repository("team/shop"), git.Repository("team/base")
	recorded := base.Commit("main", map[string]string{"web.yaml": deployment("web", 2)})
	base.Commit("main", map[string]string{"web.yaml": deployment("web", 5)})
	shop.Commit("main", map[string]string{
		kustomization: "resources: [base/web.yaml]", ".gitmodules": "[submodule \"base\"]\n\tpath = base\n\turl = ../base\n",
	}, servers.Submodule{Path: "base", Commit: recorded})
	r.resources(".", shop.URL+"?ref=main")
	contains(t, r.fetch(0), "2 fetched")
	offline(t, git.Server, func() {
		contains(t, r.fetch(0), "2 already in the cache\n")
		r.expectPods("2")
	})
}

func TestTheDependencyOfALocalChartIsFetched(t *testing.T) {
	t.Parallel()
	r, charts := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.write("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n- {name: web, version: 1.x, repository: \""+charts.URL+"\"}\n")
	r.configure(".audit.yaml", "targets: [{name: shop, charts: [{path: shop}]}]")
	contains(t, r.fetch(1), "--> shop/Chart.yaml:5")
	charts.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	r.fetch(0)
	offline(t, charts.Server, func() { r.expectPods("2") })
}

func TestADependencyThatIsSwitchedOffNeedNotBeHad(t *testing.T) {
	t.Parallel()
	r, charts := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.write("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n"+
		"- {name: cache, version: 1.x, condition: cache.enabled, repository: \""+charts.URL+"\"}\n"+
		// Its own values could switch this one on, so it is tried.
		"- {name: db, version: 1.x, condition: db.enabled, tags: [data], repository: \""+charts.URL+"\"}\n")
	r.write("shop/values.yaml", "{cache: {enabled: false}, tags: {data: false}}")
	r.write("shop/templates/web.yaml", deployment("web", 2))
	r.configure(".audit.yaml", "targets: [{name: shop, charts: [{path: shop}]}]")
	contains(t, r.fetch(0), "warning: the chart db 1.x", "no remote is needed")
	r.expectPods("2")
}

func TestTheLockDoesNotDependOnTheCache(t *testing.T) {
	t.Parallel()
	r, charts := newRepository(t), servers.NewFiles(t, servers.HTTP)
	charts.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	r.write("shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n"+
		"- {name: web, version: 1.x, condition: web.enabled, repository: \""+charts.URL+"\"}\n")
	r.write("shop/templates/own.yaml", deployment("own", 1))
	r.configure(".audit.yaml", "targets: [{name: shop, charts: [{path: shop}]}]")
	r.fetch(0)
	r.write("shop/values.yaml", "web: {enabled: false}")
	r.fetch(0)
	lock := r.read(lockFile)
	r.emptyCache()
	r.expectPods("1")
	if r.fetch(0); r.read(lockFile) != lock {
		t.Errorf("with an empty cache the lock became\n%s", r.read(lockFile))
	}
	contains(t, r.fetch(0, "--update"), "1 dropped")
}

func TestTheReferenceOfAChartsSchemaIsNeverFollowed(t *testing.T) {
	t.Parallel()
	r, charts, schemas := newRepository(t), servers.NewFiles(t, servers.HTTP), servers.NewFiles(t, servers.HTTP)
	charts.Publish("web", "1.0.0", servers.Chart(t, "web", "1.0.0", map[string]string{
		"templates/web.yaml": deployment("web", 2),
		"values.yaml":        "{}",
		"values.schema.json": fmt.Sprintf(`{"$ref": %q}`, schemas.Put("schema.json", []byte(`{"required": ["missing"]}`))),
	}))
	r.write(kustomization, helmCharts(charts.URL, "1.0.0"))
	offline(t, schemas.Server, func() {
		r.fetch(0)
		r.expectPods("2")
	})
}
