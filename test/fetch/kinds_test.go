package fetch

import (
	"fmt"
	"os"
	"path"
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

// An origin is a server with one remote of some kind.
type origin struct {
	*servers.Server
	// publish adds or replaces a version with that many pods, and makes it the newest.
	publish func(version string, replicas int)
	// exact returns a kustomization that asks for a version. Newest is one that asks for a range, or the like.
	exact  func(version string) string
	newest string
}

func fileOrigin(t *testing.T) origin {
	files := servers.NewFiles(t, servers.HTTPS)
	exact := func(version string) string { return fmt.Sprintf("resources:\n- %s/%s.yaml\n", files.URL, version) }
	publish := func(version string, replicas int) {
		files.Put(version+".yaml", []byte(deployment("web", replicas)))
		files.Put("latest.yaml", []byte(deployment("web", replicas)))
	}
	return origin{files.Server, publish, exact, exact("latest")}
}

func gitOrigin(t *testing.T) origin {
	git := servers.NewGit(t, servers.HTTPS)
	shop := git.Repository("team/shop")
	exact := func(version string) string { return fmt.Sprintf("resources:\n- %s//base?ref=%s\n", shop.URL, version) }
	publish := func(version string, replicas int) {
		shop.Tag(version, shop.Commit("main", map[string]string{
			"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": deployment("web", replicas),
		}))
	}
	return origin{git.Server, publish, exact, exact("main")}
}

func chartOrigin(t *testing.T) origin {
	charts := servers.NewFiles(t, servers.HTTPS)
	exact := func(version string) string { return helmCharts(charts.URL, version) }
	publish := func(version string, replicas int) { charts.Publish("web", version, webChart(t, version, replicas)) }
	return origin{charts.Server, publish, exact, exact("1.x")}
}

func ociOrigin(t *testing.T) origin {
	registry := servers.NewRegistry(t, servers.HTTPS)
	// These push the versions that count to the second page of tags.
	registry.PushChart("charts/web", "0.1.0", webChart(t, "0.1.0", 100))
	registry.PushChart("charts/web", "0.2.0", webChart(t, "0.2.0", 100))
	exact := func(version string) string { return helmCharts(registry.Reference("charts"), version) }
	publish := func(version string, replicas int) {
		registry.PushChart("charts/web", version, webChart(t, version, replicas))
	}
	return origin{registry.Server, publish, exact, exact("1.x")}
}

// helmCharts returns a kustomization that asks for the chart "web" on line 2.
func helmCharts(repository, version string) string {
	return fmt.Sprintf("helmCharts:\n- {name: web, repo: %q, version: %q}\n", repository, version)
}

func webChart(t *testing.T, version string, replicas int) []byte {
	return servers.Chart(t, "web", version, map[string]string{"values.yaml": "{}", "templates/web.yaml": deployment("web", replicas)})
}

// forEachKind runs a test on an empty repository, and an origin whose version 1.0.0 has two pods.
func forEachKind(t *testing.T, test func(*testing.T, *repository, origin)) {
	t.Parallel()
	for kind, start := range map[string]func(*testing.T) origin{"file": fileOrigin, "git": gitOrigin, "chart": chartOrigin, "oci": ociOrigin} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			o := start(t)
			o.publish("1.0.0", 2)
			test(t, newRepository(t), o)
		})
	}
}

const kustomization = "kustomization.yaml"

func TestOnlyTheFirstFetchMakesARequest(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.newest)
		offline(t, o.Server, func() {
			r.expectPods(notFetched)
			contains(t, r.audit(1, "fetch"), "pass --allow-host 127.0.0.1")
		})
		contains(t, r.fetch(0), "audit: fetched the ", "audit: remotes: 1 fetched; pins in .audit.lock: 1 added\n")
		offline(t, o.Server, func() {
			r.expectPods("2")
			if output := r.fetch(0); output != "audit: remotes: 1 already in the cache\n" {
				t.Errorf("the second fetch printed %q", output)
			}
			r.fetch(0, "--locked")
		})
	})
}

