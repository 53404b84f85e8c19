package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"time"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// The values of valuesMerge.
const (
	valuesOverride = "override"
	valuesMerge    = "merge"
	valuesReplace  = "replace"
)

// dropsFile reports whether the inline values take the place of the values file.
func (c *chart) dropsFile() bool {
	return len(c.args.ValuesInline) > 0 && c.args.ValuesMerge == valuesReplace
}

// needsDefaults reports whether the values file is the chart's own.
func (c *chart) needsDefaults() bool { return c.args.ValuesFile == "" && !c.dropsFile() }

func (k *Kustomization) readChartValues(c *chart) {
	read := func(entry node, path string) helm.Layer {
		f := k.input(entry, path, true)
		if f == nil {
			return helm.Layer{}
		}
		text, _ := f.text() // input has read it.
		return helm.Layer{Name: f.name, Text: text}
	}
	switch {
	case c.needsDefaults() && c.source.Tree != nil:
		c.values = c.source.Defaults()
		if c.values.Text == nil && c.source.Content != k.file.content {
			k.refuse(c.at(), "the chart %q has no values.yaml, so kustomize needs a valuesFile for it", c.args.Name)
		}
	case c.args.ValuesFile == "":
	case !c.dropsFile():
		c.values = read(c.field("valuesFile", "values"), c.args.ValuesFile)
	case k.loader.source.IsFile(k.join(c.args.ValuesFile)):
		// It is not read, but is no manifest either.
		k.inputs = append(k.inputs, reference{entry: c.field("valuesFile", "values"), file: k.loader.file(k.join(c.args.ValuesFile)), data: true})
	}
	for i, path := range c.args.AdditionalValuesFiles {
		c.additional = append(c.additional, read(c.entry.field("additionalValuesFiles").at(i), path))
	}
}

// field returns a field of the entry, under its name or under the one that it has in helmChartInflationGenerator.
func (c *chart) field(name, older string) node {
	if field := c.entry.field(name); field.IsSet() {
		return field
	}
	return c.entry.field(older)
}

func (c *chart) inlineLayer() helm.Layer {
	inline := c.field("valuesInline", "valuesLocal")
	text, _ := json.Marshal(c.args.ValuesInline) // It was decoded from JSON.
	place := helm.Place{Values: inline.Value, Origin: nodeOrigin{inline}}
	return helm.Layer{Name: "valuesInline", Text: text, Written: []helm.Place{place}}
}

// A nodeOrigin locates what is within a node.
type nodeOrigin struct{ node node }

func (o nodeOrigin) Start() manifest.Location { return o.node.start() }

func (o nodeOrigin) Locate(spot manifest.Spot) manifest.Location {
	return o.node.at(spot.Path...).narrow(spot)
}

// layers returns the files that kustomize gives to helm, or else why it cannot.
func (c *chart) layers(ctx context.Context) (layers []helm.Layer, failure string, err error) {
	first := c.inlineLayer()
	switch {
	case len(c.args.ValuesInline) == 0:
		first = c.values
	case !c.dropsFile():
		if hazard := scan(c.values.Text).hazard; hazard != nil {
			return nil, fmt.Sprintf("%s:%d: %s", c.values.Name, hazard.line, hazard.text), nil
		}
		fileWins := c.args.ValuesMerge == valuesMerge
		merged, err := MergeTask().Do(ctx, mergeRequest{File: c.values.Text, Inline: first.Text, FileWins: fileWins})
		switch killed, wasKilled := errors.AsType[worker.Killed](err); {
		case wasKilled:
			return nil, killed.Error(), nil
		case err != nil:
			return nil, "", err
		case merged.Failure != "":
			return nil, fmt.Sprintf("valuesInline cannot be merged with %s: %s", c.values.Name, merged.Failure), nil
		}
		first.Text = merged.Text
		first.Written = append(first.Written, c.values.Places()...)
		if fileWins {
			slices.Reverse(first.Written)
		}
	}
	return append([]helm.Layer{first}, c.additional...), "", nil
}

// MergeTask is the merge of a chart's inline values with its values file. It is not Helm's merge: a null, for one, only
// takes the key out of the file, so that the chart's default is back.
func MergeTask() worker.Task[mergeRequest, mergeResponse] {
	return worker.Task[mergeRequest, mergeResponse]{Name: "kustomize values", Run: serveMerge, MaxTime: time.Minute, MaxMemory: 2 << 30}
}

type mergeRequest struct {
	File, Inline []byte
	FileWins     bool
}

type mergeResponse struct {
	Text    []byte
	Failure string
}

// serveMerge runs in a worker.
func serveMerge(r mergeRequest) mergeResponse {
	log.SetOutput(fatalTrap{})
	file, err := kyaml.Parse(string(r.File))
	switch {
	case errors.Is(err, io.EOF):
		return mergeResponse{Failure: "kustomize refuses a file with no values"}
	case err != nil:
		return mergeResponse{Failure: syntaxError(err).text}
	}
	text, err := r.mergeWith(file)
	if err != nil {
		// kyaml quotes the values, which may be secrets.
		return mergeResponse{Failure: "a key is repeated, or is a mapping or list in one and something else in the other"}
	}
	return mergeResponse{Text: text}
}

func (r mergeRequest) mergeWith(file *kyaml.RNode) ([]byte, error) {
	var values map[string]any
	if err := yaml.Unmarshal(r.Inline, &values); err != nil {
		return nil, err
	}
	inline, err := kyaml.FromMap(values)
	if err != nil {
		return nil, err
	}
	winner, loser := inline, file
	if r.FileWins {
		winner, loser = file, inline
	}
	merged, err := merge2.Merge(winner, loser.Copy(), kyaml.MergeOptions{})
	if err != nil {
		return nil, err
	}
	if values, err = merged.Map(); err != nil {
		return nil, err
	}
	return yaml.Marshal(values)
}
