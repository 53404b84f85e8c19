package remote

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// load reads what a request is pinned to from the cache.
func (r *Resolver) load(request Request) (*Content, error) {
	pin, found := r.Pin(request)
	if !found {
		return nil, errNotPinned
	}
	content := &Content{Request: request, IsFetched: true, IsElsewhere: true}
	id := fmt.Sprint(request.ID(), pin, request.MediaType, request.Submodules)
	if request.Kind == File {
		text, err := r.Cache.Blob(pin.Digest)
		if err != nil {
			return nil, notCached(err)
		}
		// The name in the tree is ours, since that of the URL could be anything.
		const name = "download.yaml"
		top := source.MemoryDir()
		_, _ = top.Put(name, source.MemoryFile(text)) // The directory is empty.
		tree, dir := r.Tree.Attach(id, "", top)
		address, _, _ := strings.Cut(request.Key(), "?")
		content.Path = filepath.Join(dir, name)
		content.Tree = tree.Labelled(content.Path, address)
		return content, nil
	}
	top, err := r.unpack(request, pin, 0)
	if err != nil {
		return nil, err
	}
	content.Tree, content.Path = r.Tree.Attach(id, label(request, pin), top)
	if request.Kind != Git {
		content.Path = filepath.Join(content.Path, chartDir(top))
	}
	return content, nil
}

// Unpacked returns the files of a stand-in that is an archive, as if that had been fetched.
func (c *Content) Unpacked() (*Content, error) {
	packed, err := c.Tree.ReadFile(c.Path, MaxChartSize)
	if err != nil {
		return nil, err
	}
	unpacked, err := unpack(bytes.NewReader(packed), MaxUnpackedChart)
	if err != nil {
		return nil, err
	}
	tree, top := c.Tree.Attach(c.Path, c.Tree.ReportPath(c.Path), unpacked.top)
	return &Content{Request: c.Request, Tree: tree, Path: filepath.Join(top, chartDir(unpacked.top)), IsFetched: true, IsElsewhere: true}, nil
}

// chartDir returns the directory that a packaged chart is wrapped in, or "" for any other archive.
func chartDir(top *source.Memory) string {
	entries, _ := top.ReadDir(".") // The top is a directory.
	if len(entries) != 1 {
		return ""
	}
	if _, err := top.Lstat(entries[0].Name() + "/Chart.yaml"); err != nil {
		return ""
	}
	return entries[0].Name()
}

// Limits on the submodules of one repository, which can name each other.
const (
	maxSubmoduleDepth = 3
	maxSubmodules     = 50
)

func (r *Resolver) unpack(request Request, pin Pin, depth int) (*source.Memory, error) {
	var unpacked archive
	err := r.Cache.readArchive(request, pin, func(compressed io.Reader, maxUnpacked int64) (err error) {
		unpacked, err = unpack(compressed, maxUnpacked)
		return err
	})
	if err != nil {
		return nil, notCached(err)
	}
	if !request.Submodules || len(unpacked.submodules) == 0 {
		return unpacked.top, nil
	}
	if depth == maxSubmoduleDepth || len(unpacked.submodules) > maxSubmodules {
		return nil, fmt.Errorf("has more than %d submodules, or more than %d levels of them", maxSubmodules, maxSubmoduleDepth)
	}
	var firstErr error
	for _, s := range unpacked.submodules {
		// The others are asked for even after one is missing, so that one round of fetching gets them all.
		if err := r.addSubmodule(unpacked.top, request, s, depth); firstErr == nil {
			firstErr = err
		}
	}
	return unpacked.top, firstErr
}

func (r *Resolver) addSubmodule(top *source.Memory, parent Request, s submodule, depth int) error {
	request := Request{Kind: Git, URL: submoduleURL(parent.URL, s.url), Revision: Revision{ByCommit, s.commit}, Submodules: true}
	r.Ask(request)
	pin, found := r.Pin(request)
	if !found {
		return &Missing{Request: request, Cause: errNotPinned, command: r.Command}
	}
	files, err := r.submodules.Get(submoduleKey{request, depth}, func() (*source.Memory, error) { return r.unpack(request, pin, depth+1) })
	if _, isDeeper := err.(*Missing); err != nil && !isDeeper { //nolint:errorlint // unpack wraps no Missing.
		return &Missing{Request: request, Cause: err, command: r.Command}
	}
	if err != nil {
		return err
	}
	_, err = top.Put(s.path, files)
	return err
}

type submoduleKey struct {
	request Request
	depth   int
}

// submoduleURL resolves a URL that is relative to the repository's own.
// https://git-scm.com/docs/gitmodules/2.39.0#Documentation/gitmodules.txt-submoduleltnamegturl
func submoduleURL(parent, url string) string {
	if !strings.HasPrefix(url, "./") && !strings.HasPrefix(url, "../") {
		return url
	}
	own := parseAddress(parent).path
	start := parent[:max(strings.LastIndex(parent, own), 0)]
	return start + strings.TrimPrefix(path.Join("/", own, url), "/")
}
