package fetch

import (
	"fmt"
	"os"
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestABadArchiveIsNeitherCachedNorPinned(t *testing.T) {
	t.Parallel()
	good := webChart(t, "1.0.0", 2)
	outside, bomb := servers.Archive(t, servers.Entry{Name: "../x", Text: "x"}), servers.Bomb(t, 1<<30)
	for name, c := range map[string]struct {
		archive, listed []byte
		want            string
	}{
		"a wrong digest":    {webChart(t, "1.0.0", 3), good, "does not match its digest"},
		"an entry with ..":  {outside, outside, "../x"},
		"an archive's bomb": {bomb, bomb, "100 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			r, charts := newRepository(t), servers.NewFiles(t, servers.HTTP)
			charts.List("web", "1.0.0", charts.Put("web.tgz", c.archive), servers.Digest(c.listed))
			r.write(kustomization, helmCharts(charts.URL, "1.0.0"))
			contains(t, r.fetch(1), "source/fetch-failed", c.want)
			if left := r.cached(""); left != nil || r.read(lockFile) != "" {
				t.Errorf("it left %v and the lock %q", left, r.read(lockFile))
			}
		})
	}
}

func TestALinkOutOfARepositoryIsNotFollowed(t *testing.T) {
	t.Parallel()
	r, git := newRepository(t), servers.NewGit(t, servers.HTTP)
	r.write(".private/web.yaml", deployment("private", 2))
	shop := git.Repository("team/shop")
	shop.CommitEntries("refs/heads/main", []servers.Entry{
		{Name: kustomization, Text: "resources: [web.yaml]"}, {Name: "web.yaml", Link: r.dir + "/.private/web.yaml"},
	})
	r.resources(".", shop.URL+"?ref=main")
	r.fetch(0)
	output := r.audit(1, "render")
	contains(t, output, "input/build-failed")
	lacks(t, output, "name: private")
}

func TestALoginGoesOnlyToItsOwnHost(t *testing.T) {
	t.Parallel()
	r, charts, mirror := newRepository(t), servers.NewFiles(t, servers.HTTPS), servers.NewFiles(t, servers.HTTPS)
	charts.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	mirror.Publish("web", "1.0.0", webChart(t, "1.0.0", 2))
	charts.RequireLogin("me", "hunter2")
	charts.Misbehave(".tgz", servers.Always, servers.Redirect(mirror.URL))
	r.write(kustomization, helmCharts(charts.URL, "1.0.0"))
	contains(t, r.fetch(1), "401", "helm repo add")

	login := fmt.Appendf(nil, "repositories: [{name: shop, url: %q, username: me, password: hunter2}]", charts.URL)
	r.check(os.WriteFile(r.env["HELM_REPOSITORY_CONFIG"], login, 0o600))
	offline(t, mirror.Server, func() {
		contains(t, r.audit(1, "fetch", "--allow-host", charts.Host), "no --allow-host matches "+mirror.Host)
	})
	lacks(t, r.fetch(0)+r.read(lockFile), "hunter2")
	r.expectPods("2")
	if mirror.Count(".tgz") != 1 || mirror.SawCredentials() {
		t.Errorf("the mirror saw %v", mirror.Requests())
	}
}

func TestARegistryTakesDockersLogin(t *testing.T) {
	t.Parallel()
	r, registry := newRepository(t), servers.NewRegistry(t, servers.HTTPS)
	registry.PushChart("charts/web", "1.0.0", webChart(t, "1.0.0", 2))
	registry.RequireLogin("me", "hunter2")
	r.write(kustomization, helmCharts(registry.Reference("charts"), "1.0.0"))
	contains(t, r.fetch(1), "401", "login "+registry.Host)
	login := fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "hunter2"}}}`, registry.Host)
	r.check(os.WriteFile(r.env["DOCKER_CONFIG"]+"/config.json", login, 0o600))
	r.fetch(0)
	r.expectPods("2")
}
