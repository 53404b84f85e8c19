package appset

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A question is what a git generator asks of its repository.
type question struct {
	Branch int
	// At is the generator's path, and Generator its fields that say what is asked, once they have been templated.
	At        manifest.Path
	Generator manifest.Value
}

func (q question) key() string { return fmt.Sprint(q.Branch, q.At, q.Generator) }

// place is equal for the questions that one generator asks of one repository, with the parameters of a matrix.
func (q question) place() string {
	return fmt.Sprint(q.At, q.Generator.Get("repoURL"), q.Generator.Get("revision"))
}

// An answer has the directories or files of a question, by name.
type answer struct {
	Key     string
	Matches []match
	// IsUnknown says that they cannot be told, and that a problem says why.
	IsUnknown bool
}

// A match is a directory, or a file with its text.
type match struct{ Name, Text string }

// patternsOf returns the list that a git generator goes by.
func patternsOf(generator manifest.Field) (patterns manifest.Field, isFiles bool) {
	if directories := generator.Field("directories"); directories.Len() > 0 {
		return directories, false
	}
	return generator.Field("files"), true
}

// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/git.go
func (g *generation) git(generator manifest.Field) ([]parameters, *fault) {
	patterns, isFiles := patternsOf(generator)
	if patterns.Len() == 0 {
		return nil, invalid(generator, "a git generator needs directories or files")
	}
	matches, f := g.ask(generator)
	if f != nil {
		return nil, f
	}
	var sets []parameters
	for _, m := range matches {
		found := []parameters{{values: map[string]any{}, from: "the directory " + m.Name}}
		dir, file := m.Name, ""
		if isFiles {
			dir, file = path.Dir(m.Name), path.Base(m.Name)
			if found, f = g.setsInFile(generator, m); f != nil {
				return nil, f
			}
		}
		for _, p := range found {
			g.addPath(p, generator.Get("pathParamPrefix").Str(), dir, file)
		}
		if sets = append(sets, found...); len(sets) > maxSets {
			return nil, tooManySets(generator)
		}
	}
	return sets, g.addValues(sets, generator.Field("values"))
}

// ask returns no matches for a question that is new. What follows from that is thrown away.
func (g *generation) ask(generator manifest.Field) ([]match, *fault) {
	url := generator.Field("repoURL")
	isUnfilled := strings.Contains(url.Str(), "<no value>") || strings.Contains(url.Str(), "{{") && !manifest.IsPlaceholder(url.Str())
	if url.Str() == "" || isUnfilled {
		return nil, invalid(url, "the repoURL of a git generator is empty, or names a parameter that is missing")
	}
	q := question{Branch: g.branch, At: generator.Path, Generator: generator.Value}
	for _, key := range []string{"values", "template"} {
		q.Generator = q.Generator.With(manifest.Path{key}, manifest.Value{})
	}
	a, isAsked := g.answers[q.key()]
	switch {
	case a.IsUnknown:
		return nil, &fault{isDoubtful: true}
	case len(g.answers) > maxSets:
		return nil, pastLimit(generator, "its git generators search in more than %d ways", maxSets)
	case !isAsked:
		g.answers[q.key()] = answer{}
		g.questions = append(g.questions, q)
	}
	if a.Key == "" {
		g.waits++
	}
	return a.Matches, nil
}

// setsInFile reads one set, which is empty for an empty file, or a list of them.
func (g *generation) setsInFile(generator manifest.Field, file match) ([]parameters, *fault) {
	mappings := []map[string]any{{}}
	isList := yaml.Unmarshal([]byte(file.Text), &mappings[0]) != nil
	if isList {
		mappings = nil
		if yaml.Unmarshal([]byte(file.Text), &mappings) != nil {
			url := remote.Printable(generator.Get("repoURL").Str())
			return nil, invalid(generator.Field("files"), "the file %s of %s is neither a mapping nor a list of mappings%s", file.Name, url, syntaxErrorIn(file.Text))
		}
	}
	sets := make([]parameters, len(mappings))
	for i, values := range mappings {
		if !g.isGo {
			values = widened(flattened(values))
		}
		sets[i] = parameters{values: map[string]any{}, from: "the file " + file.Name}
		maps.Copy(sets[i].values, values)
		if isList {
			sets[i].from = fmt.Sprintf("item %d of %s", i+1, file.Name)
		}
	}
	return sets, nil
}

// addPath sets the parameters of a directory and, unless that is "", of a file in it.
func (g *generation) addPath(p parameters, prefix, dir, file string) {
	parts := map[string]any{"basename": path.Base(dir), "basenameNormalized": normalize(path.Base(dir))}
	if file != "" {
		parts["filename"] = file
		parts["filenameNormalized"] = normalize(file)
	}
	segments := strings.Split(dir, "/")
	if g.isGo {
		parts["path"] = dir
		parts["segments"] = segments
		if prefix == "" {
			g.add(p, "path", parts)
		} else {
			g.add(p, prefix, map[string]any{"path": parts})
		}
		return
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	g.add(p, name, parts)
	p.values[name] = dir
	for i, segment := range segments {
		p.values[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
}
