package engine

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/policies"
	"github.com/manifest-audit/audit/rego"
)

func newEngine(tb testing.TB) *Engine {
	tb.Helper()
	e, err := New(Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

// TestRego runs the Rego unit tests. Select some with -run 'TestRego/policies/quota/exceeded'.
func TestRego(t *testing.T) {
	e := newEngine(t)
	for root, files := range map[string]fs.FS{"rego": rego.Files, "policies": policies.Files} {
		err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, "_test.rego") {
				t.Run(path.Join(root, name), func(t *testing.T) { runRegoTests(t, e, files, name) })
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func runRegoTests(t *testing.T, e *Engine, files fs.FS, name string) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	m, err := readModule(name, string(text))
	if err != nil {
		t.Fatal(err)
	}
	p, err := e.library.compile(closure([]*module{m}, append([]*module{m}, e.library.modules...)), nil)
	if err != nil {
		t.Fatal(err)
	}
	tree, _ := m.parse()
	for _, rule := range tree.Rules {
		if test := rule.Head.Ref().String(); strings.HasPrefix(test, "test_") {
			body, err := p.query(resultVar + " = data." + m.name + "." + test)
			var result *ast.Term
			if err == nil {
				result, err = p.evaluate(e.testEnv(t.Context()).Attach(t.Context()), body, nil)
			}
			if err != nil || !result.Equal(ast.BooleanTerm(true)) {
				t.Errorf("%s: %v", test, err)
			}
		}
	}
}

func TestEveryModulePassesTheTypeCheck(t *testing.T) {
	lib := newEngine(t).library
	if _, err := lib.compile(lib.modules, nil); err != nil {
		t.Fatal(err)
	}
}
