package document

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/manifest-audit/audit/internal/manifest"
)

// listHeader is what a list says about its items.
type listHeader struct {
	// apiVersion and kind are for items that have neither. A plain List gives no kind.
	apiVersion, kind string
	paged            bool
}

// headerOf reports whether value is a list of objects, and not an object whose kind happens to end in List.
func headerOf(value manifest.Value) (*listHeader, bool) {
	kind, isList := strings.CutSuffix(value.Get("kind").Str(), "List")
	if !isList {
		return nil, false
	}
	header := &listHeader{value.Get("apiVersion").Str(), kind, value.Get("metadata", "continue").Str() != ""}
	if kind == "Resource" {
		header.kind = ""
	}
	items := value.Get("items").Kind()
	return header, header.apiVersion != "" && (items == manifest.List || items == manifest.Null || items == manifest.Absent && kind == "")
}

// complete gives an item the type of its list, as in the output of kubectl get --raw.
func (l *listHeader) complete(item manifest.Value) manifest.Value {
	if l.kind == "" || item.Kind() != manifest.Map || item.Get("kind").Text() != "" && item.Get("kind").IsSet() ||
		item.Get("apiVersion").Str() != "" {
		return item
	}
	var b manifest.Builder
	mapping := b.Open(manifest.Map)
	b.Key("apiVersion")
	b.Str(l.apiVersion)
	b.Key("kind")
	b.Str(l.kind)
	for key, value := range item.Entries() {
		if key != "apiVersion" && key != "kind" {
			b.Key(key)
			b.Value(value)
		}
	}
	b.Close(mapping)
	return b.Finish()
}

// readList reads a list item by item, so that the export of a whole cluster costs what the same objects would as
// documents. It reports false, having added nothing, if the piece has to be read whole.
func (s *source) readList(p piece, h *harvest) bool {
	if p.fault != nil {
		return false
	}
	cutItems := cutYAMLItems
	if p.syntax == jsonValue {
		cutItems = cutJSONItems
	}
	above, items, rest := cutItems(p)
	if len(items) == 0 || len(items) > maxDocuments {
		return false
	}
	if p.syntax == yamlDocument {
		// What looked like the key may be inside a quoted string, and then the text above it does not parse.
		if _, problems := (&draft{source: s, piece: above}).value(); len(problems) > 0 {
			return false
		}
	}
	shell := above
	shell.text += rest
	value, problems := (&draft{source: s, piece: shell}).value()
	header, isList := headerOf(value)
	if !isList || len(problems) > 0 || value.Get("items").Len() > 0 || value.Get("serverVersion").IsSet() {
		return false
	}
	list := (&draft{source: s, piece: above}).origin(nil)
	// An item that fails alone may use an anchor of another, so the verdict is the whole document's if that can be had.
	canRetry := tooMuchToParse(p.text) == nil
	var failed atomic.Bool
	all := s.readAll(items, func(s *source, item piece, h *harvest) {
		if canRetry && failed.Load() {
			return
		}
		before := len(h.Problems)
		h.read(&draft{source: s, piece: item, list: list}, header)
		if slices.ContainsFunc(h.Problems[before:], isUnparsed) {
			failed.Store(true)
		}
	})
	if canRetry && failed.Load() {
		return false
	}
	h.add(all)
	return true
}

// cutYAMLItems cuts up the block sequence under a top-level items key. The text above the items and the rest after
// them make the same document with no items.
func cutYAMLItems(p piece) (above piece, items []piece, rest string) {
	const key = "items:"
	text, at := p.text, 0
	if !strings.HasPrefix(text, key) {
		if at = strings.Index(text, "\n"+key) + 1; at == 0 {
			return above, nil, ""
		}
	}
	first := skipComments(text, at+len(key))
	start := strings.LastIndexByte(text[:first], '\n') + 1
	if start <= at {
		return above, nil, ""
	}
	c, indent := within(p), first-start
	above = c.cut(0, start, yamlDocument)
	for i := start; ; i = lineAfter(text, i) {
		content := i
		for content < len(text) && text[content] == ' ' {
			content++
		}
		if content < len(text) && (content-i > indent || strings.IndexByte("#\r\n\t", text[content]) >= 0) {
			continue
		}
		if i > start {
			items = append(items, c.cut(start, i, yamlItem))
		}
		if start = i; content-i == indent && isDash(text[content:]) && len(items) <= maxDocuments {
			continue
		}
		if content > i && content < len(text) || isDash(text[content:]) {
			return above, nil, ""
		}
		return above, items, text[i:]
	}
}

// isDash reports whether text starts with the dash of a block sequence's item.
func isDash(text string) bool {
	return len(text) > 1 && text[0] == '-' && (text[1] == ' ' || text[1] == '\n' || text[1] == '\r')
}

// cutJSONItems is cutYAMLItems for a JSON object whose items are all objects.
func cutJSONItems(p piece) (above piece, items []piece, rest string) {
	text := p.text
	i := findJSONItems(text)
	if i < 0 {
		return above, nil, ""
	}
	c := within(p)
	above = c.cut(0, i, jsonValue)
	for len(items) <= maxDocuments {
		if i = skipSpace(text, i); i == len(text) {
			break
		}
		end := endOfJSON(text, i)
		if end < 0 {
			break
		}
		items = append(items, c.cutJSON(i, end))
		if i = skipSpace(text, end); strings.HasPrefix(text[i:], "]") {
			return above, items, text[i:]
		}
		if !strings.HasPrefix(text[i:], ",") {
			break
		}
		i++
	}
	return above, nil, ""
}

// findJSONItems returns the offset just inside the array at the top-level key "items", or -1.
func findJSONItems(text string) int {
	const key = `"items"`
	if !strings.Contains(text, key) {
		return -1
	}
	for i := 1; i > 0 && i < len(text); {
		switch text[i] {
		case '{', '[':
			i = endOfJSON(text, i)
		case '"':
			if colon := skipSpace(text, min(i+len(key), len(text))); strings.HasPrefix(text[i:], key) && strings.HasPrefix(text[colon:], ":") {
				if open := skipSpace(text, colon+1); strings.HasPrefix(text[open:], "[") {
					return open + 1
				}
			}
			i = endOfString(text, i)
		default:
			i++
		}
	}
	return -1
}
