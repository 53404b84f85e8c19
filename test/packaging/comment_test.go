//go:build unix

package packaging

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

// A push is one run of a forge's job. The zero value audits the directory "shop" of request 7, with the job's token.
type push struct {
	path, token, job string
	noRequest        bool
}

// A pipeline is a checkout, and the forge on which its job comments.
type pipeline struct {
	*forge
	isGitLab bool
	// dir is the checkout. tools has a program called audit, which notes its calls in the file "calls" there.
	dir, tools string
}

// onBothForges runs a test for the action and for the manual's GitLab job.
func onBothForges(t *testing.T, test func(t *testing.T, p pipeline)) {
	t.Helper()
	binary := testenv.Binary(t)
	for name, clients := range map[string][]string{"GitHub": {"gh"}, "GitLab": {"curl", "jq"}} {
		t.Run(name, func(t *testing.T) {
			for _, client := range clients {
				testenv.Tool(t, client)
			}
			test(t, newPipeline(t, binary, name == "GitLab"))
		})
	}
}

func newPipeline(t *testing.T, binary string, isGitLab bool) pipeline {
	t.Helper()
	p := pipeline{forge: newForge(t), isGitLab: isGitLab, dir: t.TempDir(), tools: t.TempDir()}
	shop(t, filepath.Join(p.dir, "shop"), 4)
	p.install(t, fmt.Sprintf(`exec '%s' "$@"`, binary))
	return p
}

// install makes audit a script that ends with the line.
func (p pipeline) install(t *testing.T, line string) {
	t.Helper()
	audit := filepath.Join(p.tools, "audit")
	write(t, audit, fmt.Sprintf("#!/bin/sh\n{ echo \"call: $*\"; env; } >> '%s/calls'\n%s\n", p.tools, line))
	if err := os.Chmod(audit, 0o700); err != nil {
		t.Fatal(err)
	}
}

// run runs the job, which must exit with the code, and returns its log and GitHub's summary.
func (p pipeline) run(t *testing.T, code int, each push) (log, summary string) {
	t.Helper()
	const commit = "0123456789abcdef0123456789abcdef01234567"
	request := "7"
	if each.noRequest {
		request = ""
	}
	path, token, job := cmp.Or(each.path, "shop"), cmp.Or(each.token, jobToken), cmp.Or(each.job, "audit")
	if p.isGitLab {
		env := append(p.environment(t), "PATH="+p.tools+":"+os.Getenv("PATH"), "AUDIT_NOTE_TOKEN="+token,
			"CI_MERGE_REQUEST_IID="+request, "CI_COMMIT_SHA="+commit, "CI_JOB_NAME="+job)
		return runGitLabJob(t, code, p.dir, env, path), ""
	}
	inputs := map[string]string{
		"binary": filepath.Join(p.tools, "audit"), "comment": "true", "paths": path, "toJSON(matrix)": fmt.Sprintf(`{"name": %q}`, job),
		"github.event.pull_request.number": request, "github.event.pull_request.head.sha": commit,
	}
	if each.token != "" {
		inputs["token"] = each.token
	}
	log, summary, _ = runAction(t, code, p.dir, inputs, p.environment(t)...)
	return log, summary
}

func TestOneCommentFollowsThePushes(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		log, _ := p.run(t, 0, push{})
		expect(t, log, "audit: posted the")
		expect(t, p.bodies(t, 1)[0], "-->\n## ✅ audit", "at 01234567 ([log]("+p.URL)

		shop(t, filepath.Join(p.dir, "shop"), 11)
		log, _ = p.run(t, 1, push{})
		expect(t, log, "audit: updated the")
		expect(t, p.bodies(t, 1)[0], "-->\n## ❌ audit: 1 error", "quota/exceeded", "-  replicas: 11\n", "+  replicas: 10\n")

		// The fetch passes and writes a report with no errors, and then the audit cannot load its policy.
		shop(t, filepath.Join(p.dir, "shop"), 4)
		write(t, filepath.Join(p.dir, "policy", "broken.rego"), "package")
		write(t, filepath.Join(p.dir, ".audit.yaml"), "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\nspec: {policies: [policy]}\n")
		log, _ = p.run(t, 2, push{})
		expect(t, log, "broken.rego")
		expect(t, p.bodies(t, 1)[0], "-->\n## ❌ audit: could not run")

		calls := read(t, p.tools, "calls")
		expect(t, calls, "call: fetch ")
		if strings.Contains(calls+log, jobToken) {
			t.Error("the token is in the log, or audit was given it")
		}
	})
}

