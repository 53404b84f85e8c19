package krm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/source"
)

type result struct {
	Message     string            `json:"message" yaml:"message"`
	Severity    string            `json:"severity" yaml:"severity"`
	ResourceRef *resourceRef      `json:"resourceRef,omitempty" yaml:"resourceRef,omitempty"`
	Field       *fieldRef         `json:"field,omitempty" yaml:"field,omitempty"`
	File        *fileRef          `json:"file,omitempty" yaml:"file,omitempty"`
	Tags        map[string]string `json:"tags" yaml:"tags"`
}

type resourceRef struct {
	APIVersion string `json:"apiVersion" yaml:"apiVersion"`
	Kind       string `json:"kind" yaml:"kind"`
	Name       string `json:"name" yaml:"name"`
	Namespace  string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
}

type fieldRef struct {
	Path string `json:"path" yaml:"path"`
}

type fileRef struct {
	Path string `json:"path" yaml:"path"`
	// Index is nil where the runner gave none.
	Index *int `json:"index,omitempty" yaml:"index,omitempty"`
}

func (l *List) result(f *finding.Finding) result {
	r := result{Message: f.Message, Severity: string(f.Level), Tags: map[string]string{"rule": f.Rule}}
	if f.Help != "" {
		r.Tags["help"] = f.Help
	}
	if f.Overrun != nil && len(f.Overrun.Shares) > 0 {
		var shares []string
		for _, share := range f.Overrun.Shares {
			shares = append(shares, share.Amount+" from "+share.Resource)
		}
		r.Tags["contributors"] = strings.Join(shares, ", ")
	}
	if f.Level == finding.Note {
		r.Severity = "info"
	}
	if f.Location.File != l.name && f.Location.File != "" {
		r.File = &fileRef{Path: f.Location.File}
		if f.Location.Note == "" || f.Location.Column > 0 {
			r.Tags["line"] = strconv.Itoa(f.Location.Line)
		}
	}
	if f.Resource != nil && f.Resource.Name != "" {
		r.ResourceRef = &resourceRef{f.Resource.APIVersion, f.Resource.Kind, f.Resource.Name, f.Resource.Namespace}
		if f.Field != "" {
			r.Field = &fieldRef{f.Field}
		}
	}
	if f.Object == nil {
		return r
	}
	o := f.Object.RootCreator()
	item := l.items[o.Origin]
	if path := pathOf(item); path != "" {
		index, _ := strconv.Atoi(runnerAnnotation(item, "index"))
		r.File = &fileRef{Path: l.fromTopPackage(item, path), Index: &index}
	}
	// A runner knows an item by the namespace that it has, not by the one it would get.
	if r.ResourceRef != nil && item.IsSet() && o == f.Object {
		r.ResourceRef.Namespace = textOf(item.Get("metadata", "namespace"))
	}
	return r
}

// validates reports whether kustomize runs the function as a validator. It sends a validator just what it sends a
// transformer, but fails the build if a validator returns the items, and empties it if a transformer does not. So the
// items are left out only where the function cannot be anything else.
func (l *List) validates(s *Sources) bool {
	return s.kustomization != nil && s.kustomization.Dir == source.RealPath(".") && s.kustomization.OnlyValidates()
}

// Advice returns what to tell a user whose validator is about to fail for no fault of the manifests, or "".
func (l *List) Advice(s *Sources) string {
	if s.kustomization == nil || l.validates(s) || !s.kustomization.ValidatesWith(l.Value.Get("functionConfig")) {
		return ""
	}
	return "this kustomization may also run functions as transformers or generators, so list audit under transformers; " +
		"as a validator, kustomize may say that it modified the resources"
}

// Reply returns the list to send back: the same items, and the findings after any results that it came with.
func (l *List) Reply(s *Sources, findings []finding.Finding) ([]byte, error) {
	results := make([]result, len(findings))
	for i := range findings {
		results[i] = l.result(&findings[i])
	}
	text := l.text
	if l.validates(s) {
		text = fmt.Appendf(nil, "apiVersion: %s\nkind: ResourceList\nitems: []\n", l.Value.Get("apiVersion"))
	}
	if len(results) == 0 {
		return text, nil
	}
	reply, err := withResults(text, results)
	if err != nil {
		return nil, fmt.Errorf("write the ResourceList: %w", err)
	}
	return reply, nil
}

// withResults tries the ways to add results, gentlest first, until one leaves the items as they were.
func withResults(text []byte, results []result) ([]byte, error) {
	if json.Valid(text) {
		return jsonWithResults(text, results)
	}
	before, err := Parse("", text)
	if err != nil {
		return nil, err
	}
	ways := []func([]byte, []result) ([]byte, error){appendResults, encodeWithResults}
	if before.Value.Get("results").Kind() != manifest.Absent {
		ways = ways[1:]
	}
	for _, add := range ways {
		if reply, err := add(text, results); err == nil {
			if after, err := Parse("", reply); err == nil && after.Value.Get("items").Equal(before.Value.Get("items")) &&
				after.Value.Get("results").Len() == before.Value.Get("results").Len()+len(results) {
				return reply, nil
			}
		}
	}
	return jsonWithResults([]byte(before.Value.String()), results)
}

// appendResults is for what runners send, block YAML without results. It leaves every byte of that as it was.
func appendResults(text []byte, results []result) ([]byte, error) {
	added, err := yaml.Marshal(map[string][]result{"results": results})
	return slices.Concat(bytes.TrimSuffix(text, []byte("\n")), []byte("\n"), added), err
}

// encodeWithResults keeps comments and the spelling of values, but not the layout.
func encodeWithResults(text []byte, results []result) ([]byte, error) {
	list, err := yaml.Parse(string(text))
	if err != nil {
		return nil, err
	}
	var node yaml.Node
	if err := node.Encode(results); err != nil {
		return nil, err
	}
	if earlier := list.Field("results"); earlier != nil && earlier.Value.YNode().Kind == yaml.SequenceNode {
		node.Content = append(earlier.Value.Content(), node.Content...)
	}
	if err := list.PipeE(yaml.SetField("results", yaml.NewRNode(&node))); err != nil {
		return nil, err
	}
	reply, err := list.String()
	return []byte(reply), err
}

func jsonWithResults(text []byte, results []result) ([]byte, error) {
	var list map[string]json.RawMessage
	if err := json.Unmarshal(text, &list); err != nil {
		return nil, err
	}
	var all []any
	_ = json.Unmarshal(list["results"], &all) // Anything but a list of results is replaced.
	for _, r := range results {
		all = append(all, r)
	}
	reply := map[string]any{}
	for key, value := range list {
		reply[key] = value
	}
	reply["results"] = all
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reply)
	return out.Bytes(), err
}

// ConfigResource names the functionConfig, for the findings about it. It is nil if that has no name.
func (l *List) ConfigResource() *finding.Resource {
	o := manifest.NewObject(l.Value.Get("functionConfig"), nil)
	if o.Name == "" {
		return nil
	}
	return &finding.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}
