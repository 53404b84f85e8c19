package remote

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// Cache holds what was fetched, by its content, so that any number of repositories and processes can share it.
//
//	v1/blobs/sha256/HEX    a chart's archive, a layer, an OCI manifest or a file, as it was downloaded
//	v1/git/KEYHASH/COMMIT  a commit's files, as a tar archive; gzip's checksum shows damage to it
//	v1/refs/REQUESTHASH    the last pin of a request of a base, as JSON
//	v1/tmp/                downloads under way
type Cache struct {
	// Dir is empty if the user has no cache directory. Nothing is cached then.
	Dir string
}

// FindCache returns the cache in dir, else in $AUDIT_CACHE, else in the user's cache directory.
func FindCache(dir string) Cache {
	dir = cmp.Or(dir, os.Getenv("AUDIT_CACHE"))
	if home, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(home, "audit")
	}
	return Cache{dir}
}

var errNoCache = errors.New("there is no cache directory; name one with --cache or AUDIT_CACHE")

// ErrWrongDigest says that content is not what its digest promised.
var ErrWrongDigest = errors.New("its content does not match its digest")

func blobName(digest string) string { return "blobs/sha256/" + strings.TrimPrefix(digest, "sha256:") }

func commitName(key, commit string) string {
	return fmt.Sprintf("git/%x/%s", sha256.Sum256([]byte(key)), commit)
}

func refName(id ID) string {
	return fmt.Sprintf("refs/%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(id.Kind), id.Key, id.Name, id.Ask})))
}

func (c Cache) path(name string) string { return filepath.Join(c.Dir, "v1", filepath.FromSlash(name)) }

// read gives an entry to use.
func (c Cache) read(name string, use func(io.Reader) error) error {
	if c.Dir == "" {
		return errNoCache
	}
	// A pipe in a cache that a CI job restored would be waited for without end.
	if info, err := os.Stat(c.path(name)); err == nil && !info.Mode().IsRegular() {
		return source.ErrIrregular
	}
	file, err := os.Open(c.path(name))
	if err != nil {
		return source.Cause(err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return use(file)
}

// readBlob gives a blob to use, and then checks its digest. What use made of it counts only if there is no error.
func (c Cache) readBlob(digest string, limit int64, use func(io.Reader) error) error {
	return c.read(blobName(digest), func(file io.Reader) error {
		hash := sha256.New()
		hashed := io.TeeReader(io.LimitReader(file, limit), hash)
		useErr := use(hashed)
		if _, err := io.Copy(io.Discard, hashed); err != nil || fmt.Sprintf("sha256:%x", hash.Sum(nil)) != digest {
			return ErrWrongDigest
		}
		return useErr
	})
}

// Blob returns a file or a manifest, if the cache has it whole.
func (c Cache) Blob(digest string) (text []byte, err error) {
	if !IsDigest(digest) {
		return nil, ErrWrongDigest
	}
	err = c.readBlob(digest, MaxFileSize, func(blob io.Reader) (err error) {
		text, err = io.ReadAll(blob)
		return err
	})
	return text, err
}

// Ref returns the pin that `audit fetch --base` last recorded for a request.
func (c Cache) Ref(request Request) (Pin, bool) {
	const maxRefSize = 4096
	var pin Pin
	err := c.read(refName(request.ID()), func(file io.Reader) error { return json.NewDecoder(io.LimitReader(file, maxRefSize)).Decode(&pin) })
	return pin, err == nil && pin.check(request.Kind) == nil
}

// Has reports whether an audit could read what a pin names.
func (c Cache) Has(request Request, pin Pin) bool {
	if request.Kind == File {
		_, err := c.Blob(pin.Digest)
		return err == nil
	}
	return c.readArchive(request, pin, CheckArchive) == nil
}

// readArchive gives use the archive that a pin names, and how much it may unpack to.
func (c Cache) readArchive(request Request, pin Pin, use func(compressed io.Reader, maxUnpacked int64) error) error {
	if err := pin.check(request.Kind); err != nil {
		return err
	}
	if request.Kind == Git {
		return c.read(commitName(request.Key(), pin.Commit), func(file io.Reader) error { return use(file, MaxUnpacked) })
	}
	layer := Layer{MediaType: ChartLayerType, Digest: pin.Digest}
	if request.Kind == OCI {
		manifest, err := c.Blob(pin.Digest)
		if err != nil {
			return err
		}
		if layer, err = ChooseLayer(manifest, request.MediaType, c.Blob); err != nil {
			return err
		}
	}
	packed, unpacked := layer.Limits()
	return c.readBlob(layer.Digest, packed, func(blob io.Reader) error { return use(blob, unpacked) })
}
