package document

import "github.com/manifest-audit/audit/internal/manifest"

// draft is a piece while it is being read. It gets a tree only if the scanner gives up or a problem needs a place.
type draft struct {
	source *source
	piece  piece
	// list is the origin of the list that the piece is an item of.
	list   *origin
	parsed *tree
	sum    uint64
}

func (d *draft) tree() *tree {
	if d.parsed == nil {
		d.parsed = parse(d.source, d.piece)
	}
	return d.parsed
}

// origin returns the origin of the object at path.
func (d *draft) origin(path manifest.Path) *origin {
	if d.sum == 0 {
		d.sum = d.source.hash(d.piece.text)
	}
	c := within(d.piece)
	if len(path) == 0 {
		c.advance(skipComments(c.text, 0))
	} else {
		c.line = d.tree().locate(manifest.Spot{Path: path}).Line
	}
	return &origin{source: d.source, sum: d.sum, span: d.piece.span, line: int32(c.line), path: path, list: d.list}
}

// value returns the piece's value, which is absent if it cannot be read, and what is wrong with its text.
func (d *draft) value() (manifest.Value, []manifest.Problem) {
	scanners := &d.source.reader.scanners
	s, reused := scanners.Get().(*scanner)
	if !reused {
		s = new(scanner)
	}
	value, ok := s.scan(d.piece)
	scanners.Put(s)
	if ok {
		return value, nil
	}
	return d.parsedValue()
}

// parsedValue is value without the scanner.
func (d *draft) parsedValue() (manifest.Value, []manifest.Problem) {
	t := d.tree()
	f := t.fault
	var value manifest.Value
	var remarks []remark
	if t.root != nil {
		value, remarks, f = convert(t.root, len(t.text))
	}
	if f != nil {
		return value, []manifest.Problem{t.faultProblem(f)}
	}
	problems := t.remarkProblems(remarks)
	if t.dropped > 0 {
		problems = append(problems, d.droppedProblem())
	}
	return value, problems
}
