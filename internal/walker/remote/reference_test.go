package remote

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestIsReference(t *testing.T) {
	for text, want := range map[string]bool{
		"git@example.com:org/repo": true, "GitHub.com/org/repo": true, "ssh://example.com/a/b": true, "file:///a": true,
		"git::https://example.com/a/b": true, "HTTPS://example.com/a.yaml": true,
		"../base": false, "apps/a@b/c": false, "app@2.yaml": false, "gitlab.com/a": false,
	} {
		if got := IsReference(text); got != want {
			t.Errorf("IsReference(%q) = %v", text, got)
		}
	}
}

func TestParseReference(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com/org/repo//a/b?ref=v1":              "git https://example.com/org/repo v1 in a/b",
		"https://example.com/org/sub/repo.git/a?version=v2":     "git https://example.com/org/sub/repo.git v2 in a",
		"https://example.com/org/repo/a/b?version=v2&ref=v1":    "git https://example.com/org/repo v1 in a/b",
		"https://example.com/org/project/_git/repo/a?ref=x/y":   "git https://example.com/org/project/_git/repo x/y in a",
		"https://example.com/org/repo.git":                      "git https://example.com/org/repo.git HEAD in .",
		"git::https://example.com/org/repo//a/../b/":            "git https://example.com/org/repo HEAD in b",
		"github.com/org/repo/a?ref=main&timeout=90s":            "git https://github.com/org/repo main in a",
		"github.com:org/repo":                                   "git https://github.com/org/repo HEAD in .",
		"git@example.com:org/repo.git//a":                       "git git@example.com:org/repo.git HEAD in a",
		"git@example.com/org/repo":                              "git git@example.com:org/repo HEAD in .",
		"ssh://git@example.com:2222/org/repo/a":                 "git ssh://git@example.com:2222/org/repo HEAD in a",
		"ssh://git@example.com:org/repo":                        "git ssh://git@example.com/org/repo HEAD in .",
		"https://user:word@example.com/org/repo//a":             "git https://user:word@example.com/org/repo HEAD in a",
		"https://example.com/org/repo/releases/v1/install.yaml": "file https://example.com/org/repo/releases/v1/install.yaml  in .",
		"https://example.com/org/repo//a.json?ref=v1":           "file https://example.com/org/repo//a.json?ref=v1  in .",
		"https://example.com/install":                           "file https://example.com/install  in .",
		"https://example.com/org/repo/a":                        "file https://example.com/org/repo/a  or git https://example.com/org/repo HEAD in a",
		"file:///srv/repo//a":                                   "is a repository on the machine that builds it, which is not read",
		"https://example.com/org/repo//../other":                "leads outside its repository",
		"ssh://example.com/repo":                                "names no repository",
	} {
		reference, err := ParseReference(text)
		var requests []string
		for _, r := range reference.Requests {
			requests = append(requests, fmt.Sprint(r.Kind, " ", r.URL, " ", r.Revision.Text))
		}
		got := strings.Join(requests, " or ") + " in " + reference.Within
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSubmodulesAreWantedUnlessTurnedOff(t *testing.T) {
	for query, want := range map[string]bool{"": true, "?submodules=false": false, "?submodules=true": true, "?submodules=what": true} {
		if reference, _ := ParseRepository("https://example.com/a/b" + query); reference.Requests[0].Submodules != want {
			t.Errorf("%q: want %v", query, want)
		}
	}
}

func TestSubmoduleURL(t *testing.T) {
	for _, test := range []struct{ parent, url, want string }{
		{"https://example.com/team/app.git", "../lib.git", "https://example.com/team/lib.git"},
		{"git@example.com:team/app", "../../other/lib", "git@example.com:other/lib"},
		{"https://example.com/team/app", "../../../../lib", "https://example.com/lib"},
		{"https://example.com/team/app", "https://example.org/lib", "https://example.org/lib"},
	} {
		if got := submoduleURL(test.parent, test.url); got != test.want {
			t.Errorf("%s of %s is %s", test.url, test.parent, got)
		}
	}
}

// FuzzReference checks that a reference stays within its repository, and that the lock can hold what it asks for.
func FuzzReference(f *testing.F) {
	f.Add("https://example.com/org/repo//a/b?ref=v1")
	f.Add("git@example.com:org/_git/repo/../a?version=1.10")
	f.Add("github.com/a/b.git/%2e%2e?ref=\"}\n")
	f.Add("https://[::1]:80/a.yaml?x")
	f.Fuzz(func(t *testing.T, text string) {
		reference, err := ParseReference(text)
		// A reference comes from YAML, which is always UTF-8.
		if err != nil || !IsReference(text) || !utf8.ValidString(text) {
			return
		}
		if !fs.ValidPath(reference.Within) || len(reference.Requests) == 0 {
			t.Fatalf("%q gives %+v", text, reference)
		}
		for _, request := range reference.Requests {
			pin := Pin{Commit: strings.Repeat("a", 40), Digest: "sha256:" + strings.Repeat("b", 64)}
			lock, err := ParseLock(LockFile, Lock{request.ID(): pin}.Text())
			if got, _ := lock.Pin(request); got != pin && request.Key() != "" {
				t.Fatalf("%q does not survive the lock: %v, %v", text, lock, err)
			}
		}
	})
}
