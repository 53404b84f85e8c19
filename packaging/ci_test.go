//go:build unix

package packaging

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/testenv"
)

// pullRequest returns a checkout like a CI runner's: the one commit that merges a branch into main, which has moved on.
// The branch takes web from 4 to 11 replicas.
func pullRequest(t *testing.T) string {
	t.Helper()
	origin, checkout := t.TempDir(), t.TempDir()
	git := func(dir string, args ...string) {
		run(t, 0, dir, nil, slices.Concat([]string{testenv.Tool(t, "git"), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args)...)
	}
	commit := func() {
		git(origin, "add", "--all")
		git(origin, "commit", "--quiet", "--message=step")
	}
	git(origin, "init", "--quiet", "--initial-branch=main")
	shop(t, filepath.Join(origin, "my shop"), 4)
	commit()
	git(origin, "checkout", "--quiet", "-b", "feature")
	shop(t, filepath.Join(origin, "my shop"), 11)
	commit()
	git(origin, "checkout", "--quiet", "main")
	write(t, filepath.Join(origin, "my shop", "old.yaml"), "apiVersion: v1\nkind: [")
	commit()
	git(origin, "checkout", "--quiet", "--detach")
	git(origin, "merge", "--quiet", "--no-edit", "feature")
	git(origin, "update-ref", "refs/pull/1/merge", "HEAD")
	git(origin, "checkout", "--quiet", "main")
	git(checkout, "init", "--quiet")
	git(checkout, "remote", "add", "origin", "file://"+origin)
	git(checkout, "fetch", "--quiet", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge")
	git(checkout, "checkout", "--quiet", "pull/1/merge")
	return checkout
}

// runAction runs the action's shell steps as a runner would, and returns the log, the summary and the outputs.
func runAction(t *testing.T, code int, dir string, inputs map[string]string, env ...string) (log, summary, outputs string) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, If, Run string
				Dir         string `json:"working-directory"`
				Env         map[string]string
			}
		}
	}
	root, temp := testenv.Root(t), t.TempDir()
	decode(t, read(t, root, "action.yml"), &action)
	values := map[string]string{"github.action_path": root, "github.event.merge_group.base_sha": ""}
	for name, input := range action.Inputs {
		values["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		values["inputs."+name] = value
	}
	expand := func(text string) string {
		return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
			value, known := values[strings.Trim(expression, "${ }")]
			if !known {
				t.Fatalf("%s is none of %v", expression, slices.Sorted(maps.Keys(values)))
			}
			return value
		})
	}
	env = append([]string{"GITHUB_BASE_REF=", "RUNNER_TEMP=" + temp}, env...)
	for _, name := range []string{"GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"} {
		write(t, filepath.Join(temp, name), "")
		env = append(env, name+"="+filepath.Join(temp, name))
	}
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Fatal("an expression in a script lets its value run as code")
		}
		if step.Run == "" || step.If == "inputs.binary == ''" && inputs["binary"] != "" {
			continue
		}
		for name, value := range step.Env {
			env = append(env, name+"="+expand(value))
		}
		where, want := expand(step.Dir), 0
		if step.ID == "audit" {
			where, want = filepath.Join(dir, where), code
		}
		log += run(t, want, where, env, testenv.Tool(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	}
	return log, read(t, temp, "GITHUB_STEP_SUMMARY"), read(t, temp, "GITHUB_OUTPUT")
}

func TestActionOnAPullRequest(t *testing.T) {
	dir := pullRequest(t)
	log, summary, outputs := runAction(t, 1, dir, map[string]string{"paths": "my shop\n\n", "sarif": "audit.sarif"}, "GITHUB_BASE_REF=main")
	expect(t, log, "::error file=my shop/web.yaml,line=5,", "error[quota/exceeded]")
	expect(t, summary, "went from 4 to 11 replicas")
	expect(t, outputs, "exit-code=1\n", "markdown=/")
	expect(t, read(t, dir, "audit.sarif"), "my%20shop/web.yaml")
	if strings.Contains(log, "::error file=my shop/old.yaml") {
		t.Errorf("what main has already is annotated:\n%s", log)
	}
}

func TestActionOnAPush(t *testing.T) {
	dir, binary := pullRequest(t), testenv.Binary(t)
	log, _, outputs := runAction(t, 0, dir, map[string]string{"binary": binary, "fail-on": "never", "args": "--verbose"})
	expect(t, log, "file=my shop/old.yaml", "file=my shop/quota.yaml")
	expect(t, outputs, "exit-code=0\n")
	log, summary, outputs := runAction(t, 2, dir, map[string]string{"binary": binary, "base": "origin/gone"})
	expect(t, log, "git fetch --unshallow origin gone:refs/remotes/origin/gone")
	if summary != "" || outputs != "exit-code=2\n" {
		t.Errorf("a run that failed left the summary %q and the outputs %q", summary, outputs)
	}
}

// example returns the block of docs/ci.md whose first line names the file.
func example(t *testing.T, file string) string {
	t.Helper()
	_, rest, found := strings.Cut(read(t, testenv.Root(t), "docs", "ci.md"), "```yaml\n# "+file+"\n")
	if !found {
		t.Fatalf("docs/ci.md has no %s", file)
	}
	text, _, _ := strings.Cut(rest, "```")
	return text
}

func TestDocumentedWorkflowPassesActionlint(t *testing.T) {
	const file, uses = ".github/workflows/audit.yaml", "YOUR-ORG/audit@main"
	dir, workflow := t.TempDir(), example(t, file)
	expect(t, workflow, uses)
	// Of an action in the same repository, actionlint checks the metadata, and the inputs and outputs that are used.
	write(t, filepath.Join(dir, file), strings.ReplaceAll(workflow, uses, "./action"))
	write(t, filepath.Join(dir, "action", "action.yml"), read(t, testenv.Root(t), "action.yml"))
	run(t, 0, dir, nil, testenv.Tool(t, "git"), "init", "--quiet")
	run(t, 0, dir, nil, testenv.Tool(t, "actionlint"))
}

func TestDocumentedGitLabJobRuns(t *testing.T) {
	var pipeline struct {
		Audit struct {
			Script    []string
			Artifacts struct{ Reports map[string]string }
		}
	}
	decode(t, example(t, ".gitlab-ci.yml"), &pipeline)
	dir := pullRequest(t)
	run(t, 0, dir, nil, "git", "fetch", "--quiet", "--unshallow")
	env := append(withBinary(t), "CI_MERGE_REQUEST_DIFF_BASE_SHA="+strings.TrimSpace(run(t, 0, dir, nil, "git", "rev-parse", "HEAD^")))
	run(t, 1, dir, env, "sh", "-ec", strings.Join(pipeline.Audit.Script, "\n"))
	expect(t, read(t, dir, pipeline.Audit.Artifacts.Reports["codequality"]), "my shop/web.yaml")
	expect(t, read(t, dir, pipeline.Audit.Artifacts.Reports["junit"]), "<failure")
}
