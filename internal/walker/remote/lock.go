package remote

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// LockFile is the name of the lock.
const LockFile = ".audit.lock"

// MaxLockSize is the largest lock that is read, in bytes.
const MaxLockSize = 4 << 20

const lockVersion = 1

// Pin is what a request resolved to.
type Pin struct {
	// Version is a chart's version or an OCI tag.
	Version string `json:"version,omitempty"`
	// Digest is that of a chart's archive, a file or an OCI manifest: sha256:HEX.
	Digest string `json:"digest,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// Lock holds the pin of each request. It has no address in it, so an edit to it cannot add a host to download from.
type Lock map[ID]Pin

// Pin returns the pin of a request.
func (l Lock) Pin(request Request) (Pin, bool) {
	pin, found := l[request.ID()]
	return pin, found
}

// IsDigest reports whether a text is sha256:HEX.
func IsDigest(text string) bool {
	sum, found := strings.CutPrefix(text, "sha256:")
	return found && len(sum) == 64 && isHex(sum)
}

// IsCommit reports whether a text is the full id of a commit.
func IsCommit(text string) bool { return (len(text) == 40 || len(text) == 64) && isHex(text) }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// check makes sure that a pin names content, and so is safe as part of a path in the cache.
func (p Pin) check(kind Kind) error {
	switch {
	case !slices.Contains([]Kind{Chart, OCI, Git, File}, kind):
		return fmt.Errorf("the kind %q is not chart, oci, git or file", kind)
	case kind == Git && !IsCommit(p.Commit):
		return errors.New("the entry needs the full id of a commit")
	case kind != Git && !IsDigest(p.Digest):
		return errors.New("the entry needs a digest of the form sha256:HEX")
	}
	return nil
}

// ParseLock reads the lock with this report path.
func ParseLock(name string, text []byte) (Lock, error) {
	const cure = "; mend it, or delete it and run audit fetch"
	documents, err := new(document.Reader).Documents(document.File{Name: name, Text: string(text)})
	if broken, ok := errors.AsType[*document.Error](err); ok {
		return nil, fmt.Errorf("%s: %s%s", broken.Location, broken.Message, cure)
	}
	if err != nil || len(documents) != 1 {
		return nil, fmt.Errorf(`%s:1: a lock is one document that starts with "version: %d"%s`, name, lockVersion, cure)
	}
	top := documents[0].Value
	at := func(path ...any) manifest.Location { return documents[0].Origin.Locate(manifest.Spot{Path: path}) }
	switch version, _ := strconv.Atoi(top.Get("version").Written()); {
	case version > lockVersion:
		return nil, fmt.Errorf("%s: the lock has version %d, and this audit reads version %d; upgrade audit", at("version"), version, lockVersion)
	case version != lockVersion:
		return nil, fmt.Errorf(`%s: a lock starts with "version: %d"%s`, at("version"), lockVersion, cure)
	case top.Get("sources").IsSet() && top.Get("sources").Kind() != manifest.List:
		return nil, fmt.Errorf("%s: sources must be a list%s", at("sources"), cure)
	}
	lock := Lock{}
	for i, entry := range top.Get("sources").Items() {
		if err := lock.add(entry); err != nil {
			return nil, fmt.Errorf("%s: %w%s", at("sources", i), err, cure)
		}
	}
	return lock, nil
}

func (l Lock) add(entry manifest.Value) error {
	field := func(key string) string { return entry.Get(key).Written() }
	id := ID{Kind: Kind(field("kind")), Key: field("url"), Name: field("name"), Ask: field("ask")}
	pin := Pin{Version: field("version"), Digest: field("digest"), Commit: field("commit")}
	if err := pin.check(id.Kind); err != nil {
		return err
	}
	if id.Key == "" {
		return errors.New("the entry needs a url")
	}
	if earlier, found := l[id]; found && earlier != pin {
		return errors.New("an earlier entry pins the same request to something else")
	}
	l[id] = pin
	return nil
}

// Text returns the lock as it is stored: one sorted line for each request, so that two branches' changes merge.
func (l Lock) Text() []byte {
	text := fmt.Appendf(nil, "version: %d\nsources:", lockVersion)
	if len(l) == 0 {
		text = append(text, " []"...)
	}
	ids := slices.SortedFunc(maps.Keys(l), func(a, b ID) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ask, b.Ask))
	})
	plain := regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/+-]*$`)
	for _, id := range ids {
		var fields []string
		for _, field := range [][2]string{
			{"kind", string(id.Kind)}, {"url", id.Key}, {"name", id.Name}, {"ask", id.Ask},
			{"version", l[id].Version}, {"digest", l[id].Digest}, {"commit", l[id].Commit},
		} {
			key, value := field[0], field[1]
			if value == "" {
				continue
			}
			if !plain.MatchString(value) || !readsAsString(value) {
				value = strconv.QuoteToASCII(value)
			}
			fields = append(fields, key+": "+value)
		}
		text = fmt.Appendf(text, "\n  - {%s}", strings.Join(fields, ", "))
	}
	return append(text, '\n')
}

// readsAsString reports whether YAML takes a word for that string, which it does not for 1.10 or no.
func readsAsString(word string) bool {
	value, _ := document.ParseValue(LockFile, []byte(word))
	return value.Str() == word
}
