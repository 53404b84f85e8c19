package fetch

import (
	"testing"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestTheBasesOwnLockComesFirst(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.fetch(0)
	r.commit()
	serve(files, "web", 5)
	r.fetch(0, "--update")
	offline(t, files.Server, func() {
		r.fetch(0, "--base=main")
		contains(t, r.audit(0, "--base=main"), "pods 2 -> 5")
	})
}

func TestWithoutALockOfItsOwnTheBaseHasTodaysPin(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.commit()
	r.fetch(0, "--base=main")
	serve(files, "web", 5)
	r.fetch(0, "--update")
	contains(t, r.audit(0, "--base=main"), "No total, sidecar or constraint changed")
	if n := files.Count(""); n != 2 {
		t.Errorf("%d requests", n)
	}
}

func TestWhatOnlyTheBaseNeedsMovesOnlyWithAnUpdate(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "old", 2))
	r.commit()
	r.resources(".", serve(files, "web", 5))
	r.fetch(0, "--base=main")
	serve(files, "old", 3)
	r.fetch(0, "--base=main")
	contains(t, r.audit(0, "--base=main"), "pods 2 -> 5")
	r.fetch(0, "--base=main", "--update")
	contains(t, r.audit(0, "--base=main"), "pods 3 -> 5")
	lacks(t, r.read(lockFile), "old.yaml")
}

func TestAFailureOfTheBaseAloneSaysSo(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", files.URL+"/gone.yaml")
	r.commit()
	output := r.fetch(1, "--base=main")
	contains(t, output, "1 error")
	lacks(t, output, "for the base")
	r.resources(".", serve(files, "web", 2))
	contains(t, r.fetch(0, "--base=main"), "warning: for the base, at its kustomization.yaml:", files.URL+"/gone.yaml could not be fetched")
	r.expectPods("2")
}

func TestAJobWithoutItsFetchFailsAgainstABaseThatLacksTheSame(t *testing.T) {
	t.Parallel()
	r, files := newRepository(t), servers.NewFiles(t, servers.HTTP)
	r.resources(".", serve(files, "web", 2))
	r.configure(".audit.yaml", "rules: {source/not-fetched: error}")
	r.commit()
	contains(t, r.audit(1, "--base=main"), "error[source/not-fetched]")
	r.configure(".audit.yaml", "rules: {source/not-fetched: error}", "waivers: [{rule: source/not-fetched, reason: Out of reach}]")
	r.audit(0, "--base=main")
}
