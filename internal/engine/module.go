package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const (
	rulePrefix    = "audit.rules."
	phasePrefix   = "audit.phases."
	catalogPrefix = "audit.catalog."
)

// module is one Rego file. Parsing them all would cost more than a small run, so what decides whether a module is
// loaded is read from its text, and parse is called only if it is.
type module struct {
	file string
	text string
	// name is the package, such as audit.rules.quota.exceeded.
	name string
	meta metadata
	// entries are the rules at which the engine enters the module.
	entries []entryKind
	// mentions are the references into data.audit, without "data.".
	mentions []string
	parse    func() (*ast.Module, error)
}

// metadata is a package's METADATA block.
type metadata struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Custom      struct {
		Level   finding.Level `json:"level"`
		Help    string        `json:"help"`
		Hides   finding.Hides `json:"hides"`
		Example string        `json:"example"`
		Kinds   []string      `json:"kinds"`
		Needs   []string      `json:"needs"`
	} `json:"custom"`
}

func readModule(file, text string) (*module, error) {
	m := &module{file: file, text: text, mentions: mentionsIn(text)}
	m.parse = sync.OnceValues(func() (*ast.Module, error) {
		return ast.ParseModuleWithOpts(file, text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities()})
	})
	for line := range strings.Lines(text) {
		word := leadingName(line)
		switch {
		case word == "package":
			m.name = leadingName(strings.TrimSpace(line[len(word):]))
		case slices.Contains(entryKinds(), entryKind(word)) && !slices.Contains(m.entries, entryKind(word)):
			m.entries = append(m.entries, entryKind(word))
		}
	}
	if m.name == "" {
		return nil, errors.New(file + ": no package")
	}
	if err := decodeYAML(file, metadataBlock(text), &m.meta); err != nil {
		return nil, fmt.Errorf("%s: metadata: %w", file, err)
	}
	return m, nil
}

// decodeYAML uses our scanner. With the general parser, the metadata would be a third of the time to start.
func decodeYAML(file string, text []byte, dst any) error {
	value, err := document.ParseValue(file, text)
	if err != nil {
		return err
	}
	return term.Decode(term.FromValue(value), dst, nil)
}

func mentionsIn(text string) []string {
	var mentions []string
	for _, after := range strings.Split(text, "data.audit")[1:] {
		mentions = append(mentions, "audit"+leadingName(after))
	}
	return mentions
}

// leadingName returns the dotted name that text starts with.
func leadingName(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r == '.' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	})
	return strings.TrimRight(text[:len(text)-len(rest)], ".")
}

// metadataBlock returns the YAML of the METADATA comment before the package clause.
func metadataBlock(text string) []byte {
	var block []byte
	inside := false
	for line := range strings.Lines(text) {
		comment, isComment := strings.CutPrefix(line, "#")
		switch {
		case inside && !isComment, leadingName(line) == "package":
			return block
		case inside:
			block = append(block, strings.TrimPrefix(comment, " ")...)
		case isComment && strings.TrimSpace(comment) == "METADATA":
			inside = true
		}
	}
	return block
}

// readsObject reports whether the code may use input other than through the fields that the engine adds. It errs
// towards yes.
func (m *module) readsObject() bool {
	for line := range strings.Lines(m.text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") || leadingName(line) == "package" {
			continue
		}
		for _, after := range strings.Split(line, "input")[1:] {
			name := "input" + leadingName(after)
			ours := func(field string) bool { return overlaps(field, name) && name != "input" }
			if overlaps("input", name) && !slices.ContainsFunc([]string{"input._audit", "input.name", "input.facts"}, ours) {
				return true
			}
		}
	}
	return false
}

// ruleID is the id of a module under audit.rules, and "" for any other.
func (m *module) ruleID() string {
	id, isRule := strings.CutPrefix(m.name, rulePrefix)
	if !isRule {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(id, ".", "/"), "_", "-")
}

func (m *module) rule() finding.Rule {
	custom := m.meta.Custom
	return finding.Rule{
		ID: m.ruleID(), Level: custom.Level, Title: m.meta.Title, Description: strings.TrimSpace(m.meta.Description),
		Help: strings.TrimSpace(custom.Help), Example: custom.Example, Hides: custom.Hides,
	}
}

// overlaps reports whether one dotted name is the other or lies within it.
func overlaps(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.HasPrefix(b, a) && (len(a) == len(b) || b[len(a)] == '.')
}
