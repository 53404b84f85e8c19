//go:build unix

package packaging

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	git := []string{testenv.Tool(t, "git"), "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	return strings.TrimSpace(run(t, 0, dir, nil, slices.Concat(git, args)...))
}

// pullRequest returns a checkout like a CI runner's: the one commit that merges a branch into main, which has moved on.
// The branch takes web from 4 to 11 replicas.
func pullRequest(t *testing.T) string {
	t.Helper()
	origin, checkout := t.TempDir(), t.TempDir()
	git := func(dir string, args ...string) { runGit(t, dir, args...) }
	commit := func() {
		git(origin, "add", "--all")
		git(origin, "commit", "--quiet", "--message=step")
	}
	git(origin, "init", "--quiet", "--initial-branch=main")
	shop(t, filepath.Join(origin, "my shop"), 4)
	commit()
	git(origin, "tag", "v1")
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

// runAction runs the action's shell steps as a runner would, and returns the log, the summary and the outputs. The audit
// must exit with the code, and every other step with 0. A key of inputs that has a dot or a bracket is a whole expression.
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
	values := map[string]string{
		"github.action_path": root, "github.token": jobToken, "toJSON(matrix)": "null", "github.event.merge_group.base_sha": "",
		"github.event.pull_request.number": "", "github.event.pull_request.head.sha": "", "steps.audit.outputs.markdown": "",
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
	for name, input := range action.Inputs {
		values["inputs."+name] = expand(input.Default)
	}
	for name, value := range inputs {
		if !strings.ContainsAny(name, ".(") {
			name = "inputs." + name
		}
		values[name] = value
	}
	conditions := map[string]bool{
		"":                                     true,
		"inputs.binary == ''":                  values["inputs.binary"] == "",
		"always() && inputs.comment == 'true'": values["inputs.comment"] == "true",
	}
	env = append([]string{"GITHUB_BASE_REF=", "GITHUB_EVENT_NAME=", "GITHUB_ACTION_PATH=" + root, "RUNNER_TEMP=" + temp}, env...)
	for _, name := range []string{"GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"} {
		write(t, filepath.Join(temp, name), "")
		env = append(env, name+"="+filepath.Join(temp, name))
	}
	for _, step := range action.Runs.Steps {
		runs, known := conditions[step.If]
		switch {
		case strings.Contains(step.Run, "${{"):
			t.Fatal("an expression in a script lets its value run as code")
		case step.Run != "" && !known:
			t.Fatalf("cannot evaluate the condition %s", step.If)
		case step.Run == "" || !runs:
			continue
		}
		stepEnv := slices.Clone(env)
		for name, value := range step.Env {
			stepEnv = append(stepEnv, name+"="+expand(value))
		}
		where, want := expand(step.Dir), 0
		if !filepath.IsAbs(where) {
			where = filepath.Join(dir, where)
		}
		if step.ID == "audit" {
			want = code
		}
		log += run(t, want, where, stepEnv, testenv.Tool(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		outputs = read(t, temp, "GITHUB_OUTPUT")
		if _, path, found := strings.Cut(outputs, "markdown="); found {
			values["steps.audit.outputs.markdown"] = strings.TrimSpace(path)
		}
	}
	return log, read(t, temp, "GITHUB_STEP_SUMMARY"), outputs
}

// runGitLabJob runs the manual's job with more arguments, and returns its log. It leaves out the lines that install audit.
func runGitLabJob(t *testing.T, code int, dir string, env []string, args string) string {
	t.Helper()
	var pipeline struct {
		Audit struct {
			Before []string `json:"before_script"`
			Script []string
		}
	}
	decode(t, example(t, ".gitlab-ci.yml"), &pipeline)
	lines := slices.Concat(pipeline.Audit.Before[:1], pipeline.Audit.Script)
	env = append([]string{"AUDIT_CLONE=" + testenv.Root(t), "CI_MERGE_REQUEST_IID="}, env...)
	return run(t, code, dir, env, "sh", "-ec", strings.Join(lines, "\n")+" "+args)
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
	if left := runGit(t, dir, "status", "--porcelain"); left != "" {
		t.Errorf("the fetch in a repository with no remotes left %s", left)
	}
	log, summary, outputs := runAction(t, 2, dir, map[string]string{"binary": binary, "base": "origin/gone"})
	expect(t, log, "git fetch --unshallow origin gone:refs/remotes/origin/gone")
	if summary != "" || outputs != "exit-code=2\n" {
		t.Errorf("a run that failed left the summary %q and the outputs %q", summary, outputs)
	}
}

func TestActionFetchesAnyKindOfBase(t *testing.T) {
	binary := testenv.Binary(t)
	for _, base := range []string{"v1", "main", "origin/main~1", "main~1", "HEAD^", "refs/tags/v1"} {
		_, summary, _ := runAction(t, 1, pullRequest(t), map[string]string{"binary": binary, "base": base})
		expect(t, summary, "Changes since")
	}
	_, summary, _ := runAction(t, 1, pullRequest(t), map[string]string{"binary": binary, "base": strings.Repeat("0", 40)})
	expect(t, summary, "audit: 2 errors")
}

func TestActionFetchesTheBaseOfASubmodule(t *testing.T) {
	inner, origin, checkout := t.TempDir(), t.TempDir(), t.TempDir()
	runGit(t, inner, "init", "--quiet")
	for _, replicas := range []int{4, 11} {
		shop(t, inner, replicas)
		runGit(t, inner, "add", ".")
		runGit(t, inner, "commit", "--quiet", "--message=step")
	}
	runGit(t, origin, "init", "--quiet", "--initial-branch=main")
	runGit(t, origin, "submodule", "--quiet", "add", "file://"+inner, "shop")
	runGit(t, filepath.Join(origin, "shop"), "checkout", "--quiet", "HEAD^")
	runGit(t, origin, "commit", "--quiet", "--all", "--message=step")
	runGit(t, origin, "checkout", "--quiet", "-b", "bump")
	runGit(t, filepath.Join(origin, "shop"), "checkout", "--quiet", "-")
	runGit(t, origin, "commit", "--quiet", "--all", "--message=step")
	runGit(t, checkout, "clone", "--quiet", "--depth=1", "--recurse-submodules", "--shallow-submodules", "file://"+origin, ".")
	_, summary, _ := runAction(t, 1, checkout, map[string]string{"binary": testenv.Binary(t)}, "GITHUB_BASE_REF=main")
	expect(t, summary, "went from 4 to 11 replicas")
}

// withRemotes returns a checkout that names a file of each name on a new server, which has only web.yaml. That is over the
// checkout's quota. It also returns the environment of a runner.
func withRemotes(t *testing.T, names ...string) (dir string, env []string) {
	t.Helper()
	dir, files := t.TempDir(), servers.NewFiles(t, servers.HTTP)
	shop(t, dir, 11)
	files.Put("web.yaml", []byte(read(t, dir, "web.yaml")))
	resources := []string{"db.yaml", "mesh.yaml", "quota.yaml"}
	for _, name := range names {
		resources = append(resources, files.URL+"/"+name)
	}
	write(t, filepath.Join(dir, "kustomization.yaml"), "resources:\n- "+strings.Join(resources, "\n- ")+"\n")
	write(t, filepath.Join(dir, "web.yaml"), "")
	runGit(t, dir, "init", "--quiet")
	for name, value := range servers.Environment(t, t.TempDir()) {
		env = append(env, name+"="+value)
	}
	return dir, env
}

func TestActionFetchesUnlessToldNotTo(t *testing.T) {
	dir, env := withRemotes(t, "web.yaml")
	inputs := map[string]string{"binary": testenv.Binary(t), "allow-hosts": "127.0.0.1", "args": "--verbose\n--policy-timeout=5s", "fetch": "false"}
	log, _, _ := runAction(t, 0, dir, inputs, env...)
	expect(t, log, "source/not-fetched")
	delete(inputs, "fetch")
	inputs["locked"] = "true"
	log, summary, outputs := runAction(t, 1, dir, inputs, env...)
	expect(t, log, "::error file=kustomization.yaml,line=5,", "is not in the lock", "or set fetch: false")
	expect(t, summary, "not-fetched", "fetch-failed")
	if !strings.HasPrefix(summary, "## ❌ audit fetch") {
		t.Errorf("the summary of a step that failed starts otherwise:\n%s", summary)
	}
	expect(t, outputs, "exit-code=1\n")
	delete(inputs, "locked")
	log, _, _ = runAction(t, 1, dir, inputs, env...)
	expect(t, log, "1 fetched", "error[quota/exceeded]")
}

func TestDocumentedGitLabJobFetches(t *testing.T) {
	for want, names := range map[string][]string{"1 fetched": {"web.yaml"}, "source/fetch-failed": {"web.yaml", "gone.yaml"}} {
		dir, env := withRemotes(t, names...)
		env = slices.Concat(env, withBinary(t), []string{"AUDIT_ALLOW_HOSTS=127.0.0.1", "AUDIT_CACHE=" + filepath.Join(dir, ".audit-cache")})
		expect(t, runGitLabJob(t, 1, dir, env, ""), want)
		expect(t, read(t, dir, "audit-junit.xml"), "quota/exceeded")
	}
}

func TestActionRefusesPullRequestTarget(t *testing.T) {
	inputs := map[string]string{"binary": testenv.Binary(t)}
	log, _, outputs := runAction(t, 2, pullRequest(t), inputs, "GITHUB_BASE_REF=main", "GITHUB_EVENT_NAME=pull_request_target")
	expect(t, log, "::error::On pull_request_target")
	expect(t, outputs, "exit-code=2\n")
}

func TestWorkflowNeedsNothingDeprecatedOrMissing(t *testing.T) {
	expect(t, example(t, ".github/workflows/audit.yaml"), "actions: read", "checkout@v6", "upload-sarif@v4")
	expect(t, read(t, testenv.Root(t), "action.yml"), "setup-go@v6")
	expect(t, example(t, ".pre-commit-config.yaml"), "rev: main")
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
			Artifacts struct{ Reports map[string]string }
		}
	}
	decode(t, example(t, ".gitlab-ci.yml"), &pipeline)
	dir := pullRequest(t)
	run(t, 0, dir, nil, "git", "fetch", "--quiet", "--unshallow")
	// In a merged-results pipeline the diff's base is where the branch began, and main's broken file is newer.
	env := append(withBinary(t), "CI_MERGE_REQUEST_DIFF_BASE_SHA="+runGit(t, dir, "merge-base", "HEAD^1", "HEAD^2"))
	expect(t, runGitLabJob(t, 1, dir, env, ""), "2 new or worse errors")
	env = append(env, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+runGit(t, dir, "rev-parse", "HEAD^1"))
	expect(t, runGitLabJob(t, 1, dir, env, ""), "1 new or worse error")
	expect(t, read(t, dir, pipeline.Audit.Artifacts.Reports["codequality"]), "my shop/web.yaml")
	expect(t, read(t, dir, pipeline.Audit.Artifacts.Reports["junit"]), "<failure")
}

func TestGitLabIsShownAnOverrunThatGotWorse(t *testing.T) {
	dir, binary := t.TempDir(), testenv.Binary(t)
	fingerprint := func(code int, args ...string) string {
		var issues []struct{ Fingerprint string }
		decode(t, run(t, code, dir, nil, append([]string{binary, "--format=gitlab", "."}, args...)...), &issues)
		return issues[0].Fingerprint
	}
	shop(t, dir, 11)
	onMain := fingerprint(1, "--output=json=.baseline")
	if fingerprint(0, "--baseline=.baseline") != onMain {
		t.Error("an unchanged overrun would be annotated")
	}
	shop(t, dir, 12)
	if fingerprint(1, "--baseline=.baseline") == onMain {
		t.Error("a worse overrun would not be annotated")
	}
}
