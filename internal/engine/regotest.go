package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// TestOptions choose the Rego unit tests to run.
type TestOptions struct {
	// Policies has the paths of the tests, and of the rules that they test.
	Policies policy.Options
	// Run, if set, selects tests by "file:package.name".
	Run      *regexp.Regexp
	Coverage bool
}

// TestReport is the outcome of Test.
type TestReport struct {
	Tests []policy.Verdict `json:"tests"`
	// Coverage has an entry for each file that is no test, if it was asked for.
	Coverage []Coverage `json:"coverage,omitempty"`
}

// Coverage says which lines of a file the tests evaluated, directly or through audit.check.
type Coverage struct {
	File    string `json:"file"`
	Covered int    `json:"covered"`
	// Missed are the lines with a rule or an expression that no test reached.
	Missed []int `json:"missed"`
}

// Test runs Rego unit tests. If the paths are in rego/ or policies/ of audit's own source, that source stands in for
// the built-in policies. Finding no test is an error.
func Test(ctx context.Context, opts TestOptions) (*TestReport, error) {
	source := ownSource(opts.Policies.Paths)
	read := embeddedLibrary
	if source != "" {
		read = func() (*library, error) {
			return readLibrary(os.DirFS(filepath.Join(source, "rego")), os.DirFS(filepath.Join(source, "policies")))
		}
	}
	lib, err := read()
	if err != nil {
		return nil, err
	}
	e := withLibrary(lib, Options{})
	opts.Policies.AllNamespaces = len(opts.Policies.Namespaces) == 0
	if e.user, err = e.loadPolicies(opts.Policies, policy.Host{Tests: true, Own: source != ""}); err != nil {
		return nil, err
	}
	tests := slices.DeleteFunc(slices.Clone(e.user.Tests), func(t *policy.Test) bool {
		return opts.Run != nil && !opts.Run.MatchString(t.File+":"+t.Name)
	})
	var tracer topdown.QueryTracer
	seen := cover.New()
	if opts.Coverage {
		tracer, e.user.tracer = seen, seen
		if source != "" {
			e.tracer, e.interpretOnly = seen, true
		}
	}
	report := &TestReport{Tests: make([]policy.Verdict, len(tests))}
	parallel.For(e.workers, len(tests), func(i int) { report.Tests[i] = e.runTest(ctx, tests[i], source != "", tracer) })
	if !slices.ContainsFunc(report.Tests, func(v policy.Verdict) bool { return v.Status != policy.Skipped }) {
		return nil, errors.Join(ctx.Err(), noTests(opts, len(e.user.Tests)))
	}
	if opts.Coverage {
		modules, err := e.testedModules(source, opts.Policies.Paths)
		if err != nil {
			return nil, err
		}
		report.Coverage = coverageOf(seen, modules)
	}
	return report, ctx.Err()
}

func noTests(opts TestOptions, found int) error {
	where := strings.Join(opts.Policies.Paths, ", ")
	if found == 0 {
		return fmt.Errorf("no tests in %s; a test is a rule whose name starts with test_", where)
	}
	return fmt.Errorf("none of the %d tests in %s was run", found, where)
}

func (e *Engine) runTest(ctx context.Context, test *policy.Test, strict bool, tracer topdown.QueryTracer) policy.Verdict {
	env := e.testEnv(ctx)
	var last atomic.Pointer[finding.Report]
	check := env.Harness.Check
	env.Harness.Check = func(manifests, snapshot string) (*finding.Report, error) {
		report, err := check(manifests, snapshot)
		last.Store(report)
		return report, err
	}
	checkChange := env.Harness.CheckChange
	env.Harness.CheckChange = func(before, after, snapshot string) (*finding.Report, error) {
		report, err := checkChange(before, after, snapshot)
		last.Store(report)
		return report, err
	}
	verdict := e.user.whole.Run(env.Attach(ctx), test, strict, tracer)
	if report := last.Load(); report != nil && verdict.Status == policy.Failed {
		verdict.Reasons = append(verdict.Reasons, fmt.Sprintf("findings of its last audit: %d", len(report.Findings)))
		for _, f := range report.Findings {
			verdict.Reasons = append(verdict.Reasons, fmt.Sprintf("  %s[%s]: %s", f.Level, f.Rule, f.Message))
		}
	}
	return verdict
}

// ownSource returns the clone of audit in whose rego/ and policies/ all the paths lie, or "".
func ownSource(paths []string) string {
	module := strings.TrimSuffix(reflect.TypeFor[Engine]().PkgPath(), "/internal/engine")
	var roots []string
	for _, path := range paths {
		dir, _ := filepath.Abs(path) // Loading reports a path that cannot be read.
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if base := filepath.Base(dir); base != "rego" && base != "policies" {
				continue
			}
			if text, _ := os.ReadFile(filepath.Join(filepath.Dir(dir), "go.mod")); bytes.HasPrefix(text, []byte("module "+module)) {
				roots = append(roots, filepath.Dir(dir))
				break
			}
		}
	}
	if len(roots) != len(paths) || len(slices.Compact(roots)) != 1 {
		return ""
	}
	return roots[0]
}

// testedModules returns the files under the paths that are no tests, by name.
func (e *Engine) testedModules(source string, paths []string) (map[string]*ast.Module, error) {
	if source != "" {
		return parseAll(slices.DeleteFunc(slices.Clone(e.library.modules), func(m *module) bool {
			return !slices.ContainsFunc(paths, func(path string) bool {
				dir, _ := filepath.Abs(path)
				return dirs.Contains(dir, filepath.Join(source, m.file))
			})
		}))
	}
	modules := map[string]*ast.Module{}
	for _, f := range e.user.Files {
		if !strings.HasSuffix(f.Name, "_test.rego") {
			modules[f.Name] = f.Module
		}
	}
	return modules, nil
}

// coverageOf counts the lines on which a rule or an expression starts. A line is missed if any of those on it is.
func coverageOf(seen *cover.Cover, modules map[string]*ast.Module) []Coverage {
	var all []Coverage
	for name, file := range seen.Report(modules).Files {
		if modules[name] == nil {
			continue
		}
		missed := startLines(file.NotCovered)
		covered := slices.DeleteFunc(startLines(file.Covered), func(line int) bool { return slices.Contains(missed, line) })
		if len(covered)+len(missed) > 0 {
			all = append(all, Coverage{File: name, Covered: len(covered), Missed: missed})
		}
	}
	slices.SortFunc(all, func(a, b Coverage) int { return strings.Compare(a.File, b.File) })
	return all
}

func startLines(ranges []cover.Range) []int {
	lines := []int{}
	for _, r := range ranges {
		lines = append(lines, r.Start.Row)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