func TestANewerVersionChangesNothingUntilAnUpdate(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.newest)
		r.fetch(0)
		o.publish("1.1.0", 5)
		offline(t, o.Server, func() { r.fetch(0) })
		r.expectPods("2")
		contains(t, r.fetch(0, "--update"), "moved the pin of ", "1 moved")
		r.expectPods("5")
	})
}

func TestAMovedTagNeverReachesAnAuditBeforeAnUpdate(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.exact("1.0.0"))
		r.fetch(0)
		lock := r.read(lockFile)
		o.publish("1.0.0", 5)
		r.emptyCache()
		// A commit and a manifest can still be had by their ids. A file and a chart's archive are gone.
		if kind := path.Base(t.Name()); kind == "git" || kind == "oci" {
			r.fetch(0)
			r.expectPods("2")
		} else {
			contains(t, r.fetch(1), "source/fetch-failed", "--update", "kustomization.yaml:2")
			r.expectPods(notFetched)
		}
		if r.read(lockFile) != lock {
			t.Errorf("the lock became\n%s", r.read(lockFile))
		}
		r.fetch(0, "--update")
		r.expectPods("5")
	})
}

func TestABotBumpsAVersionAndLeavesTheLock(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.exact("1.0.0"))
		r.fetch(0)
		r.commit()
		o.publish("1.1.0", 5)
		r.write(kustomization, o.exact("1.1.0"))
		offline(t, o.Server, func() {
			r.expectPods(notFetched)
			contains(t, r.fetch(1, "--locked"), "is not in the lock")
		})
		contains(t, r.fetch(0), "1 added, 1 dropped")
		r.expectPods("5")
		contains(t, r.audit(0, "--base=main"), "pods 2 -> 5")
	})
}

func TestTheBaseIsFetchedAndNeverEntersTheLock(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.exact("1.0.0"))
		r.commit()
		o.publish("1.1.0", 5)
		r.write(kustomization, o.exact("1.1.0"))
		r.fetch(0)
		lock := r.read(lockFile)
		offline(t, o.Server, func() {
			contains(t, r.audit(0, "--base=main"), "its effect is not counted, because at the base", "audit fetch --base")
		})
		contains(t, r.fetch(0, "--base=main", "--locked"), "1 fetched, 1 already in the cache")
		offline(t, o.Server, func() {
			r.fetch(0, "--base=main")
			contains(t, r.audit(0, "--base=main"), "pods 2 -> 5")
		})
		if r.read(lockFile) != lock {
			t.Errorf("the lock became\n%s", r.read(lockFile))
		}
	})
}

func TestADamagedEntryIsNotFetchedAndIsReplaced(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.exact("1.0.0"))
		r.fetch(0)
		entries := r.cached("")
		if len(entries) == 0 {
			t.Fatal("the cache is empty")
		}
		for _, entry := range entries {
			content, err := os.ReadFile(entry)
			r.check(err)
			copy(content[len(content)/2:], "damaged")
			r.check(os.WriteFile(entry, content, 0o600))
			offline(t, o.Server, func() { r.expectPods(notFetched) })
			contains(t, r.fetch(0), "1 fetched")
			r.expectPods("2")
		}
	})
}

func TestFetchesAtOnceAgree(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.newest)
		for _, p := range []*process{r.startFetch(), r.startFetch(), r.startFetch()} {
			p.wait(0)
		}
		offline(t, o.Server, func() {
			r.fetch(0, "--locked")
			r.expectPods("2")
		})
	})
}

func TestAVersionThatDoesNotExistIsReportedAtItsLine(t *testing.T) {
	forEachKind(t, func(t *testing.T, r *repository, o origin) {
		r.write(kustomization, o.exact("9.0.0"))
		output := r.fetch(1)
		contains(t, output, "error[source/fetch-failed]", "9.0.0", "--> kustomization.yaml:2")
		lacks(t, output, servers.BodyMarker, servers.TokenMarker)
	})
}
