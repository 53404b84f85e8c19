// Package krm speaks the protocol of KRM functions, as kustomize and kpt run them: a ResourceList comes in, and goes out
// again with the same items and the results.
package krm

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/krm/parent"
)

// The annotations of function runners.
const (
	kustomizeID        = "kustomize.config.k8s.io/id"
	functionAnnotation = "config.kubernetes.io/function"
	localConfig        = "config.kubernetes.io/local-config"
	internalPrefix     = "internal.config.kubernetes.io/"
	packagePath        = internalPrefix + "package-path"
	legacyPrefix       = "config.kubernetes.io/"
)

// List is a ResourceList that a runner sent.
type List struct {
	name string
	text []byte
	document.Document
	// items holds each item as it was sent, by the origin that its object was given.
	items      map[manifest.Origin]manifest.Value
	topPackage func() string
}

var errNoList = errors.New("a KRM function expects one ResourceList on standard input")

// Detect reports whether text is a ResourceList, or is meant to be one and cannot be read.
func Detect(text []byte) bool {
	// The word alone is in the descriptions of many CRDs.
	if !bytes.Contains(text, []byte("ResourceList")) || !regexp.MustCompile(`kind["']?\s*:\s*["']?ResourceList`).Match(text) {
		return false
	}
	_, err := Parse("", text)
	if _, broken := errors.AsType[*document.Error](err); broken {
		return regexp.MustCompile(`(?m)^kind: *["']?ResourceList\b|\A\s*\{[^{]*"kind"\s*:\s*"ResourceList"`).Match(text)
	}
	return err == nil
}

// FromRunner reports whether text is a ResourceList that a runner waits to get back: kpt started this process, or the
// list's configuration tells kustomize to start a function.
func FromRunner(text []byte) bool {
	if Detect(text) && StartedByKpt() {
		return true
	}
	if !bytes.Contains(text, []byte(functionAnnotation)) {
		return false
	}
	l, err := Parse("", text)
	return err == nil && annotation(l.Value.Get("functionConfig"), functionAnnotation) != ""
}

// StartedByKpt reports whether kpt is the parent process. It goes by the program's name, as installed or as released. kpt leaves no mark in the environment, and sends
// a function just what `kpt fn source` prints for any pipe.
func StartedByKpt() bool {
	name := parent.Name()
	return name == "kpt" || strings.HasPrefix(name, "kpt_linux") || strings.HasPrefix(name, "kpt_darwin")
}

// Parse reads a ResourceList. Locations in it get the given name.
func Parse(name string, text []byte) (*List, error) {
	documents, err := new(document.Reader).Documents(document.File{Name: name, Text: string(text)})
	if err != nil {
		return nil, fmt.Errorf("read the ResourceList: %w", err)
	}
	if len(documents) != 1 || documents[0].Value.Get("kind").Str() != "ResourceList" ||
		manifest.GroupOf(documents[0].Value.Get("apiVersion").Str()) != "config.kubernetes.io" {
		return nil, errNoList
	}
	l := &List{name: name, text: text, Document: documents[0], items: map[manifest.Origin]manifest.Value{}}
	l.topPackage = sync.OnceValue(l.findTopPackage)
	// Answering for a list whose items were not understood could tell the runner that there are none.
	if items := l.Value.Get("items"); items.Kind() != manifest.List && items.Kind() != manifest.Null {
		at := l.Origin.Locate(manifest.Spot{Path: manifest.Path{"items"}})
		return nil, fmt.Errorf("read the ResourceList: %w", &document.Error{Location: at, Message: "items must be a list, not " + items.Kind().String()})
	}
	return l, nil
}

func annotation(object manifest.Value, key string) string {
	return textOf(object.Get("metadata", "annotations", key))
}

// textOf is the text of a scalar, and "" for null, which Kubernetes takes for a field that is not there.
func textOf(v manifest.Value) string {
	if !v.IsSet() {
		return ""
	}
	return v.Text()
}

// fromBuild reports whether kustomize is the runner. It marks every item.
func (l *List) fromBuild() bool {
	items := l.Value.Get("items")
	for _, item := range items.Items() {
		if annotation(item, kustomizeID) == "" {
			return false
		}
	}
	return items.Len() > 0
}
