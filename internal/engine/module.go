package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/finding"
)

const (
	rulePrefix    = "audit.rules."
	phasePrefix   = "audit.phases."
	catalogPrefix = "audit.catalog."
)

// module is one Rego file.
type module struct {
	file  string
	text  string
	parse func() (*ast.Module, error)
	outline
}

// outline is what decides whether a module is loaded. Parsing every module would cost more than a small run, so the
// outlines of the built-in ones are precompiled.
type outline struct {
	// Name is the package, such as audit.rules.quota.exceeded.
	Name string
	// Title, Description and Custom are from the package's METADATA.
	Title, Description string
	Custom             customMetadata
	// Entries are the rules at which the engine enters the module.
	Entries []entryKind
	// Mentions are the references into data.audit, without "data.".
	Mentions []string
	// ReadsObject says that it may read more of input than the fields that the engine adds.
	ReadsObject bool
}

// customMetadata is described in docs/rule-authors.md.
type customMetadata struct {
	Level        finding.Level  `json:"level,omitempty"`
	Help         string         `json:"help,omitempty"`
	Hides        finding.Hides  `json:"hides,omitempty"`
	Figure       finding.Figure `json:"figure,omitempty"`
	Example      string         `json:"example,omitempty"`
	Kinds        []string       `json:"kinds,omitempty"`
	Needs        []string       `json:"needs,omitempty"`
	RestsOnSizes bool           `json:"rests_on_sizes,omitempty"`
}

// newModule returns a module with no outline yet.
func newModule(file, text string) *module {
	return &module{file: file, text: text, parse: sync.OnceValues(func() (*ast.Module, error) {
		return ast.ParseModuleWithOpts(file, text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities()})
	})}
}

// readOutline fills in the outline from the syntax tree.
func (m *module) readOutline() error {
	tree, err := ast.ParseModuleWithOpts(m.file, m.text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities(), ProcessAnnotation: true})
	if err != nil {
		return err
	}
	m.outline = outline{Name: dotted(tree.Package.Path), Mentions: mentionsInModule(tree), ReadsObject: readsObject(tree)}
	for _, rule := range tree.Rules {
		kind := entryKind(rule.Head.Ref()[0].String())
		if slices.Contains(entryKinds(), kind) && !slices.Contains(m.Entries, kind) {
			m.Entries = append(m.Entries, kind)
		}
	}
	i := slices.IndexFunc(tree.Annotations, func(a *ast.Annotations) bool { return a.Scope == "package" })
	if i < 0 {
		return nil
	}
	m.Title = tree.Annotations[i].Title
	m.Description = tree.Annotations[i].Description
	custom, err := json.Marshal(tree.Annotations[i].Custom)
	if err == nil {
		err = json.Unmarshal(custom, &m.Custom)
	}
	if err != nil {
		return fmt.Errorf("%s: metadata: %w", m.file, err)
	}
	return nil
}

func mentionsInModule(tree *ast.Module) []string {
	var mentions []string
	for _, imported := range tree.Imports {
		mentions = append(mentions, mentionsIn(imported)...)
	}
	for _, rule := range tree.Rules {
		mentions = append(mentions, mentionsIn(rule)...)
	}
	return mentions
}

func readsObject(tree *ast.Module) bool {
	reads := false
	ast.WalkRefs(tree, func(ref ast.Ref) bool {
		field, _, _ := strings.Cut(dotted(ref), ".")
		reads = reads || ref[0].Equal(ast.InputRootDocument) && !slices.Contains([]string{"_audit", "name", "facts"}, field)
		return false
	})
	return reads
}

// mentionsIn returns the references into data.audit in a syntax tree.
func mentionsIn(node any) []string {
	var mentions []string
	ast.WalkRefs(node, func(ref ast.Ref) bool {
		if name := dotted(ref); ref[0].Equal(ast.DefaultRootDocument) && name != "" && overlaps("audit", name) {
			mentions = append(mentions, name)
		}
		return false
	})
	return mentions
}

// dotted joins the names that follow the head of a reference, up to its first variable.
func dotted(ref ast.Ref) string {
	var names []string
	for _, step := range ref[1:] {
		name, constant := step.Value.(ast.String)
		if !constant {
			break
		}
		names = append(names, string(name))
	}
	return strings.Join(names, ".")
}

// ruleID is the id of a module under audit.rules, and "" for any other.
func (m *module) ruleID() string {
	id, isRule := strings.CutPrefix(m.Name, rulePrefix)
	if !isRule {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(id, ".", "/"), "_", "-")
}

func (m *module) rule() finding.Rule {
	return finding.Rule{
		ID: m.ruleID(), Level: m.Custom.Level, Title: m.Title, Description: strings.TrimSpace(m.Description),
		Help: strings.TrimSpace(m.Custom.Help), Example: m.Custom.Example, Hides: m.Custom.Hides, Figure: m.Custom.Figure,
		ReadsBase: m.readsBase(), RestsOnSizes: m.Custom.RestsOnSizes,
	}
}

// overlaps reports whether one dotted name is the other or lies within it.
func overlaps(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '.')
}
