// Package document turns the bytes of a file into objects, read the way kubectl reads them, and finds the line on
// which any of their fields was written. It opens no file itself.
//
// A file is decoded to UTF-8 and cut into pieces: documents, and the items of lists. Each piece becomes a value on
// its own, through the scanner if it is ordinary and through kyaml's parser if not. No positions are kept: an origin
// parses its one piece again when a finding needs a line.
package document

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The rules that reading raises.
const (
	RuleParseError      = "input/parse-error"
	RuleUnreadable      = "input/unreadable"
	RuleDroppedContent  = "input/dropped-content"
	RuleInvalidMetadata = "input/invalid-metadata"
	RuleNotAManifest    = "input/not-a-manifest"
	RuleDuplicateKey    = "input/duplicate-key"
	RuleMergeOrder      = "input/merge-order"
	RuleUnrendered      = "input/unrendered"
	RuleEncoding        = "input/encoding"
)

// The limits on input. The API server takes no object above 3 MiB, so none of them is near a real manifest.
const (
	// MaxFileSize is the most bytes in one file or stream.
	MaxFileSize = 256 << 20
	// maxDocuments is the most documents in a file. A list with more items than this counts as one document.
	maxDocuments = 500_000
	// maxDocumentSize is the most bytes in a document. The items of a list count one by one.
	maxDocumentSize = 16 << 20
	// maxNodes is the most keys and values in a document that the scanner cannot read. Each takes the parser 200 bytes.
	maxNodes = 1_000_000
	// maxDepth is the deepest nesting of mappings and lists.
	maxDepth = 1000
	// maxAliasGrowth is how many times its own size aliases may add to a document, up to maxDocumentSize.
	maxAliasGrowth = 100
)

// File is a file or stream to be read.
type File struct {
	// Name is the path to report.
	Name string
	Text string
	// Walked says that the file was found in a directory. Unlike one that the user named, it may be something else
	// than a manifest without that being a problem.
	Walked bool
	// MayBePatch says that a walk found it below a kustomization's directory, where a part of an object is no mistake.
	MayBePatch bool
	// Again, if set, reads the same bytes later, so that Text need not stay in memory.
	Again io.ReaderAt
}

// Reader reads files. The origins that it makes share one bounded cache of parsed documents. The zero Reader is
// ready, and safe for concurrent use.
type Reader struct {
	cache    cache
	scanners sync.Pool
}

// Read returns the objects in text, which is taken as a file that the user named.
func Read(name string, text []byte) manifest.Input {
	return new(Reader).Read(File{Name: name, Text: string(text)})
}

// Read returns the objects in a file, with what is wrong with it and what was passed over.
func (r *Reader) Read(f File) manifest.Input {
	if len(f.Text) > MaxFileSize {
		return TooLarge(f, "")
	}
	src, decoded := r.open(f)
	if strings.HasPrefix(decoded.text, lfsPointerStart) {
		return lfsPointer(f)
	}
	pieces := split(decoded.text)
	var all harvest
	all.Problems = decoded.problems(src, pieces)
	all.add(src.readAll(pieces, (*source).readDocument))
	return all.settle(f, decoded.text)
}

// TooLarge returns what Read does for a file above MaxFileSize. The start of its text is enough, with a digest of the whole.
func TooLarge(f File, digest string) manifest.Input {
	var all harvest
	all.Problems = []manifest.Problem{{
		Rule:     RuleParseError,
		Message:  fmt.Sprintf("%s is larger than the limit of %d MiB for one file", f.Name, MaxFileSize>>20),
		Help:     "Split it into several files.",
		Location: manifest.Location{File: f.Name, Line: 1},
		Lost:     true,
		Digest:   digest,
	}}
	return all.settle(f, f.Text)
}

// Document is one value of any shape, such as a kustomization or a patch.
type Document struct {
	Value  manifest.Value
	Origin manifest.Origin
}

// Error says where and why a text could not be read.
type Error struct {
	Location manifest.Location
	Message  string
}

func (e *Error) Error() string { return e.Location.String() + ": " + e.Message }

// Documents returns the documents of a file that are not empty, whatever their shape and with lists left whole. It
// stops with an *Error at the first that cannot be read, or that kubectl would read only in part.
func (r *Reader) Documents(f File) ([]Document, error) {
	src, decoded := r.open(f)
	var documents []Document
	for _, p := range split(decoded.text) {
		d := &draft{source: src, piece: p}
		value, problems := d.value()
		if err := firstError(problems); err != nil {
			return documents, err
		}
		if value.IsSet() {
			documents = append(documents, Document{value, d.origin(nil)})
		}
	}
	return documents, nil
}

func firstError(problems []manifest.Problem) error {
	for _, p := range problems {
		if p.Lost || p.Rule == RuleDroppedContent {
			return &Error{p.Location, p.Message}
		}
	}
	return nil
}

// ParseValue returns the one JSON or YAML value in text, which is null if the text is empty. An error is an *Error.
func ParseValue(name string, text []byte) (manifest.Value, error) {
	documents, err := new(Reader).Documents(File{Name: name, Text: string(text)})
	switch {
	case err != nil:
		return manifest.Value{}, err
	case len(documents) > 1:
		return manifest.Value{}, &Error{documents[1].Origin.Start(), "expected one document, but a second starts here"}
	case len(documents) == 1:
		return documents[0].Value, nil
	}
	return manifest.ValueOf(nil)
}

// HasComment reports whether a comment of a YAML text holds the marker, as opposed to one of its values.
func HasComment(text, marker string) bool {
	if !strings.Contains(text, marker) {
		return false
	}
	documents, err := new(Reader).Documents(File{Text: text})
	if err != nil {
		// Without a parse, only a line that is not indented is sure to be outside a block of text.
		return slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
			return strings.HasPrefix(strings.TrimPrefix(line, byteOrderMark), "#") && strings.Contains(line, marker)
		})
	}
	inValues := 0
	for _, d := range documents {
		inValues += strings.Count(d.Value.String(), marker)
	}
	return strings.Count(text, marker) > inValues
}
