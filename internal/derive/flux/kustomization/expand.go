package kustomization

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// Limits on the substitution in one object.
const (
	maxObjectBytes = 16 << 20
	// maxEscapeWork bounds the length of a text times the number of its escapes, since envsubst copies it at each.
	maxEscapeWork = 32 << 30
)

var (
	errTooLarge   = fmt.Errorf("it is larger than %d MiB after substitution", maxObjectBytes>>20)
	errEscapes    = errors.New("it is too long for so many $$")
	errBrokenYAML = errors.New("it is no longer valid YAML once its variables are filled in")
)

// An expansion fills variables into texts. envsubst parses them and works out each expression. The walk between the two is
// ours, since it cannot leave an expression as it is.
type expansion struct {
	vars *variables
	// undefined are the names that had no definition and no default.
	undefined []string
	// secrets are the texts that came from Secrets.
	secrets    []string
	hasUnknown bool
}

// mayChange reports whether substitution can change a value.
func mayChange(v manifest.Value) bool { return v.MayContain("${") || v.MayContain("$$") }

// value writes a mapping as YAML, fills in the variables, and reads it again.
func (e *expansion) value(v manifest.Value) (manifest.Value, error) {
	written, err := yaml.JSONToYAML([]byte(v.String()))
	if err != nil {
		return manifest.Value{}, errors.New("it cannot be written as YAML")
	}
	text, err := e.text(string(written))
	if err != nil {
		return manifest.Value{}, err
	}
	// A substring is cut by bytes, and so perhaps within a character.
	if !utf8.ValidString(text) {
		return manifest.Value{}, errBrokenYAML
	}
	// The parser's own words could quote a Secret's value.
	if v, err = document.ParseValue("", []byte(text)); err != nil || v.Kind() != manifest.Map {
		return manifest.Value{}, errBrokenYAML
	}
	return v, nil
}

func (e *expansion) text(text string) (string, error) {
	root, err := parseText(text)
	if err != nil {
		return "", err
	}
	return e.node(root)
}

func parseText(text string) (parse.Node, error) {
	if int64(strings.Count(text, "$$"))*int64(len(text)) > maxEscapeWork {
		return nil, errEscapes
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return nil, syntaxError{err}
	}
	return tree.Root, nil
}

// A syntaxError is one of envsubst's parser, which quotes nothing.
type syntaxError struct{ error }

func (e syntaxError) Error() string {
	return "Flux cannot read a ${...} as a variable (" + e.error.Error() + ")"
}

func (e *expansion) node(root parse.Node) (string, error) {
	var out strings.Builder
	for pending := []parse.Node{root}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch n := next.(type) {
		case *parse.TextNode:
			out.WriteString(n.Value)
		case *parse.ListNode:
			for _, inner := range slices.Backward(n.Nodes) {
				pending = append(pending, inner)
			}
		case *parse.FuncNode:
			text, err := e.expression(n)
			if err != nil {
				return "", err
			}
			out.WriteString(text)
		}
		if out.Len() > maxObjectBytes {
			return "", errTooLarge
		}
	}
	return out.String(), nil
}

// hasDefault reports whether an expression gives its arguments for an empty variable. envsubst takes :+ and :? for :- too.
func hasDefault(n *parse.FuncNode) bool {
	return slices.Contains([]string{"=", ":=", ":-", ":+", ":?"}, n.Name)
}

func (e *expansion) expression(n *parse.FuncNode) (string, error) {
	nodes := n.Args
	if hasDefault(n) {
		nodes = []parse.Node{&parse.ListNode{Nodes: n.Args}}
	}
	// Flux works the arguments out first, so it misses a variable even in a default that it does not use.
	args := make([]string, len(nodes))
	for i, arg := range nodes {
		var err error
		if args[i], err = e.node(arg); err != nil {
			return "", err
		}
	}
	unknown := "${" + n.Param + "}"
	setting, isDefined := e.vars.defined[n.Param]
	switch {
	case e.vars.isUnknown(n.Param, hasDefault(n)):
		e.hasUnknown = true
		return unknown, nil
	case isDefined:
		e.secrets = append(e.secrets, secretsIn(setting)...)
	case !hasDefault(n):
		e.undefined = append(e.undefined, n.Param)
	}
	// A value may itself hold what a parent could not fill in.
	holdsUnknown := manifest.IsPlaceholder(setting.Text) || slices.ContainsFunc(args, manifest.IsPlaceholder)
	e.hasUnknown = e.hasUnknown || holdsUnknown
	switch {
	case hasDefault(n) && setting.Text == "":
		return args[0], nil
	case hasDefault(n) || n.Name == "":
		return setting.Text, nil
	case holdsUnknown:
		return unknown, nil
	}
	result, err := call(n.Name, setting.Text, args)
	if isDefined && len(secretsIn(setting)) > 0 {
		e.secrets = append(e.secrets, result)
	}
	return result, err
}

// secretsIn returns what a variable's value holds of any Secret.
func secretsIn(setting toolkit.Setting) []string {
	if setting.At.Object.ResemblesSecret() {
		secrets := []string{setting.Text, strings.Trim(setting.Text, `"' `)}
		// The value is read as YAML, which may drop a comment, undo escapes, or find a list or a mapping in it.
		if strings.ContainsAny(setting.Text, `#"'[{`) {
			read, _ := document.ParseValue("", []byte(setting.Text)) // What is no YAML stays as it is.
			secrets = appendScalars(secrets, read)
		}
		return secrets
	}
	return slices.DeleteFunc(slices.Clone(setting.At.Object.FilledSecrets), func(secret string) bool { return !strings.Contains(setting.Text, secret) })
}

func appendScalars(texts []string, v manifest.Value) []string {
	if v.Kind() < manifest.List {
		return append(texts, v.Text())
	}
	for _, item := range v.Items() {
		texts = appendScalars(texts, item)
	}
	for _, field := range v.Entries() {
		texts = appendScalars(texts, field)
	}
	return texts
}

// call has envsubst apply an operator, such as ^^ or //, to a value.
func call(operator, value string, args []string) (result string, err error) {
	// It slices out of range for an offset near the largest integer.
	defer func() {
		if recover() != nil {
			err = errors.New("envsubst crashes on one of its expressions")
		}
	}()
	values := map[string]string{"v": value}
	for i, arg := range args {
		values[string(rune('a'+i))] = arg
	}
	expression := "${v" + operator
	switch {
	case operator == "#" && len(args) == 0:
		expression = "${#v"
	case operator == "//" && strings.Count(value, values["a"])*len(values["b"]) > maxObjectBytes:
		return "", errTooLarge
	case operator[0] == '/' && len(args) == 1:
		expression += "${a}/"
	case len(args) == 1:
		expression += "${a}"
	case len(args) == 2:
		expression += "${a}" + operator[:1] + "${b}"
	}
	return envsubst.Eval(expression+"}", func(name string) (string, bool) { return values[name], true })
}
