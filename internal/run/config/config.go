// Package config reads .audit.yaml, which is also the functionConfig of the KRM function.
package config

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// The header of a configuration, and the name under which one is found without being asked for.
const (
	APIVersion = "audit.k8s.local/v1alpha1"
	Kind       = "Audit"
	FileName   = ".audit.yaml"
)

// MaxSize is the largest configuration file that is read, in bytes.
const MaxSize = 1 << 20

// Off is the level of a rule that is switched off, and Never the failing level that no finding reaches.
const (
	Off   finding.Level = "off"
	Never finding.Level = "never"
)

// FailLevels returns the values of failOn.
func FailLevels() []string { return []string{"error", "warning", "note", string(Never)} }

func ruleLevels() []string { return []string{"error", "warning", "note", string(Off)} }

// Config is a decoded configuration. The zero value is that of a run without one.
type Config struct {
	// Dir is the directory that the paths were relative to. They have been joined to it.
	Dir string
	// File is where Load read it from.
	File string
	// FailOn is empty unless it was set.
	FailOn    finding.Level
	Exclude   []Exclusion
	Snapshots []Path
	Sources   []Source
	Policies  []Path
	Outputs   []Output
	Rules     []RuleLevel
	Targets   []Target
	Waivers   []Waiver
	// NodePools serve each target that has none.
	NodePools []placement.Pool

	// The rest is how Policies are run.
	Data                   []Path
	PolicyNamespaces       []string
	AllNamespaces, Combine bool
	PolicyTimeout          time.Duration

	origin manifest.Origin
}

// Place returns the key of a field of spec, or the nearest above it that is there.
func (c *Config) Place(path ...any) Place {
	return Place{c.origin, manifest.Spot{Path: manifest.Path{"spec"}.With(path...), Key: true}}
}

// Path is a file or directory, ready to open, and the place that names it.
type Path struct {
	Name string
	At   Place
	// IsRemote says that Name is the URL of a snapshot. It may hold a token.
	IsRemote bool
}

// IsConfigured reports whether a configuration names the path, and not the command line.
func (p Path) IsConfigured() bool { return p.At.spot.Path != nil }

// Paths returns paths that no configuration names, such as those of a command line.
func Paths(names ...string) []Path {
	paths := make([]Path, len(names))
	for i, name := range names {
		paths[i].Name = name
	}
	return paths
}

// Names returns the name of each path.
func Names(paths []Path) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.Name
	}
	return names
}

// Output is a report to write to a file.
type Output struct {
	Format string
	File   Path
}

// RuleLevel sets the level of the rules that match a glob.
type RuleLevel struct {
	Rule  Glob
	Level finding.Level
	At    Place
}

// Target is one cluster.
type Target struct {
	Name      string
	Namespace string
	Paths     []Path
	Exclude   []Exclusion
	Snapshots []Path
	Charts    []Chart
	Criteria  map[string]string
	NodePools []placement.Pool
	// Destination, if set, makes the target one of the clusters that Argo CD deploys to.
	Destination *Destination
}

// Chart is a Helm chart to render.
type Chart struct {
	Path      Path
	Values    []Path
	Namespace string
	// Release is the release name, if one was set.
	Release string
}

// Level returns the level that the configuration gives a rule, or "".
func (c *Config) Level(rule string) finding.Level { return c.LevelEntry(rule).Level }

// LevelEntry returns the entry of rules that decides a rule's level, if any. An exact id beats a glob, and a longer glob
// a shorter one.
func (c *Config) LevelEntry(rule string) RuleLevel {
	var best RuleLevel
	for _, r := range c.Rules {
		if string(r.Rule) == rule {
			return r
		}
		if len(r.Rule) > len(best.Rule) && r.Rule.Match(rule) {
			best = r
		}
	}
	return best
}

