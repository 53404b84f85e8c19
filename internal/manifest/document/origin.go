package document

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// source is a file that was read. It holds the text only if that cannot be read again.
type source struct {
	name   string
	text   string
	again  io.ReaderAt
	size   int
	seed   maphash.Seed
	sum    uint64
	reader *Reader
}

var errChanged = errors.New("the file changed after it was read")

func (r *Reader) open(f File) (*source, decoded) {
	d := decode(f.Text)
	src := &source{name: f.Name, size: len(d.text), reader: r}
	if f.Again != nil && !d.utf16 && d.invalid < 0 {
		src.again, src.seed = f.Again, maphash.MakeSeed()
		src.sum = src.hash(d.text)
	} else {
		src.text = d.text
	}
	return src, d
}

func (s *source) hash(text string) uint64 {
	if s.again == nil {
		return 0
	}
	return maphash.String(s.seed, text)
}

// Text returns the whole file.
func (s *source) Text() (string, error) {
	text, err := s.part(0, s.size, s.sum)
	if err != nil {
		return "", fmt.Errorf("read %s again: %w", s.name, err)
	}
	return strings.TrimPrefix(text, byteOrderMark), nil
}

// part returns some of the text, provided that it still has the hash sum.
func (s *source) part(offset, length int, sum uint64) (string, error) {
	if s.again == nil {
		return s.text[offset : offset+length], nil
	}
	var text strings.Builder
	text.Grow(length)
	buffer := make([]byte, min(length+1, 1<<20))
	if _, err := io.CopyBuffer(&text, io.NewSectionReader(s.again, int64(offset), int64(length)), buffer); err != nil {
		return "", err
	}
	if s.hash(text.String()) != sum {
		return "", errChanged
	}
	return text.String(), nil
}

// origin is the place of one object: a piece of a file, or an item within one.
type origin struct {
	source *source
	sum    uint64
	span   span
	// line is the object's first.
	line int32
	// path leads from the piece to the object, if that is in a list which could not be cut into pieces.
	path manifest.Path
	// list is the text above the items, for an item that is a piece of its own.
	list *origin
}

// Start implements manifest.Origin.
func (o *origin) Start() manifest.Location {
	return manifest.Location{File: o.source.name, Line: int(o.line), Source: o.source}
}

// Locate implements manifest.Origin.
func (o *origin) Locate(spot manifest.Spot) manifest.Location {
	// A large piece is better parsed once for all its places.
	if spot.Unquoted && len(o.path) == 0 && o.span.length < largeSize {
		if text, err := o.text(); err == nil {
			if at, found := seek(o.source, piece{span: o.span, text: text}, spot); found {
				return at
			}
		}
	}
	t := o.source.reader.cache.get(cacheKey{o.source, o.span}, func() *tree {
		text, err := o.text()
		if err != nil {
			return nil
		}
		return parse(o.source, piece{span: o.span, text: text})
	})
	if t == nil {
		return manifest.Location{
			File: o.source.name, Line: int(o.line),
			Note: "the file changed during the run, so this is the line where the object began",
		}
	}
	spot.Path = o.path.With(spot.Path...)
	return t.locate(spot)
}

func (o *origin) text() (string, error) {
	return o.source.part(int(o.span.offset), int(o.span.length), o.sum)
}

// SourceComment returns the path in the "# Source:" comment that Helm writes above a document, or "" if the
// document of o has none.
func SourceComment(o manifest.Origin) string {
	ours, ok := o.(*origin)
	if !ok {
		return ""
	}
	if ours.list != nil {
		ours = ours.list
	}
	text, _ := ours.text() // A file that has changed has no comment to trust.
	return sourceComment(text)
}

func (d *draft) sourceComment() string {
	if d.list != nil {
		return SourceComment(d.list)
	}
	return sourceComment(d.piece.text)
}

func sourceComment(text string) string {
	for line := range strings.Lines(text[:skipComments(text, 0)]) {
		if path, found := strings.CutPrefix(line, "# Source: "); found {
			return strings.Clone(strings.TrimSpace(path))
		}
	}
	return ""
}
