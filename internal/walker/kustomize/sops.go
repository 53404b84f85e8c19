package kustomize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// A controller decrypts some files before it builds. Here they keep their encrypted values, which stand for what is not known.
// https://github.com/fluxcd/kustomize-controller/blob/v1.9.0/internal/decryptor/decryptor.go

// sopsRecord matches what SOPS adds to an env file or a YAML file, and takes out again when it decrypts.
var sopsRecord = regexp.MustCompile(`(?m)^sops_\w+=.*\n?|^sops:\r?\n(?:[ \t].*\n?|\r?\n)*`)

// decryptSource has kustomize read a file of a Secret's generator without the record of its encryption.
func (k *Kustomization) decryptSource(f *file) {
	if f == nil || !k.loader.controller.Decrypts {
		return
	}
	text, _ := f.text() // A file that cannot be read is not encrypted.
	if bytes.Contains(text, []byte("sops_mac=ENC[")) || bytes.Contains(text, []byte("mac: ENC[")) {
		k.decrypted = append(k.decrypted, decryptedFile{f, sopsRecord.ReplaceAll(text, nil)})
	}
}

// A decryptedFile is the text that kustomize is given for a file.
type decryptedFile struct {
	file *file
	text []byte
}

// omitsEncryptedPatch leaves a patch out of the build if its encryption hides which object or which item of a list it is for.
func (k *Kustomization) omitsEncryptedPatch(entry node, documents []node) bool {
	isUnaimed := func(patch node) bool {
		id := idOf(patch.Value)
		hidesObject := slices.ContainsFunc([]string{patch.Get("apiVersion").Str(), id.Kind, id.Name, id.Namespace}, isEncrypted)
		return patch.Get("sops", "mac").IsSet() &&
			(hidesObject && !entry.field("target").IsSet() || hidesItem(patch.With(manifest.Path{"sops"}, manifest.Value{})))
	}
	if !k.loader.controller.Decrypts || !slices.ContainsFunc(documents, isUnaimed) {
		return false
	}
	path := entry.field("path")
	at := path.locate()
	k.omissions = append(k.omissions, omission{
		problem: manifest.Problem{
			Rule: document.RuleUnrendered, Location: at, Subject: "patch " + path.Text(),
			Message: fmt.Sprintf("the patch %q is left out of the build, since SOPS has encrypted what it is aimed at", path.Text()),
			Help:    "Encrypt only its secret values, with the encrypted_regex of SOPS.",
		},
		gap: manifest.Gap{Reason: manifest.GapUnrendered, Message: fmt.Sprintf("the patch %q is encrypted", path.Text()), Location: at, Reported: true},
	})
	k.replace(path.Text(), "")
	return true
}

// hidesItem reports whether a directive of a patch is encrypted, or the key by which an item of a list is merged.
func hidesItem(v manifest.Value) bool {
	for _, item := range v.Items() {
		if isEncrypted(item.Get(mergeKey(item)).Str()) || hidesItem(item) {
			return true
		}
	}
	for key, field := range v.Entries() {
		if key == "$patch" && isEncrypted(field.Str()) || hidesItem(field) {
			return true
		}
	}
	return false
}

func isEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[") }
