package remote

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Download is a blob on its way into the cache.
type Download struct {
	Body io.Reader
	// Digest, if set, is what the content must have.
	Digest string
	// MaxSize bounds the body. MaxUnpacked, if set, says that it is an archive, and bounds what that holds.
	MaxSize, MaxUnpacked int64
}

// PutBlob checks a download and stores it. It returns its digest.
func (c Cache) PutBlob(download Download) (digest string, err error) {
	err = c.put(func(file *os.File) (string, error) {
		hash := sha256.New()
		size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(download.Body, download.MaxSize+1))
		digest = fmt.Sprintf("sha256:%x", hash.Sum(nil))
		switch {
		case err != nil:
		case size > download.MaxSize:
			err = fmt.Errorf("it is larger than the limit of %d MiB", download.MaxSize>>20)
		case download.Digest != "" && download.Digest != digest:
			err = ErrWrongDigest
		case download.MaxUnpacked > 0:
			err = CheckArchive(io.NewSectionReader(file, 0, size), download.MaxUnpacked)
		}
		return blobName(digest), err
	})
	return digest, err
}

// PutCommit stores the files that fill writes, as those of a commit of the requested repository.
func (c Cache) PutCommit(request Request, commit string, fill func(*tar.Writer) error) error {
	if err := (Pin{Commit: commit}).check(Git); err != nil {
		return err
	}
	return c.put(func(file *os.File) (string, error) {
		compressed, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // The level is valid.
		entries := tar.NewWriter(compressed)
		if err := cmp.Or(fill(entries), entries.Close(), compressed.Close()); err != nil {
			return "", err
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return "", err
		}
		return commitName(request.Key(), commit), CheckArchive(file, MaxUnpacked)
	})
}

// PutRef records the pin of a request that no lock holds.
func (c Cache) PutRef(request Request, pin Pin) error {
	return c.put(func(file *os.File) (string, error) { return refName(request.ID()), json.NewEncoder(file).Encode(pin) })
}

// put has write fill and check a temporary file, and then gives it the name that write returns. So an entry is there whole
// or not at all, whatever other processes do.
func (c Cache) put(write func(*os.File) (name string, err error)) error {
	dir, err := c.TempDir()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // After a rename there is nothing to remove.
	name, err := write(file)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.path(name)), privateDir); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.path(name))
}

// privateDir keeps what needed credentials to fetch from other users.
const privateDir = 0o700

// TempDir makes and returns the directory for downloads under way.
func (c Cache) TempDir() (string, error) {
	if c.Dir == "" {
		return "", errNoCache
	}
	return c.path("tmp"), os.MkdirAll(c.path("tmp"), privateDir)
}

// Sweep removes what downloads that were killed more than a day ago have left.
func (c Cache) Sweep(now time.Time) {
	if c.Dir == "" {
		return
	}
	entries, _ := os.ReadDir(c.path("tmp")) // What cannot be listed or removed only takes room.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(c.path("tmp/" + entry.Name()))
		}
	}
}
