package compile

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
)

// stampedChild compiles the Graph that a template makes, as far as it is known before the parent is evaluated, and
// reports its problems at the parent's lines.
func (u *unit) stampedChild(n *Node) {
	body := n.Content.Value
	if n.Body != graph.Template || n.Fields == nil || u.Dialect.HasSchema || u.depth >= MaxDepth || u.overrun != nil ||
		body.Get("apiVersion").Str() != u.Dialect.APIVersion || body.Get("kind").Str() != u.Dialect.Kind {
		return
	}
	s := stripper{placeholder: graph.DynPlaceholder, dialect: u.Dialect, moves: map[string][]move{}}
	if u.Dialect.Refining && n.Repeats {
		s.placeholder = graph.TextPlaceholder
	}
	s.field(n.Fields)
	value := s.out.Finish()
	if !u.Dialect.IsSettled(value) {
		return
	}
	n.Stamped = true
	child := &Definition{Object: manifest.NewObject(value, nil), Dialect: u.Dialect}
	u.compile(child, u.depth+1, u.budget)
	for _, problem := range child.List {
		if problem.Code == graph.UnknownKind {
			if u.unknownKinds[problem.Subject] {
				continue
			}
			u.unknownKinds[problem.Subject] = true
		}
		problem.Spot = s.inParent(n, problem.Spot)
		for i := range problem.Related {
			problem.Related[i].Spot = s.inParent(n, problem.Related[i].Spot)
		}
		// The parent has seen the keys of its own body.
		if last := len(problem.Path) - 1; problem.Code == graph.IgnoredKey && scan.Has(problem.Path[last:].String()) {
			continue
		}
		u.Append(problem)
	}
	if child.Invalid && u.budget.Spent > MaxWork {
		u.overrun = &manifest.Spot{} // The child has reported it.
	}
}

// stripper writes a body as the child will see it: one level of deferral less, and placeholders for the rest.
type stripper struct {
	dialect     *graph.Dialect
	placeholder string
	out         manifest.Builder
	// moves are, for each string by its path in the child, where its stretches came from.
	moves map[string][]move
}

// move says that the child's text from offset on was made from a part of the parent's.
type move struct {
	offset int
	part   *Part
	// from is where that text is in the parent's string, or -1 if it is not there letter for letter.
	from int
}

func (s *stripper) field(f *Field) {
	switch {
	case f.Text != nil:
		s.text(f)
	case f.Children == nil:
		s.out.Value(f.Value)
	default:
		collection := s.out.Open(f.Value.Kind())
		for _, child := range f.Children {
			if f.Value.Kind() == manifest.Map {
				s.out.Key(child.Key)
			}
			s.field(child)
		}
		s.out.Close(collection)
	}
}

func (s *stripper) text(f *Field) {
	var text strings.Builder
	offset, key := 0, f.Within.String()
	for i := range f.Text.Parts {
		part := &f.Text.Parts[i]
		piece, from := s.piece(part)
		s.moves[key] = append(s.moves[key], move{offset, part, from})
		offset += utf8.RuneCountInString(piece)
		text.WriteString(piece)
	}
	s.out.Str(text.String())
}

func (s *stripper) piece(part *Part) (text string, from int) {
	switch part.Kind {
	case scan.Text, scan.Deferred:
		// What an outer parent computes has its real value by the time that this child is precompiled.
		return strings.ReplaceAll(part.Content, graph.TextPlaceholder, graph.DynPlaceholder), part.offset
	case scan.Expression:
		if part.Syntax == nil || s.dialect.Syntax.Deferral {
			break
		}
		literal, ok := part.Syntax.StringLiteral()
		if !ok {
			break
		}
		if at := strings.Index(part.Content, literal); at >= 0 {
			return literal, part.offset + utf8.RuneCountInString(part.Content[:at])
		}
		return literal, -1
	default: // The parent has reported it, and the child would again.
	}
	return s.placeholder, -1
}

// inParent translates a spot of the child.
func (s *stripper) inParent(n *Node, spot manifest.Spot) manifest.Spot {
	moved := spot
	moved.Path = n.Content.Path.With(spot.Path...)
	for _, m := range s.moves[spot.Path.String()] {
		switch {
		case spot.Length == 0 || m.offset > spot.Offset:
		case m.from < 0:
			moved.Offset, moved.Length = m.part.Spot.Offset, m.part.Spot.Length
		default:
			moved.Offset, moved.Length = m.from+spot.Offset-m.offset, spot.Length
		}
	}
	return moved
}
