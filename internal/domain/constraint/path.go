package constraint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Path leads to one reading of a snapshot: Type.subtype.key or Type.subtype[selector].key.
type Path struct {
	Type     string    `json:"type"`
	Subtype  string    `json:"subtype"`
	Selector *Selector `json:"selector,omitempty"`
	Key      string    `json:"key"`
}

// Selector picks one item of a subtype: the one whose Field reads Value, or else the one at Index.
type Selector struct {
	Index int    `json:"index"`
	Field string `json:"field,omitempty"`
	Value string `json:"value,omitempty"`
}

// ParsePath reads a constraint's name.
func ParsePath(name string) (Path, error) {
	if _, err := trimmed(name); err != nil {
		return Path{}, err
	}
	var p Path
	var rest string
	p.Type, rest, _ = strings.Cut(name, ".")
	types := []string{"K8s", "GPU", "OS", "SystemD", "NodeTopology", "NetworkTopology"}
	if !slices.Contains(types, p.Type) {
		return Path{}, fmt.Errorf("its type %s is not one of %s", quote(p.Type), strings.Join(types, ", "))
	}
	end := strings.IndexAny(rest, ".[")
	switch {
	case end < 0:
		p.Subtype = rest
	case rest[end] == '[':
		selector, key, err := cutSelector(rest[end+1:])
		if err != nil {
			return Path{}, err
		}
		p.Subtype, p.Selector, p.Key = rest[:end], selector, key
	default:
		if p.Type == "SystemD" { // The dots are in the unit's name, not in the key.
			end = strings.LastIndexByte(rest, '.')
		}
		p.Subtype, p.Key = rest[:end], rest[end+1:]
	}
	switch {
	case p.Subtype == "":
		return Path{}, errors.New("it has no subtype")
	case p.Key == "":
		return Path{}, errors.New("it has no key")
	}
	return p, nil
}

// cutSelector reads what follows the opening bracket.
func cutSelector(text string) (*Selector, string, error) {
	inside, after, closed := strings.Cut(text, "]")
	if !closed {
		return nil, "", errors.New("its [ is never closed")
	}
	key, dotted := strings.CutPrefix(after, ".")
	if !dotted {
		return nil, "", errors.New("its selector is not followed by .key")
	}
	if field, value, _ := strings.Cut(inside, "="); field != "" && value != "" {
		return &Selector{Field: field, Value: value}, key, nil
	}
	if index, err := strconv.Atoi(inside); err == nil && index >= 0 {
		return &Selector{Index: index}, key, nil
	}
	return nil, "", fmt.Errorf("its selector %s is neither an index from 0 nor field=text", quote(inside))
}

// String writes the path as ParsePath reads it.
func (p Path) String() string { return p.container() + "." + p.Key }

// container is the path without its key.
func (p Path) container() string {
	switch name := p.Type + "." + p.Subtype; {
	case p.Selector == nil:
		return name
	case p.Selector.Field == "":
		return fmt.Sprintf("%s[%d]", name, p.Selector.Index)
	default:
		return fmt.Sprintf("%s[%s=%s]", name, p.Selector.Field, p.Selector.Value)
	}
}

// Nearest returns the first of the paths that are fewest edits from name, or "" if all are more than two away. Paths
// are long and alike, so a distance that grows with the length would suggest strangers.
func Nearest(name string, paths []string) string {
	const maxEdits = 2
	best, least := "", maxEdits+1
	if len(name) > maxQuoted {
		return best
	}
	for _, path := range paths {
		if gap := len(path) - len(name); gap <= -least || gap >= least {
			continue
		}
		if edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(path)); edits < least {
			best, least = path, edits
		}
	}
	return best
}
