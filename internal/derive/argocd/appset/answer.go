package appset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/source"
)

type fileIn struct {
	files *repository.Files
	name  string
}

// An opened is a repository, or why it cannot be read.
type opened struct {
	files    *repository.Files
	obstacle *derive.Obstacle
}

func (s *set) answers(ctx context.Context, questions []question) []answer {
	byPlace := map[string][]manifest.Field{}
	for _, q := range questions {
		byPlace[q.place()] = append(byPlace[q.place()], s.generatorOf(q))
	}
	var repositories once.Map[string, opened]
	answers := make([]answer, len(questions))
	for i, q := range questions {
		o := repositories.Get(q.place(), func() opened { return s.open(ctx, byPlace[q.place()]) })
		answers[i].Key = q.key()
		if o.obstacle == nil {
			answers[i].Matches, o.obstacle = s.matchesIn(o.files, s.generatorOf(q))
		}
		if o.obstacle != nil {
			answers[i].IsUnknown = true
			s.report(o.obstacle, s.branches[q.Branch])
		}
	}
	return answers
}

func (s *set) generatorOf(q question) manifest.Field {
	return manifest.Field{Value: q.Generator, Object: s.owner, Path: q.At}
}

// open returns the repository of the forms that a matrix gives one generator. One match for any of them shows that it may
// be the work tree.
func (s *set) open(ctx context.Context, forms []manifest.Field) opened {
	hasMatch := func(files *repository.Files) bool {
		return slices.ContainsFunc(forms, func(generator manifest.Field) bool {
			names, obstacle := s.namesIn(files, generator)
			return len(names) > 0 || obstacle != nil
		})
	}
	files, obstacle := s.Repositories.Open(ctx, s.seen, forms[0].Field("repoURL"), forms[0].Field("revision"), hasMatch)
	return opened{files, obstacle}
}

func (s *set) matchesIn(files *repository.Files, generator manifest.Field) ([]match, *derive.Obstacle) {
	names, obstacle := s.namesIn(files, generator)
	if obstacle != nil {
		return nil, obstacle
	}
	patterns, isFiles := patternsOf(generator)
	matches := make([]match, len(names))
	for i, name := range names {
		matches[i].Name = name
		if !isFiles {
			continue
		}
		if matches[i].Text, obstacle = s.textOf(fileIn{files, name}, patterns); obstacle != nil {
			return nil, obstacle
		}
	}
	return matches, nil
}

// fileSyntaxIn returns the one that the controller is set up for.
// https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/Generators-Git-File-Globbing/
func fileSyntaxIn(seen *derive.Lookup) syntax {
	for _, settings := range seen.Select("ConfigMap", func(o *manifest.Object) bool { return o.Name == "argocd-cmd-params-cm" }) {
		setting := settings.Value.Get("data", "applicationsetcontroller.enable.new.git.file.globbing")
		if isOn, _ := strconv.ParseBool(setting.Text()); isOn {
			return byDoublestar
		}
	}
	return byPathspec
}

// namesIn returns what some pattern matches and no excluding one does, in order.
func (s *set) namesIn(files *repository.Files, generator manifest.Field) ([]string, *derive.Obstacle) {
	patterns, isFiles := patternsOf(generator)
	how := byDirectory
	if isFiles {
		how = s.fileSyntax()
	}
	included, excluded := map[string]bool{}, map[string]bool{}
	for item := range patterns.Elements() {
		at, into := item.Field("path"), included
		if item.Get("exclude").IsTrue() {
			into = excluded
		}
		if obstacle := how.refuses(at); obstacle != nil {
			return nil, obstacle
		}
		wanted := search{files, how, at.Str()}
		found := s.listings.Get(wanted, wanted.run)
		if found.err != nil {
			return nil, argo.NotFollowed(at, found.err.Error())
		}
		if obstacle := files.Unseen(at, found.emptyDirs...); obstacle != nil {
			return nil, obstacle
		}
		for _, name := range found.names {
			into[name] = true
		}
	}
	maps.DeleteFunc(included, func(name string, _ bool) bool { return excluded[name] })
	return slices.Sorted(maps.Keys(included)), nil
}

func (s *set) textOf(file fileIn, at manifest.Field) (string, *derive.Obstacle) {
	absolute := file.files.Path(file.name)
	if obstacle := file.files.Unseen(at, absolute); obstacle != nil {
		return "", obstacle
	}
	s.result.Reads = append(s.result.Reads, file.files.Own(file.files.Tree.RealPath(absolute))...)
	text, err := s.texts.Get(file, func() (string, error) {
		text, err := file.files.Tree.ReadFile(absolute, maxSetBytes)
		return string(text), err
	})
	if err != nil {
		return "", derive.Mistake(argo.RuleInvalidObject, at, "%s cannot be generated: the file %s %s", s.owner.Label(), file.name, source.Explain(err))
	}
	if s.read += len(text); s.read > maxSetBytes {
		return "", tooMuch(at, fmt.Sprintf("its git generators read more than %d MiB", maxSetBytes>>20))
	}
	return text, nil
}
