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
	"github.com/manifest-audit/audit/internal/walker/source"
)

type fileIn struct {
	files *repository.Files
	name  string
}

func (s *set) answer(ctx context.Context, q question) answer {
	matches, obstacle := s.matchesOf(ctx, manifest.Field{Value: q.Generator, Object: s.owner, Path: q.At})
	if obstacle != nil {
		s.report(obstacle, s.branches[q.Branch])
	}
	return answer{Key: q.key(), Matches: matches, IsUnknown: obstacle != nil}
}

func (s *set) matchesOf(ctx context.Context, generator manifest.Field) ([]match, *derive.Obstacle) {
	patterns, isFiles := patternsOf(generator)
	how := byDirectory
	if isFiles {
		how = s.fileSyntax()
	}
	hasMatch := func(files *repository.Files) bool {
		names, obstacle := s.namesIn(files, patterns, how)
		return len(names) > 0 || obstacle != nil
	}
	files, obstacle := s.Repositories.Open(ctx, s.seen, generator.Field("repoURL"), generator.Field("revision"), hasMatch)
	if obstacle != nil {
		return nil, obstacle
	}
	names, obstacle := s.namesIn(files, patterns, how)
	if obstacle != nil {
		return nil, obstacle
	}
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

// fileSyntax returns the one that the controller is set up for.
// https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/Generators-Git-File-Globbing/
func (s *set) fileSyntax() syntax {
	for _, settings := range s.seen.Select("ConfigMap", func(o *manifest.Object) bool { return o.Name == "argocd-cmd-params-cm" }) {
		setting := settings.Value.Get("data", "applicationsetcontroller.enable.new.git.file.globbing")
		if isOn, _ := strconv.ParseBool(setting.Text()); isOn {
			return byDoublestar
		}
	}
	return byPathspec
}

// namesIn returns what some pattern matches and no excluding one does, in order.
func (s *set) namesIn(files *repository.Files, patterns manifest.Field, how syntax) ([]string, *derive.Obstacle) {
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
