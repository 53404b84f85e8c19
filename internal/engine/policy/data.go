package policy

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

// readData merges the files of --data as OPA's loader does: a directory is a key, and a file's name is not.
func (s *Set) readData() error {
	s.data = map[string]any{}
	seen, total := map[string]bool{}, 0
	for _, named := range s.Data {
		sources, err := find(named, ".json", ".yaml", ".yml")
		if err != nil {
			return err
		}
		if len(sources) == 0 {
			return fmt.Errorf("%s holds no .json, .yaml or .yml file", named)
		}
		for _, src := range sources {
			if seen[src.real] {
				continue
			}
			seen[src.real] = true
			text, err := s.read(src.real, MaxDataSize)
			if total += len(text); total > MaxDataSize {
				err = fmt.Errorf("the data is larger than %d MiB together", MaxDataSize>>20)
			}
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", src.path, err)
			}
			if err := s.addData(src, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Set) addData(src source, text []byte) error {
	name := s.Name(src.path)
	documents, err := new(document.Reader).Documents(document.File{Name: name, Text: string(text)})
	if err != nil || len(documents) == 0 {
		return err
	}
	if len(documents) > 1 && s.Warn != nil {
		s.Warn(documents[1].Origin.Start().String() + ": only the first document of a data file is read, here and by conftest")
	}
	parsed := documents[0].Value
	value := parsed.Any()
	if rel, _ := filepath.Rel(src.named, src.path); filepath.Dir(rel) != "." {
		for _, key := range slices.Backward(strings.Split(filepath.ToSlash(filepath.Dir(rel)), "/")) {
			value = map[string]any{key: value}
		}
	}
	mapping, ok := value.(map[string]any)
	if !ok {
		return fmt.Errorf("%s:1: a file at the top of the data must be a mapping, not %s", name, parsed.Kind())
	}
	if _, ours := mapping["audit"]; ours {
		return fmt.Errorf("%s:1: data.audit is audit's own; use another key", name)
	}
	if key, clash := merge(s.data, mapping); clash {
		return fmt.Errorf("%s:1: merge error: another file sets data.%s too", name, key)
	}
	return nil
}

// merge adds from to into, or returns the first key for which both have something other than a mapping.
func merge(into, from map[string]any) (key string, clash bool) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if _, taken := into[key]; !taken {
			into[key] = from[key]
			continue
		}
		a, _ := into[key].(map[string]any)
		b, _ := from[key].(map[string]any)
		if a == nil || b == nil {
			return key, true
		}
		if inner, clash := merge(a, b); clash {
			return key + "." + inner, true
		}
	}
	return "", false
}
