package remote

import (
	"os"
	"strings"
	"testing"
)

// Users commit their locks, so testdata/v1.lock must open in every later release.
func TestAVersion1LockOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.lock")
	must(t, err)
	lock, err := ParseLock(LockFile, text)
	must(t, err)
	base, err := ParseReference("git@git.example.com:Team/base.git//deploy?ref=v1.2.0")
	must(t, err)
	starts := map[Request]string{
		ChartRequest("https://charts.example.com/", "web", "1.x"):                                   "1.4.2 sha256:9f86",
		ChartRequest("https://charts.example.com:8443/stable", "db", "1.10"):                        "1.10 sha256:6030",
		ChartRequest("oci://registry.example.com/charts", "db", "2.0.1+build.7"):                    "2.0.1_build.7 sha256:2c26",
		{Kind: File, URL: "https://files.example.com/crds.yaml"}:                                    " sha256:fd61",
		{Kind: File, URL: "https://files.example.com/raw?path=a.yaml&token=hunter2"}:                " sha256:a4e6",
		{Kind: Git, URL: "https://git.example.com/team/shop", Revision: Revision{ByBranch, "main"}}: " e69de29b",
		base.Requests[0]: " 3b18e512",
		{Kind: OCI, URL: "oci://registry.example.com/fleet/apps", Revision: Revision{ByRange, ">=1.0.0"}, Filter: ".*-rc.*"}: "1.1.0-rc.1 sha256:fcde",
	}
	for request, want := range starts {
		if pin, _ := lock.Pin(request); !strings.HasPrefix(pin.Version+" "+pin.Digest+pin.Commit, want) {
			t.Errorf("%s is pinned to %+v, want %s", request, pin, want)
		}
	}
	if got := string(lock.Text()); got != string(text) || len(lock) != len(starts) {
		t.Errorf("it is written as\n%s", got)
	}
	edited, err := ParseLock(LockFile, []byte("\ufeff# Pinned.\r\n"+strings.ReplaceAll(string(text), "\n", "\r\n")))
	if err != nil || string(edited.Text()) != string(text) {
		t.Errorf("as saved on Windows: %v\n%s", err, edited.Text())
	}
}

func TestAnEmptyLockOpens(t *testing.T) {
	if lock, err := ParseLock(LockFile, Lock{}.Text()); err != nil || len(lock) != 0 {
		t.Errorf("got %v, %v", lock, err)
	}
}

func TestABrokenLockNamesItsLine(t *testing.T) {
	const start = "version: 1\nsources:\n"
	entry := "- {kind: git, url: example.com/a/b, ask: 'name:HEAD', commit: " + strings.Repeat("a", 40) + "}\n"
	for text, want := range map[string]string{
		"":                                `.audit.lock:1: a lock is one document`,
		"sources: []\n":                   `a lock starts with "version: 1"`,
		"version: 2\n":                    "the lock has version 2, and this audit reads version 1; upgrade audit",
		"version: 1\nsources: {}\n":       ".audit.lock:2",
		start + "<<<<<<< HEAD\n" + entry:  "mend it, or delete it and run audit fetch",
		start + entry + "- {kind: svn}\n": `.audit.lock:4`,
		start + "- {kind: git, url: a, commit: ../../x}\n":         "needs the full id of a commit",
		start + "- {kind: file, url: a, digest: 'sha256:../x'}\n":  "needs a digest",
		start + strings.Replace(entry, "example.com/a/b", "''", 1): "needs a url",
		start + entry + strings.Replace(entry, "aaa}", "bbb}", 1):  "an earlier entry pins the same request to something else",
	} {
		if _, err := ParseLock(LockFile, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
