package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// stageOf returns the full name of the stage that a word stands for, or "" if it is none of the usual ones.
func stageOf(word string) string {
	switch word = strings.ToLower(word); word {
	case "dev", "development":
		return "development"
	case "test", "testing":
		return "testing"
	case "stg", "stage", "staging":
		return "staging"
	case "prd", "prod", "production":
		return "production"
	case "qa", "uat", "sandbox", "preprod", "nonprod":
		return word
	}
	return ""
}

func isStage(word string) bool { return stageOf(word) != "" }

// hasStage reports whether a name has a stage in it, as prod-eu1 does.
func hasStage(name string) bool { return slices.ContainsFunc(words(name), isStage) }

// sameName reports whether two names are equal, or are spellings of one stage.
func sameName(a, b string) bool { return a == b || isStage(a) && stageOf(a) == stageOf(b) }

// liesBeside reports whether some directory has both labels among its entries, which makes them alternatives.
func (l *label) liesBeside(other *label) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(l.parents)), func(parent string) bool { return other.parents[parent] })
}

// narrows reports whether the label is a stage with more after it, as prod-eu is of prod, and no alternative to that stage.
func (l *label) narrows(stage *label) bool {
	return l.isQualifiedStage() && sameName(stage.name, words(l.name)[0]) && !l.liesBeside(stage)
}

func (l *label) isQualifiedStage() bool {
	return !isStage(l.name) && hasStage(l.name) && isStage(words(l.name)[0])
}

// mergeSpellings makes one label of those for one stage, such as web/prod and db/production. It keeps the commonest.
func (s *survey) mergeSpellings() {
	stages := slices.DeleteFunc(slices.Collect(maps.Values(s.labels)), func(l *label) bool { return !isStage(l.name) })
	slices.SortFunc(stages, func(a, b *label) int { return cmp.Or(len(b.parents)-len(a.parents), cmp.Compare(a.name, b.name)) })
	merged := map[*label]*label{}
	for i, l := range stages {
		takes := func(kept *label) bool {
			return merged[kept] == nil && sameName(kept.name, l.name) && !kept.liesBeside(l)
		}
		if j := slices.IndexFunc(stages[:i], takes); j >= 0 {
			kept := stages[j]
			merged[l] = kept
			maps.Copy(kept.parents, l.parents)
			kept.isDeclared = kept.isDeclared || l.isDeclared
			kept.isCluster = kept.isCluster || l.isCluster
		}
	}
	for _, u := range s.units {
		written := u.labels
		u.labels = nil
		for _, l := range written {
			u.addLabel(cmp.Or(merged[l], l))
		}
	}
}
