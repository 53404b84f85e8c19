//go:build unix

package packaging

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

func TestHooksDifferOnlyInHowTheyGetTheProgram(t *testing.T) {
	var hooks []map[string]any
	decode(t, read(t, testenv.Root(t), ".pre-commit-hooks.yaml"), &hooks)
	for _, hook := range hooks {
		for _, key := range []string{"id", "name", "description", "language"} {
			delete(hook, key)
		}
	}
	if len(hooks) != 2 || !maps.Equal(hooks[0], hooks[1]) {
		t.Errorf("got %v", hooks)
	}
}

func TestPreCommitJudgesWhatIsCommitted(t *testing.T) {
	preCommit, hooks, dir := testenv.Tool(t, "pre-commit"), t.TempDir(), t.TempDir()
	write(t, filepath.Join(hooks, ".pre-commit-hooks.yaml"), read(t, testenv.Root(t), ".pre-commit-hooks.yaml"))
	runGit(t, hooks, "init", "--quiet")
	runGit(t, hooks, "add", ".")
	runGit(t, hooks, "commit", "--quiet", "--message=hooks")
	env := append(withBinary(t), "PRE_COMMIT_HOME="+t.TempDir())
	commit := func(code int, args ...string) string {
		git := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=step"}
		return run(t, code, dir, env, append(git, args...)...)
	}
	runGit(t, dir, "init", "--quiet")
	write(t, filepath.Join(dir, ".pre-commit-config.yaml"), fmt.Sprintf(
		"repos: [{repo: %q, rev: %q, hooks: [{id: audit-system, args: [--base, HEAD]}]}]\n", hooks, runGit(t, hooks, "rev-parse", "HEAD")))
	run(t, 0, dir, env, preCommit, "install")

	// The first commit has no HEAD to compare with.
	shop(t, filepath.Join(dir, "shop"), 4)
	kustomization := filepath.Join(dir, "shop", "kustomization.yaml")
	write(t, kustomization, "resources: [quota.yaml, web.yaml, db.yaml]\n")
	runGit(t, dir, "add", ".")
	expect(t, commit(0), "Passed")

	// A file that was never added.
	write(t, filepath.Join(dir, "shop", "map.yaml"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n")
	write(t, kustomization, "resources: [quota.yaml, web.yaml, db.yaml, map.yaml]\n")
	expect(t, commit(1, "--all"), "input/build-failed", "git add")
	runGit(t, dir, "add", ".")
	// A commit of only some paths has an index of its own.
	expect(t, commit(1, "--", kustomization), "input/build-failed")
	commit(0)

	// A commit that only deletes.
	runGit(t, dir, "rm", "--quiet", "shop/db.yaml")
	expect(t, commit(1), "input/build-failed")
}
