package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/version"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/engine/direct"
	"github.com/manifest-audit/audit/internal/engine/precompiled"
)

// plan is a set of built-in modules with the two ways to evaluate them.
type plan struct {
	modules []*module
	// fast is nil if the fast path is off.
	fast *direct.Program
	// program compiles the modules for OPA's evaluator, the first time that is needed.
	program func() (*program, error)
}

// plan prepares the modules, once per engine and set.
func (e *Engine) plan(modules []*module) (*plan, error) {
	files := make([]string, len(modules))
	for i, m := range modules {
		files[i] = m.file
	}
	return e.plans.Get(strings.Join(files, "\n"), func() (*plan, error) { return e.newPlan(modules, files) })
}

func (e *Engine) newPlan(modules []*module, files []string) (*plan, error) {
	p := &plan{modules: modules, program: sync.OnceValues(func() (*program, error) {
		// A test type-checks the embedded modules, and that stage is a third of the time to compile them.
		compiled, err := e.library.compile(modules, nil, ast.StageCheckTypes, ast.StageBuildRequiredCapabilities)
		if err == nil {
			compiled.tracer = e.tracer
		}
		return compiled, err
	})}
	if e.interpretOnly {
		return p, nil
	}
	rules, err := e.library.precompiled.Rules(files)
	if e.library.precompiled == nil || err != nil {
		compiled, err := p.program()
		if err != nil {
			return nil, err
		}
		rules = compiled.compiler.RuleTree
	}
	data, err := e.library.catalogsFor(mentionsOf(modules))
	p.fast = direct.New(rules, term.FromValue(data), ourBuiltins())
	return p, err
}

// Precompile returns the built-in policies in the form that package precompiled embeds.
func Precompile() ([]byte, error) {
	lib, err := embeddedLibrary()
	if err != nil {
		return nil, err
	}
	outlines := map[string]string{}
	for _, m := range lib.modules {
		// The outline that is embedded now may have been read by other code.
		if err := m.readOutline(); err != nil {
			return nil, err
		}
		text, _ := json.Marshal(m.outline) // It holds only strings.
		outlines[m.file] = string(text)
	}
	p, err := lib.compile(lib.modules, nil)
	if err != nil {
		return nil, err
	}
	return precompiled.Pack(p.compiler.Modules, outlines, lib.fingerprint())
}

// fingerprint changes with the text of any module, and with OPA.
func (lib *library) fingerprint() string {
	hash := sha256.New()
	for _, m := range lib.modules {
		_, _ = io.WriteString(hash, m.file+"\x00"+strings.ReplaceAll(m.text, "\r\n", "\n")+"\x00") // A hash takes any write.
	}
	return version.Version + " " + hex.EncodeToString(hash.Sum(nil))
}
