// Package policy loads the user's own Rego, native rules and conftest policies alike, and evaluates it within limits.
// It knows nothing of targets: the engine decides which rule sees which input.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// DefaultTimeout bounds one evaluation of one rule.
const DefaultTimeout = 3 * time.Second

// Options say what to load and how to run it.
type Options struct {
	// Paths are files and directories of Rego, and Data those of JSON and YAML.
	Paths, Data []string
	// Namespaces are globs of the packages whose conftest rules run. The default is main.
	Namespaces    []string
	AllNamespaces bool
	// Combine gives conftest rules all of a target's objects as one input.
	Combine bool
	// Timeout is DefaultTimeout if zero.
	Timeout time.Duration
	// Root is the directory that report paths are relative to, and Name, if set, turns a path into one.
	Root string
	Name func(path string) string
	// StdinName is the report path that conftest would call "-".
	StdinName string
	// OnRead, if set, is told the real path of each file that is read, from any goroutine.
	OnRead func(path string)
	// Off, if set, says which rules not to evaluate.
	Off func(id string) bool
	// Print gets the output of Rego's print, from any goroutine, and Warn what is amiss but no reason to stop.
	Print, Warn func(line string)
}

// Host is what the engine brings to the user's Rego.
type Host struct {
	Capabilities *ast.Capabilities
	Builtins     map[string]*topdown.Builtin
	// Reserved are the packages that a user's file may not define or add to.
	Reserved []string
	// KindSets are the names that stand for several types.
	KindSets []string
	// Tests asks for the tests to be found.
	Tests bool
	// Own says that the paths are audit's own source. Only their tests are loaded, and those may be in any package.
	Own bool
}

// Set is the user's policies, parsed. It is safe for concurrent use.
type Set struct {
	Options
	Files []*File
	// Rules are the entry points, in a fixed order.
	Rules []*Rule
	Tests []*Test

	host  Host
	data  map[string]any
	stops stops
}

// Load reads and parses the policies and their data. Each line of an error starts with the file and line at fault.
func Load(opts Options, host Host) (*Set, error) {
	s := &Set{Options: opts, host: host}
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	if s.Name == nil {
		s.Name = func(path string) string { return path }
	}
	for _, step := range []func() error{s.readFiles, s.readData, s.checkPackages, s.findRules, s.findTests} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Mentions returns the references into data.audit, as dotted names without "data.".
func (s *Set) Mentions() []string {
	var mentions []string
	for _, f := range s.Files {
		if s.host.Own {
			mentions = append(mentions, dotted(f.Module.Package.Path))
		}
		ast.WalkRefs(&ast.Module{Package: &ast.Package{}, Imports: f.Module.Imports, Rules: f.Module.Rules}, func(ref ast.Ref) bool {
			if name := dotted(ref); within(name, "audit") {
				mentions = append(mentions, name)
			}
			return false
		})
	}
	return mentions
}

// dotted returns the leading names of a reference into data, or "" for any other.
func dotted(ref ast.Ref) string {
	if !ref.HasPrefix(ast.DefaultRootRef) {
		return ""
	}
	var names []string
	for _, step := range ref[1:] {
		name, ok := step.Value.(ast.String)
		if !ok {
			break
		}
		names = append(names, string(name))
	}
	return strings.Join(names, ".")
}

// within reports whether a dotted name is outer, or lies below it.
func within(name, outer string) bool {
	rest, ok := strings.CutPrefix(name, outer)
	return ok && (rest == "" || rest[0] == '.')
}

func errorAt(at *ast.Location, format string, args ...any) error {
	if at == nil || at.File == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %s", at.File, at.Row, fmt.Sprintf(format, args...))
}

// explain gives each of OPA's errors a line that starts with its place, and says why a removed builtin is unknown.
func explain(err error) error {
	list, ok := errors.AsType[ast.Errors](err)
	if !ok {
		return err
	}
	var errs []error
	for _, e := range list {
		message := e.Code + ": " + e.Message
		name, _ := strings.CutPrefix(e.Message, "undefined function ")
		if _, isOPAs := ast.BuiltinMap[name]; isOPAs {
			message = name + " is not available: a policy cannot reach the network or the environment"
		}
		if e.Details != nil {
			message += "\n  " + strings.Join(e.Details.Lines(), "\n  ")
		}
		errs = append(errs, errorAt(e.Location, "%s", message))
	}
	return errors.Join(errs...)
}
