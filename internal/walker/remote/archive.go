package remote

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Limits on what is downloaded, in bytes.
const (
	MaxChartSize    = 20 << 20
	MaxFileSize     = 32 << 20
	MaxManifestSize = 4 << 20
	// MaxUnpackedChart is Helm's own limit, and MaxUnpacked is for any other layer and for a git tree.
	MaxUnpackedChart = 100 << 20
	MaxUnpacked      = 512 << 20
)

// MaxFiles bounds the files and links of an archive, and apart from them its directories.
const MaxFiles = 100_000

const maxNameLength = 4096

// The PAX records of a directory that is a submodule, in the archive of a commit. The URL is as .gitmodules has it.
const (
	SubmoduleCommitRecord = "AUDIT.submodule.commit"
	SubmoduleURLRecord    = "AUDIT.submodule.url"
)

// An archive is what a tar file holds. It is never unpacked to disk.
type archive struct {
	top        *source.Memory
	submodules []submodule
}

type submodule struct{ path, url, commit string }

// IsSafeName reports whether an archive may hold an entry of that name.
func IsSafeName(name string) bool {
	return len(name) <= maxNameLength && !path.IsAbs(name) && !IsWindowsPath(name) && !slices.Contains(strings.Split(name, "/"), "..")
}

// IsWindowsPath reports whether a name has a drive letter or a backslash.
func IsWindowsPath(name string) bool {
	return len(name) >= 2 && name[1] == ':' || strings.Contains(name, `\`)
}

// CheckArchive reads a compressed tar archive to its end, keeps nothing of it, and says why an audit would refuse it.
func CheckArchive(compressed io.Reader, maxUnpacked int64) error {
	_, err := (&unpacker{maxBytes: maxUnpacked}).read(compressed)
	return err
}

func unpack(compressed io.Reader, maxUnpacked int64) (archive, error) {
	return (&unpacker{maxBytes: maxUnpacked, keepsText: true}).read(compressed)
}

type unpacker struct {
	archive
	maxBytes  int64
	keepsText bool

	bytes          int64
	files, entries int
}

func (u *unpacker) read(compressed io.Reader) (archive, error) {
	u.top = source.MemoryDir()
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return archive{}, errors.New("it is not a gzip archive")
	}
	// Headers and padding get room of their own, so that an endless run of them ends too.
	const roomForHeaders = 2 * MaxFiles * 2048
	limited := &io.LimitedReader{R: plain, N: u.maxBytes + roomForHeaders}
	err = u.readEntries(tar.NewReader(limited))
	if err == nil {
		err = readToEnd(limited)
	}
	if limited.N == 0 {
		err = u.tooLarge()
	}
	if err != nil {
		return archive{}, err
	}
	u.top.DropStrayLinks()
	return u.archive, nil
}

// readToEnd has gzip check its sum, which tar stops short of. What follows the sum is no damage: bsdtar pads what it writes
// to a pipe, and Helm reads such a chart.
func readToEnd(plain io.Reader) error {
	_, err := io.Copy(io.Discard, plain)
	if errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the archive is damaged or cut off: %w", err)
}

func (u *unpacker) tooLarge() error {
	return fmt.Errorf("the archive unpacks to more than the limit of %d MiB", u.maxBytes>>20)
}

func (u *unpacker) readEntries(entries *tar.Reader) error {
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(err)
		}
		if err := u.add(header, entries); err != nil {
			return err
		}
	}
}

func (u *unpacker) add(header *tar.Header, body io.Reader) error {
	const maxQuoted = 100
	name := path.Clean(header.Name)
	switch {
	case header.Typeflag == tar.TypeXGlobalHeader:
		return nil
	case !IsSafeName(header.Name) || !IsSafeName(name):
		return fmt.Errorf("the archive has an entry with the unsafe name %q", shorten.To(header.Name, maxQuoted))
	case header.Size > u.maxBytes-u.bytes:
		return u.tooLarge()
	}
	u.bytes += max(header.Size, 0)
	entry, err := u.entryOf(header, body)
	if err != nil || entry == nil || name == "." {
		return err
	}
	if header.Typeflag != tar.TypeDir {
		u.files++
	} else if commit := header.PAXRecords[SubmoduleCommitRecord]; IsCommit(commit) {
		u.submodules = append(u.submodules, submodule{name, header.PAXRecords[SubmoduleURLRecord], commit})
	}
	made, err := u.top.Put(name, entry)
	u.entries += made
	switch {
	case err != nil:
		return fmt.Errorf("in the archive, a part of %q %w", shorten.To(name, maxQuoted), err)
	case u.files > MaxFiles || u.entries-u.files > MaxFiles:
		return fmt.Errorf("the archive has more than the limit of %d files", MaxFiles)
	}
	return nil
}

// entryOf returns nil for a device, a hard link or the like, which is dropped.
func (u *unpacker) entryOf(header *tar.Header, body io.Reader) (*source.Memory, error) {
	switch {
	case header.Typeflag == tar.TypeDir:
		return source.MemoryDir(), nil
	case header.Typeflag == tar.TypeSymlink && header.Linkname != "" && len(header.Linkname) <= maxNameLength:
		return source.MemoryLink(header.Linkname), nil
	case header.Typeflag != tar.TypeReg:
		return nil, nil
	case !u.keepsText:
		return source.MemoryFile(nil), nil
	}
	text := make([]byte, header.Size)
	_, err := io.ReadFull(body, text)
	return source.MemoryFile(text), damaged(err)
}
