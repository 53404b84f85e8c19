package servers

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Digest returns sha256:HEX.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// Entry is a file of an archive, or with Link a symbolic link. Its name is not checked.
type Entry struct{ Name, Text, Link string }

// Archive packs entries as a compressed tar archive. The same entries give the same bytes.
func Archive(tb testing.TB, entries ...Entry) []byte {
	tb.Helper()
	var packed bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(compressed)
	for _, entry := range entries {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: entry.Name, Mode: 0o644, Size: int64(len(entry.Text)), Linkname: entry.Link}
		if entry.Link != "" {
			header.Typeflag = tar.TypeSymlink
		}
		if err := archive.WriteHeader(header); err != nil {
			tb.Fatal(err)
		}
		if _, err := archive.Write([]byte(entry.Text)); err != nil {
			tb.Fatal(err)
		}
	}
	if err := cmp.Or(archive.Close(), compressed.Close()); err != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}

// Chart packs files as `helm package` does. It adds a Chart.yaml if they have none.
func Chart(tb testing.TB, name, version string, files map[string]string) []byte {
	tb.Helper()
	all := map[string]string{"Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)}
	maps.Copy(all, files)
	var entries []Entry
	for _, path := range slices.Sorted(maps.Keys(all)) {
		entries = append(entries, Entry{Name: name + "/" + path, Text: all[path]})
	}
	return Archive(tb, entries...)
}

// Bomb is a small archive whose one file claims to have that size.
func Bomb(tb testing.TB, size int64) []byte {
	tb.Helper()
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	header := &tar.Header{Typeflag: tar.TypeReg, Name: "bomb", Size: size}
	if err := cmp.Or(tar.NewWriter(compressed).WriteHeader(header), compressed.Close()); err != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}
