package run

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Rendering is the objects of a job's targets as their clusters will see them.
type Rendering struct {
	// Problems holds the findings that say why objects may be missing or unfinished, and of the tables only Graphs.
	Problems *finding.Report
	targets  []renderedTarget
}

type renderedTarget struct {
	name    string
	objects []manifest.Value
	report  audited
}

// Render reads and renders the job's targets. What no cluster deploys is left out.
func (j *Job) Render(ctx context.Context, eng *engine.Engine) (*Rendering, error) {
	if err := j.checkPaths(); err != nil {
		return nil, err
	}
	targets, err := eachCluster(ctx, j, func(c cluster) (renderedTarget, error) {
		if c.isUndeployed {
			return renderedTarget{}, nil
		}
		objects, report, err := eng.Render(ctx, c.Target)
		return renderedTarget{c.Name, objects, audited{Report: report, emptiness: c.emptiness}}, err
	})
	if err != nil {
		return nil, err
	}
	targets = slices.DeleteFunc(targets, func(t renderedTarget) bool { return t.name == "" })
	parts := make([]audited, len(targets))
	for i, t := range targets {
		parts[i] = t.report
	}
	problems := joinReports(eng, parts)
	// A sum over its limit or a failed constraint takes nothing away from the objects.
	problems.Findings = slices.DeleteFunc(problems.Findings, func(f finding.Finding) bool {
		area, _, _ := strings.Cut(f.Rule, "/")
		isAboutInput := slices.Contains([]string{"input", "source", "flux", "argocd"}, area)
		return f.Level == finding.Note || !isAboutInput && (f.Level != finding.Error || !slices.Contains([]string{"engine", "graph", "injector", "sidecar"}, area))
	})
	problems.Tables = finding.Tables{Graphs: problems.Graphs}
	return &Rendering{Problems: mergeDuplicates(problems), targets: targets}, nil
}

// List returns the objects of all targets as one v1 List, for a JSON encoder.
func (r *Rendering) List() any {
	items := []manifest.Value{}
	for _, t := range r.targets {
		items = append(items, t.objects...)
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": items}
}

// WriteYAML writes one document for each object. Where there are several targets, a comment names each object's.
func (r *Rendering) WriteYAML(w io.Writer) error {
	separator := ""
	for _, t := range r.targets {
		for _, object := range t.objects {
			fmt.Fprint(w, separator)
			separator = "---\n"
			if len(r.targets) > 1 {
				fmt.Fprintf(w, "# Target: %q\n", t.name)
			}
			encoder := yaml.NewEncoder(w)
			if err := encoder.Encode(yamlNode(object)); err != nil {
				return fmt.Errorf("write YAML: %w", err)
			}
			if err := encoder.Close(); err != nil {
				return fmt.Errorf("write YAML: %w", err)
			}
		}
	}
	return nil
}

func yamlNode(v manifest.Value) *yaml.Node {
	switch v.Kind() {
	case manifest.Map:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for key, value := range v.Entries() {
			node.Content = append(node.Content, yamlString(key), yamlNode(value))
		}
		return node
	case manifest.List:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.Items() {
			node.Content = append(node.Content, yamlNode(item))
		}
		return node
	case manifest.String:
		return yamlString(v.Str())
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.String()}
	}
}

// yamlString quotes what the encoder, which writes YAML 1.2, would leave for kubectl to read as something else. Text
// that starts with a blank is quoted too, because the encoder gets the indentation of such a block wrong.
func yamlString(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: text}
	ambiguous := len(text) <= len("yes") && slices.Contains([]string{"y", "yes", "n", "no", "on", "off", "<<"}, strings.ToLower(text))
	if ambiguous || strings.IndexAny(text, " \t\n") == 0 || strings.ContainsAny(text, "\u0085\u2028\u2029") || hasLogCommand(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// hasLogCommand reports whether a line of a block of text would start as the commands of GitHub's runner do.
func hasLogCommand(text string) bool {
	return strings.Contains(text, "::") && slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "::")
	})
}
