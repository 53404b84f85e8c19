package artifact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/walker/source"
)

const maxMergedSize = 5 << 20

// merge lays one YAML file over another, as Helm merges values.
// https://github.com/fluxcd/source-watcher/blob/825fa15/internal/builder/merge.go
func merge(earlier, later *node) (*node, error) {
	if earlier.isDir() {
		return nil, errors.New("that is a directory")
	}
	_, under, err := earlier.readValues()
	if err != nil {
		return nil, err
	}
	text, over, err := later.readValues()
	if err != nil {
		return nil, err
	}
	var document kyaml.Node
	_ = kyaml.Unmarshal(text, &document) // It only gives the lines.
	w := &alignedWriter{line: 1}
	w.write(loader.MergeMaps(under, over), append(document.Content, &kyaml.Node{})[0])
	w.WriteByte('\n')
	return &node{originals: slices.Concat(later.originals, earlier.originals), merged: w.Bytes(), absence: isPresent}, nil
}

func (n *node) readValues() ([]byte, map[string]any, error) {
	name := n.originals[0].reportPath()
	text, err := n.read(maxMergedSize)
	if err != nil {
		return nil, nil, fmt.Errorf("%s %s", name, source.Explain(err))
	}
	values, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		// The parser's message may quote a secret.
		return nil, nil, fmt.Errorf("%s is not a YAML mapping", name)
	}
	return text, values, nil
}

// An alignedWriter writes a merged file as JSON, with each key on the line that it has in the last original. Findings name
// that file, so they point at the value, or else at the mapping in which to set it.
type alignedWriter struct {
	bytes.Buffer
	line int
}

func (w *alignedWriter) write(value any, written *kyaml.Node) {
	mapping, isMapping := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case isMapping && written.Kind == kyaml.MappingNode:
		w.writeMapping(mapping, written)
	case isList && written.Kind == kyaml.SequenceNode && len(list) == len(written.Content):
		w.WriteByte('[')
		for i, item := range list {
			w.startEntry(i, written.Content[i])
			w.write(item, written.Content[i])
		}
		w.WriteByte(']')
	default:
		text, _ := json.Marshal(value) // It was read from JSON.
		w.Write(text)
	}
}

func (w *alignedWriter) writeMapping(mapping map[string]any, written *kyaml.Node) {
	type pair struct{ key, value *kyaml.Node }
	pairs := map[string]pair{}
	for key := range mapping {
		pairs[key] = pair{&kyaml.Node{}, &kyaml.Node{}}
	}
	for nodes := range slices.Chunk(written.Content, 2) {
		pairs[nodes[0].Value] = pair{nodes[0], nodes[1]}
	}
	keys := slices.Sorted(maps.Keys(mapping))
	slices.SortStableFunc(keys, func(a, b string) int { return pairs[a].key.Line - pairs[b].key.Line })
	w.WriteByte('{')
	for i, key := range keys {
		w.startEntry(i, pairs[key].key)
		w.write(key, pairs[key].key)
		w.WriteString(": ")
		w.write(mapping[key], pairs[key].value)
	}
	w.WriteByte('}')
}

// startEntry goes to where the entry with an index is written.
func (w *alignedWriter) startEntry(index int, written *kyaml.Node) {
	if index > 0 {
		w.WriteByte(',')
	}
	if written.Line > w.line {
		w.WriteString(strings.Repeat("\n", written.Line-w.line) + strings.Repeat(" ", written.Column-1))
		w.line = written.Line
	}
}
