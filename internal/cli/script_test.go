package cli

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the files that cmp compares with in testdata/script") //nolint:gochecknoglobals // A test flag.

func TestMain(m *testing.M) {
	run.ServeWorker()
	testscript.Main(m, map[string]func(){"audit": Main})
}

// TestScript runs the stories in testdata/script. Beyond testscript's own commands, a story has:
//
//	exits CODE PROGRAM [ARG...]   run a program, and expect exactly that exit code
//	needs PROGRAM...              skip the story where a program is missing (in CI: fail)
//	shared                        set $SHARED to ../shared, or skip in the same way
//	json FILE PATH WANT           expect a value in a JSON file or stdout; see checkJSON
//	edit FILE OLD NEW             replace the first OLD in a file; \n stands for a line break
//	shop DIR                      copy testdata/shop: a quota of 8 cpu, 4400m in use, one sidecar
//	fixture DIR                   copy that directory of fixtures, under its last name
//	config LINE...                write .audit.yaml with these lines under spec, the first on line 4
//	commit                        commit the working directory to git, starting a repository on main if need be
//	$REPO                         the root of this repository
func TestScript(t *testing.T) {
	root := testenv.Root(t)
	testscript.Run(t, testscript.Params{
		Files:               scripts(t),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			// A walk of the working directory would list testscript's own temporary directory as skipped.
			if err := os.Remove(filepath.Join(env.WorkDir, ".tmp")); err != nil {
				return err
			}
			env.Setenv("TMPDIR", env.T().(testing.TB).TempDir())
			env.Vars = append(env.Vars, "REPO="+root, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  exits,
			"edit":   edit,
			"commit": commit,
			"shop": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join("testdata", "shop"))))
			},
			"fixture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.CopyFS(ts.MkAbs(filepath.Base(args[0])), os.DirFS(filepath.Join(root, "fixtures", args[0]))))
			},
			"json": checkJSON,
			"config": func(ts *testscript.TestScript, _ bool, args []string) {
				text := "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\nspec:\n  " + strings.Join(args, "\n  ") + "\n"
				ts.Check(os.WriteFile(ts.MkAbs(".audit.yaml"), []byte(text), 0o600))
			},
			"needs": func(ts *testscript.TestScript, _ bool, programs []string) {
				for _, program := range programs {
					testenv.Tool(testOf(ts), program)
				}
			},
			"shared": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("SHARED", testenv.Shared(testOf(ts))) },
		},
	})
}

// scripts returns all there are or, under -short, one or two for each part of a run that works in parallel.
func scripts(t *testing.T) []string {
	t.Helper()
	patterns := []string{"*"}
	if testing.Short() {
		patterns = []string{
			"argocd_*", "base_chart", "base_kustomize", "cli_stdin", "config_targets", "constraints", "flux_changes", "flux_entries",
			"flux_sets", "flux_sources", "graph", "helm_late_crds", "kustomize_overlays", "policy_native", "update_targets",
		}
	}
	var files []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join("testdata", "script", pattern+".txtar"))
		if err != nil || len(matches) == 0 {
			t.Fatalf("no script is called %s: %v", pattern, err)
		}
		files = append(files, matches...)
	}
	return files
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	err, code := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func edit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: edit FILE OLD NEW")
	}
	breaks := strings.NewReplacer(`\n`, "\n")
	before, after, found := strings.Cut(ts.ReadFile(args[0]), breaks.Replace(args[1]))
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+breaks.Replace(args[2])+after), 0o600))
}

func commit(ts *testscript.TestScript, _ bool, _ []string) {
	testenv.Tool(testOf(ts), "git")
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch=main"))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message=step"))
}
