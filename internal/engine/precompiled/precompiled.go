// Package precompiled keeps the built-in policies as OPA's compiler leaves them, so that a run need not parse and
// compile them: that is most of the time of a small one.
//
// `make generate` writes data/modules.bin. It is committed, so that every way to build embeds it, and a test checks that
// it is fresh. It is only a cache: a binary whose policies have changed since compiles them when it runs.
package precompiled

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

//go:embed data/modules.bin
var data string

// Modules is by file.
type Modules map[string]Module

// Module is one file's encoded rules, with what the engine keeps about it.
type Module struct{ Rules, Outline string }

// Embedded returns the modules that were built in, or nil unless they were made from sources with that fingerprint.
func Embedded(fingerprint string) Modules { return Unpack(data, fingerprint) }

// Pack encodes compiled modules. It keeps only what evaluating them by the fast path takes.
func Pack(modules map[string]*ast.Module, outlines map[string]string, fingerprint string) ([]byte, error) {
	var all writer
	all.text(fingerprint)
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		var one writer
		if one.module(modules[file]); one.err != nil {
			return nil, fmt.Errorf("%s: %w", file, one.err)
		}
		all.text(file)
		all.text(string(one.out))
		all.text(outlines[file])
	}
	return all.out, nil
}

// Unpack undoes Pack. It returns nil if the fingerprint is another, or the content is damaged.
func Unpack(content, fingerprint string) (modules Modules) {
	defer func() {
		if recover() != nil {
			modules = nil
		}
	}()
	r := reader{rest: content}
	if r.text() != fingerprint {
		return nil
	}
	for modules = (Modules{}); r.rest != ""; {
		file := r.text()
		rules := r.text()
		modules[file] = Module{Rules: rules, Outline: r.text()}
	}
	return modules
}

// Rules decodes the modules of some files into the tree that their compiler would have.
func (m Modules) Rules(files []string) (tree *ast.TreeNode, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the precompiled policies are damaged: %v", cause)
		}
	}()
	modules := make(map[string]*ast.Module, len(files))
	for _, file := range files {
		r := reader{rest: m[file].Rules}
		modules[file] = r.module()
	}
	return ast.NewRuleTree(ast.NewModuleTree(modules)), nil
}

// Each term and expression starts with one of these.
const (
	tagAbsent = iota
	tagNull
	tagTrue
	tagFalse
	tagNumber
	tagString
	tagVar
	tagRef
	tagArray
	tagSet
	tagObject
	tagArrayComprehension
	tagSetComprehension
	tagObjectComprehension

	tagTermExpr
	tagCallExpr
	tagEveryExpr
)
