package download

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// The modes of the entries of a tree that are not files.
const (
	directoryMode = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

type treeEntry struct {
	mode, id, path string
	size           int64
}

func (e treeEntry) isBlob() bool { return e.mode != directoryMode && e.mode != submoduleMode }

// storeTree puts the files of a commit in the cache. They are read as objects: `git archive` and a checkout would obey
// .gitattributes, which can drop files, change them and run filters.
func (g *git) storeTree(ctx context.Context, commit string) error {
	var entries []treeEntry
	err := g.local(ctx, gitCall{args: []string{"ls-tree", "-r", "-t", "-l", "-z", commit}, read: func(out io.Reader) (err error) {
		entries, err = parseTree(out)
		return err
	}})
	if err != nil {
		return err
	}
	// Such names are sound on Linux, as that of a systemd unit, but no archive may hold them.
	entries = slices.DeleteFunc(entries, func(e treeEntry) bool { return remote.IsWindowsPath(e.path) })
	submodules, err := g.submoduleRecords(ctx, entries)
	if err != nil {
		return err
	}
	var ids strings.Builder
	for _, entry := range entries {
		if entry.isBlob() {
			ids.WriteString(entry.id + "\n")
		}
	}
	return g.cache.PutCommit(g.request, commit, func(archive *tar.Writer) error {
		return g.local(ctx, gitCall{args: []string{"cat-file", "--batch", "--buffer"}, input: strings.NewReader(ids.String()), read: func(out io.Reader) error {
			blobs := bufio.NewReader(out)
			for _, entry := range entries {
				if err := writeEntry(archive, entry, blobs, submodules[entry.path]); err != nil {
					return err
				}
			}
			return nil
		}})
	})
}

var errDamagedTree = errors.New("git cannot read the files of the commit")

// parseTree stops at the limits, since a few small objects can name each other a billion times.
func parseTree(out io.Reader) ([]treeEntry, error) {
	var entries []treeEntry
	var files int
	var total int64
	records := bufio.NewReader(limitListing(out, "files"))
	for {
		record, err := records.ReadString(0)
		if errors.Is(err, io.EOF) {
			return entries, nil
		}
		if err != nil {
			return nil, err
		}
		// MODE TYPE ID SIZE, a tab, and the path.
		description, path, _ := strings.Cut(strings.TrimSuffix(record, "\x00"), "\t")
		fields := strings.Fields(description)
		if len(fields) != 4 {
			return nil, errDamagedTree
		}
		entry := treeEntry{mode: fields[0], id: fields[2], path: path}
		if entry.isBlob() {
			files++
			if entry.size, err = strconv.ParseInt(fields[3], 10, 64); err != nil {
				return nil, errDamagedTree
			}
		}
		entries = append(entries, entry)
		switch {
		case entry.size > remote.MaxUnpacked-total:
			return nil, fmt.Errorf("its files are larger than the limit of %d MiB", remote.MaxUnpacked>>20)
		case files > remote.MaxFiles || len(entries)-files > remote.MaxFiles:
			return nil, fmt.Errorf("it has more than the limit of %d files", remote.MaxFiles)
		}
		total += entry.size
	}
}

// writeEntry takes the content of a file or a link from the output of cat-file.
func writeEntry(archive *tar.Writer, entry treeEntry, blobs *bufio.Reader, records map[string]string) error {
	if !entry.isBlob() {
		return writeHeader(archive, &tar.Header{Typeflag: tar.TypeDir, Name: entry.path + "/", Mode: 0o755, PAXRecords: records})
	}
	if line, _ := blobs.ReadString('\n'); line != fmt.Sprintf("%s blob %d\n", entry.id, entry.size) {
		return errDamagedTree
	}
	content := io.LimitReader(blobs, entry.size)
	write := writeFile
	if entry.mode == linkMode {
		write = writeLink
	}
	if err := write(archive, entry, content); err != nil {
		return err
	}
	// What is left of a link that was dropped, and the line break after the content.
	_, err := io.Copy(io.Discard, io.MultiReader(content, io.LimitReader(blobs, 1)))
	return err
}

func writeFile(archive *tar.Writer, entry treeEntry, content io.Reader) error {
	if err := writeHeader(archive, &tar.Header{Typeflag: tar.TypeReg, Name: entry.path, Mode: 0o644, Size: entry.size}); err != nil {
		return err
	}
	_, err := io.CopyN(archive, content, entry.size)
	return err
}

// writeLink drops a link that no file system could hold, and so leads nowhere.
func writeLink(archive *tar.Writer, entry treeEntry, content io.Reader) error {
	const maxTarget = 4096
	target, err := io.ReadAll(io.LimitReader(content, maxTarget))
	if err != nil || entry.size > maxTarget || slices.Contains(target, 0) {
		return err
	}
	return writeHeader(archive, &tar.Header{Typeflag: tar.TypeSymlink, Name: entry.path, Mode: 0o777, Linkname: string(target)})
}

func writeHeader(archive *tar.Writer, header *tar.Header) error {
	if !remote.IsSafeName(header.Name) {
		const maxQuoted = 100
		return fmt.Errorf("it has a file with the unsafe name %q", shorten.To(header.Name, maxQuoted))
	}
	return archive.WriteHeader(header)
}

// submoduleRecords returns the PAX records of each submodule, by its path. One that .gitmodules does not list, or says not
// to update, stays an empty directory, as in a clone.
func (g *git) submoduleRecords(ctx context.Context, entries []treeEntry) (map[string]map[string]string, error) {
	file := slices.IndexFunc(entries, func(e treeEntry) bool { return e.path == ".gitmodules" && e.isBlob() })
	if file < 0 || !slices.ContainsFunc(entries, func(e treeEntry) bool { return e.mode == submoduleMode }) {
		return nil, nil
	}
	settings, err := g.output(ctx, "config", "--no-includes", "--null", "--list", "--blob", entries[file].id)
	if _, isBroken := errors.AsType[*gitFailure](err); isBroken {
		return nil, errors.New("its .gitmodules is not valid")
	}
	urls := submoduleURLs(settings)
	records := map[string]map[string]string{}
	for _, entry := range entries {
		if url := urls[entry.path]; url != "" && entry.mode == submoduleMode {
			records[entry.path] = map[string]string{remote.SubmoduleCommitRecord: entry.id, remote.SubmoduleURLRecord: url}
		}
	}
	return records, err
}

// submoduleURLs reads the output of `git config --null --list`, and returns the URL of each path.
func submoduleURLs(settings string) map[string]string {
	values := map[string]string{}
	var sections []string
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		values[key] = value
		if section, isPath := strings.CutSuffix(key, ".path"); isPath && strings.HasPrefix(key, "submodule.") {
			sections = append(sections, section)
		}
	}
	urls := map[string]string{}
	for _, section := range sections {
		if values[section+".update"] != "none" {
			urls[values[section+".path"]] = values[section+".url"]
		}
	}
	return urls
}