// Find looks for FileName in dir and its parents up to root, and returns its path or "". Both are absolute.
func Find(dir, root string, exists func(path string) bool) string {
	for {
		if path := filepath.Join(dir, FileName); exists(path) {
			return path
		}
		if dir == root || !dirs.Contains(root, dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// Load reads a configuration file.
func Load(tree *source.Tree, path string) (*Config, error) {
	if _, err := tree.Resolve(path); err != nil {
		return nil, fmt.Errorf("the configuration %s %w", path, err)
	}
	// It may be a pipe.
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	c, err := Parse(tree.ReportPath(path), text, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c.File = path
	return c, nil
}

// Parse decodes the text of a configuration file whose paths are relative to dir. Its error is an Errors.
func Parse(name string, text []byte, dir string) (*Config, error) {
	top := manifest.Location{File: name, Line: 1}
	if len(text) > MaxSize {
		return nil, Errors{{Location: top, Message: fmt.Sprintf("a configuration may hold at most %d bytes", MaxSize)}}
	}
	noHeader := fmt.Sprintf("a configuration starts with \"apiVersion: %s\" and \"kind: %s\"", APIVersion, Kind)
	in := document.Read(name, text)
	var errs Errors
	for _, problem := range in.Problems {
		if problem.Rule == "input/not-a-manifest" {
			problem.Message = noHeader
		}
		errs = append(errs, Error{Location: problem.Location, Message: problem.Message})
	}
	switch {
	case len(errs) > 0:
		return nil, errs
	case len(in.Objects) == 0:
		return nil, Errors{{Location: top, Message: noHeader}}
	case len(in.Objects) > 1:
		return nil, Errors{{Location: in.Objects[1].Origin.Start(), Message: "a configuration is one document, and this is a second"}}
	}
	return Decode(in.Objects[0].Value, in.Objects[0].Origin, dir)
}

// IsConfig reports whether an object is a configuration, which no cluster will ever see.
func IsConfig(o *manifest.Object) bool {
	return o.Kind == Kind && o.Group() == manifest.GroupOf(APIVersion)
}

// Place is a field of a configuration. The zero value is nowhere.
type Place struct {
	origin manifest.Origin
	spot   manifest.Spot
}

// Location finds the field's line. It parses the document again.
func (p Place) Location() manifest.Location {
	if p.origin == nil {
		return manifest.Location{}
	}
	at := p.origin.Locate(p.spot)
	// The URL of a source or a snapshot may hold a password or a token.
	if _, url, found := strings.Cut(at.Excerpt, "://"); found && strings.ContainsAny(url, "@?") {
		at.Excerpt = ""
	}
	return at
}

// Errorf returns an error about the field.
func (p Place) Errorf(format string, args ...any) Error {
	return Error{Location: p.Location(), Field: p.spot.Path, Message: fmt.Sprintf(format, args...)}
}

// Error is one mistake in a configuration.
type Error struct {
	// Location has no file if the mistake is in a value that came from elsewhere, such as a flag.
	Location manifest.Location
	Field    manifest.Path
	Message  string
}

func (e Error) Error() string {
	if e.Location.File == "" {
		return e.Message
	}
	return e.Location.String() + ": " + e.Message
}

// Errors are the mistakes in a configuration, one to a line.
type Errors []Error

// maxErrors is how many mistakes are listed. Each costs a parse of the document.
const maxErrors = 20

func (errs Errors) Error() string {
	lines := make([]string, len(errs))
	for i, e := range errs {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Add records a mistake at a place.
func (errs *Errors) Add(at Place, format string, args ...any) {
	if len(*errs) < maxErrors {
		*errs = append(*errs, at.Errorf(format, args...))
	}
}

// Err returns the mistakes in the order of their lines, or nil if there are none.
func (errs Errors) Err() error {
	if len(errs) == 0 {
		return nil
	}
	slices.SortStableFunc(errs, func(a, b Error) int { return a.Location.Line - b.Location.Line })
	return errs
}

// Target returns the target of that name, or nil.
func (c *Config) Target(name string) *Target {
	if i := slices.IndexFunc(c.Targets, func(t Target) bool { return t.Name == name }); i >= 0 {
		return &c.Targets[i]
	}
	return nil
}