func TestOnlyOurOwnCommentIsEdited(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		p.run(t, 0, push{})
		first := p.bodies(t, 1)[0]

		p.forge = newForge(t)
		p.add(personalToken, first)
		p.add(jobToken, "Another job quotes it:\n"+first)
		for range 118 {
			p.add(personalToken, "Looks good.")
		}
		others := p.bodies(t, 120)
		p.run(t, 0, push{})
		shop(t, filepath.Join(p.dir, "shop"), 11)
		p.run(t, 1, push{})
		bodies := p.bodies(t, 121)
		expect(t, bodies[120], "quota/exceeded")
		if !slices.Equal(bodies[:120], others) {
			t.Errorf("a comment of another was edited: %q", bodies[:2])
		}

		// With that person's token, the copy is ours.
		p.run(t, 1, push{token: personalToken})
		expect(t, p.bodies(t, 121)[0], "quota/exceeded")
	})
}

func TestEachJobHasItsOwnComment(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		shop(t, filepath.Join(p.dir, "full"), 11)
		p.run(t, 1, push{path: "full"})
		p.run(t, 0, push{})
		p.run(t, 0, push{job: "@staging`"})
		bodies := p.bodies(t, 3)
		expect(t, bodies[0], "❌", "full` at")
		expect(t, bodies[1], "✅", "shop` at")
		expect(t, bodies[2], "staging shop` at")
	})
}

func TestACommentThatCannotBeWrittenChangesNoVerdict(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		log, summary := p.run(t, 0, push{token: readOnlyToken})
		expect(t, log, "was not written", "403")
		if !p.isGitLab {
			expect(t, log, "::warning ", "pull-requests: write")
			expect(t, summary, "✅")
		}

		// Without the list of comments, a new one could be the second.
		shop(t, filepath.Join(p.dir, "shop"), 11)
		p.Misbehave("/7/", 1, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadGateway)
			fmt.Fprint(w, `{"message": "Server Error"}`)
		}))
		log, _ = p.run(t, 1, push{})
		expect(t, log, "was not written", "502")

		asked := len(p.Requests())
		log, _ = p.run(t, 1, push{noRequest: true})
		expect(t, log, "is posted, since this")
		if len(p.Requests()) != asked {
			t.Error("the API was called for an event that is no pull request")
		}
		p.bodies(t, 0)
	})
}

func TestALongCommentIsCutBetweenBlocks(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		// The report is just under the limit, and a failed fetch adds to it.
		patch := "````diff\n" + strings.Repeat("+ replicas: 2 # </details>\n", 36) + "```\n````\n\n"
		write(t, filepath.Join(p.tools, "report.md"), "## audit\n\n/merge\n\n<details><summary>Diff</summary>\n\n"+strings.Repeat(patch, 66)+"</details>\n")
		p.install(t, `for arg; do case $arg in markdown=*) cp "$(dirname "$0")/report.md" "${arg#*=}" ;; esac; done
			for arg; do case $arg in text=*) : > "${arg#*=}" ;; esac; done; exit 1`)
		p.run(t, 1, push{})
		body := p.bodies(t, 1)[0]
		expect(t, body, "-->\n## ❌ audit fetch", "\n\\/merge\n", "````\n\n\n</details>\n\n_The rest is too long", "at 01234567")
		if whole, begun := strings.Count(body, patch), strings.Count(body, "````diff"); whole != begun || whole < 60 {
			t.Errorf("of the %d patches in the comment, %d are whole", begun, whole)
		}
	})
}

func TestAReportThatFillsItsLimitIsPostedWhole(t *testing.T) {
	onBothForges(t, func(t *testing.T, p pipeline) {
		full := strings.Repeat(strings.Repeat("x", 99)+"\n", 650)
		write(t, filepath.Join(p.tools, "report.md"), full)
		p.install(t, `for arg; do case $arg in markdown=*) cp "$(dirname "$0")/report.md" "${arg#*=}" ;; text=*) : > "${arg#*=}" ;; esac; done`)
		p.run(t, 0, push{})
		if body := p.bodies(t, 1)[0]; !strings.Contains(body, full) || len(body) > 65_536 {
			t.Errorf("the comment has %d bytes, and ends in %q", len(body), body[len(body)-300:])
		}
	})
}

func TestACommentKeyOutlivesAChangeOfArguments(t *testing.T) {
	testenv.Tool(t, "gh")
	binary := testenv.Binary(t)
	p := newPipeline(t, binary, false)
	inputs := map[string]string{"binary": binary, "comment": "true", "comment-key": "prod", "github.event.pull_request.number": "7"}
	runAction(t, 0, p.dir, inputs, p.environment(t)...)
	inputs["args"] = "--no-such-flag"
	runAction(t, 2, p.dir, inputs, p.environment(t)...)
	expect(t, p.bodies(t, 1)[0], "could not run", "`prod` at")
}
