package download

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func gitRequest(url string, by remote.By, text string) remote.Request {
	return remote.Request{Kind: remote.Git, URL: url, Revision: remote.Revision{By: by, Text: text}}
}

func commitText(r *servers.Repository, branch, text string) string {
	return r.Commit(branch, map[string]string{"a.yaml": text})
}

func (f *fixture) gitConfig(format string, args ...any) {
	f.Helper()
	f.write(os.Getenv("GIT_CONFIG_GLOBAL"), fmt.Sprintf(format, args...))
}

// tree describes each entry of the one commit in the cache.
func (f *fixture) tree() map[string]string {
	f.Helper()
	text, _ := os.ReadFile(f.cached()[0])
	plain, err := gzip.NewReader(strings.NewReader(string(text)))
	if err != nil {
		f.Fatal(err)
	}
	tree := map[string]string{}
	entries := tar.NewReader(plain)
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		content, _ := io.ReadAll(entries)
		tree[header.Name] = string(content) + header.PAXRecords[remote.SubmoduleURLRecord] + header.PAXRecords[remote.SubmoduleCommitRecord]
		if header.Typeflag == tar.TypeSymlink {
			tree[header.Name] = "-> " + header.Linkname
		}
	}
	return tree
}

func TestRevisionsOfARepository(t *testing.T) {
	for _, protocol := range []string{"any commit", "only tips"} {
		t.Run(protocol, func(t *testing.T) {
			f := newFixture(t)
			server := servers.NewGit(t, servers.HTTP)
			if protocol == "only tips" {
				server.ServeOnlyTips()
			}
			shop := server.Repository("team/shop")
			old, light, annotated, head := commitText(shop, "main", "old"), commitText(shop, "main", "light"), commitText(shop, "main", "annotated"), commitText(shop, "main", "head")
			branch := commitText(shop, "v1.9.0", "branch")
			pull := shop.CommitEntries("refs/pull/7/head", []servers.Entry{{Name: "a.yaml", Text: "pull"}})
			texts := map[string]string{old: "old", light: "light", annotated: "annotated", head: "head", branch: "branch", pull: "pull"}
			shop.Tag("v1.9.0", light)
			shop.AnnotatedTag("v1.10.0", annotated)
			shop.Tag("v2.0.0-rc.1", head)
			for _, test := range []struct {
				by         remote.By
				text, want string
			}{
				{remote.ByBranch, "v1.9.0", branch},
				{remote.ByTag, "v1.10.0", annotated},
				{remote.ByRange, ">=1", annotated},
				{remote.ByRef, "refs/pull/7/head", pull},
				{remote.ByRef, "refs/tags/v1.10.0", annotated},
				{remote.ByCommit, strings.ToUpper(old), old},
				{remote.ByCommit, old[:7], old},
				{remote.ByCommit, shop.Git("", "rev-parse", "v1.10.0"), annotated},
				{remote.ByName, "HEAD", head},
				{remote.ByName, "main", head},
				{remote.ByName, "v1.9.0", light},
				{remote.ByName, "pull/7/head", pull},
				{remote.ByName, annotated[:8], annotated},
			} {
				f.emptyCache()
				equal(t, test.text, f.get(gitRequest(shop.URL+".git", test.by, test.text), nil), remote.Pin{Commit: test.want})
				equal(t, "the file at "+test.text, f.tree()["a.yaml"], texts[test.want])
			}

			// A pin holds after its ref has moved on.
			shop.CommitEntries("refs/pull/7/head", nil)
			for ref, commit := range map[string]string{"refs/heads/main": old, "refs/pull/7/head": pull} {
				equal(t, "the pin", f.get(gitRequest(shop.URL, remote.ByRef, ref), &remote.Pin{Commit: commit}).Commit, commit)
			}
			absent := strings.Repeat("1", 40)
			f.fails(gitRequest(shop.URL, remote.ByBranch, "main"), &remote.Pin{Commit: absent}, "no longer there", "--update")
			f.fails(gitRequest(shop.URL, remote.ByCommit, absent), nil, "no such commit")
		})
	}
}

func TestRevisionsThatARepositoryLacks(t *testing.T) {
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	shop := server.Repository("shop")
	f.fails(gitRequest(shop.URL, remote.ByName, "HEAD"), nil, "it is empty")
	shop.Tag("v1.0.0", commitText(shop, "main", "a"))
	for revision, says := range map[remote.Revision]string{
		{By: remote.ByBranch, Text: "v1.0.0"}: "no such branch",
		{By: remote.ByTag, Text: "main"}:      "no such tag",
		{By: remote.ByRef, Text: "refs/*"}:    "no such ref",
		{By: remote.ByName, Text: "main~1"}:   "no such branch, tag or commit",
		{By: remote.ByName, Text: "1111111"}:  "no such commit",
		{By: remote.ByCommit, Text: "main"}:   "not the id of a commit",
		{By: remote.ByRange, Text: "2.x"}:     "the highest is 1.0.0",
	} {
		f.fails(gitRequest(shop.URL, revision.By, revision.Text), nil, says)
	}
	f.fails(gitRequest(server.URL+"/certificate", remote.ByName, "HEAD"), nil, "has no such repository")
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	shop := server.Repository("shop")
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	commitText(shop, "main", string(noise))
	shop.Tag("v1.0.0", commitText(shop, "main", "small"))
	f.Limits.Bytes = 1 << 19
	client := f.client()
	for _, revision := range []remote.Revision{{By: remote.ByBranch, Text: "main"}, {By: remote.ByRange, Text: "1.x"}} {
		_, err := client.Get(t.Context(), gitRequest(shop.URL, revision.By, revision.Text), nil)
		equal(t, "the error", err, nil)
	}
	equal(t, "connections, of which one lists and one fetches", server.Count("info/refs"), 2)
}

func TestARepositoryWithSHA256(t *testing.T) {
	f := newFixture(t)
	shop := servers.NewGit(t, servers.HTTP).Repository("shop", "--object-format=sha256")
	old, head := commitText(shop, "main", "old"), commitText(shop, "main", "head")
	equal(t, "the commit", f.get(gitRequest(shop.URL, remote.ByBranch, "main"), nil).Commit, head)
	equal(t, "the abbreviated commit", f.get(gitRequest(shop.URL, remote.ByName, old[:9]), nil).Commit, old)
}

func TestATreeIsStoredAsItWasCommitted(t *testing.T) {
	f := newFixture(t)
	shop := servers.NewGit(t, servers.HTTP).Repository("shop")
	const attributes = "ignored.yaml export-ignore\n*.yaml text eol=crlf export-subst\n"
	const modules = "[submodule \"a.b\"]\npath = vendor/lib\nurl = ../lib.git\n[submodule \"off\"]\npath = off\nurl = ../off\nupdate = none\n"
	commit, long := strings.Repeat("1", 40), strings.Repeat("é", 120)+"\tb\n.yaml"
	shop.CommitEntries("refs/heads/main", []servers.Entry{
		{Name: ".gitattributes", Text: attributes}, {Name: ".gitmodules", Text: modules},
		{Name: "ignored.yaml", Text: "a: $Format:%H$\n"}, {Name: "empty"}, {Name: long, Text: "\x00\n"},
		{Name: "apps/link", Link: "../ignored.yaml"}, {Name: "apps/no-link", Link: strings.Repeat("x", 5000)},
		{Name: `var\x2dlib.mount`, Text: "[Mount]"},
	}, servers.Submodule{Path: "vendor/lib", Commit: commit}, servers.Submodule{Path: "off", Commit: commit}, servers.Submodule{Path: "stray", Commit: commit})
	f.get(gitRequest(shop.URL, remote.ByName, "HEAD"), nil)
	want := map[string]string{
		".gitattributes": attributes, ".gitmodules": modules, "ignored.yaml": "a: $Format:%H$\n", "empty": "", long: "\x00\n",
		"apps/": "", "apps/link": "-> ../ignored.yaml", "vendor/": "", "vendor/lib/": "../lib.git" + commit, "off/": "", "stray/": "",
	}
	if diff := cmp.Diff(want, f.tree()); diff != "" {
		t.Error(diff)
	}
}

func TestHostileTrees(t *testing.T) {
	f := newFixture(t)
	shop := servers.NewGit(t, servers.HTTP).Repository("shop")
	// nest returns a tree that holds an entry ten times, and so on for each level.
	nest := func(entry string, levels int) string {
		for range levels {
			var list strings.Builder
			for i := range 10 {
				fmt.Fprintf(&list, "%s\t%d\n", entry, i)
			}
			entry = "040000 tree " + shop.Git(list.String(), "mktree")
		}
		return strings.Fields(entry)[2]
	}
	blob := func(size int) string {
		return "100644 blob " + shop.Git(strings.Repeat("x", size), "hash-object", "-w", "--stdin")
	}
	for tree, says := range map[string]string{
		nest(blob(1), 9): "limit of 100000 files",
		nest("040000 tree "+shop.Git("", "mktree"), 9): "limit of 100000 files",
		nest(blob(1<<20), 3):                           "limit of 512 MiB",
		shop.Git(blob(1)+"\t..\n", "mktree"):           "unsafe name",
	} {
		shop.Tag("hostile", shop.Git("tree "+tree+"\nauthor T <t@example.com> 0 +0000\ncommitter T <t@example.com> 0 +0000\n\n", "hash-object", "-w", "-t", "commit", "--stdin"))
		f.fails(gitRequest(shop.URL, remote.ByTag, "hostile"), nil, says)
	}
	equal(t, "entries of the cache", len(f.cached()), 0)
}

func TestGitUsesItsHelpersAndNeverPrompts(t *testing.T) {
	testenv.Tool(t, "sh")
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTPS)
	shop := server.Repository("shop")
	commitText(shop, "main", "a")
	server.RequireLogin("me", password)
	request := gitRequest(shop.URL, remote.ByName, "HEAD")
	prompt := f.write(filepath.Join(t.TempDir(), "prompt"), "#!/bin/sh\necho me\n")
	t.Setenv("GIT_ASKPASS", prompt)
	t.Setenv("SSH_ASKPASS", prompt)
	t.Setenv("GIT_TERMINAL_PROMPT", "1")
	t.Setenv("GIT_SSL_CAINFO", "")
	f.fails(request, nil, "401", "credential helper")
	equal(t, "a prompt gave credentials", server.SawCredentials(), false)

	f.gitConfig("[credential]\nhelper = \"!f() { echo username=me; echo password=%s; }; f\"\n", password)
	f.get(request, nil)
}

func TestInsteadOfIsHeldToTheRules(t *testing.T) {
	f := newFixture(t)
	server, other := servers.NewGit(t, servers.HTTP), servers.NewGit(t, servers.HTTP)
	mirror := other.Repository("shop")
	commit := commitText(mirror, "main", "a")
	request := gitRequest(server.URL+"/shop", remote.ByName, "HEAD")
	f.gitConfig("[url \"http://me:%s@%s/\"]\ninsteadOf = %s/\n", password, other.Host, server.URL)

	f.AllowHosts = []string{server.Host}
	f.fails(request, nil, "after git's insteadOf, no --allow-host matches "+other.Host)
	equal(t, "requests to the mirror", other.Count(""), 0)
	f.AllowHosts = []string{other.Host}
	equal(t, "the commit", f.get(request, nil).Commit, commit)

	f.gitConfig("[url %q]\ninsteadOf = %s\n", mirror.Dir, request.URL)
	f.fails(request, nil, "after git's insteadOf, its URL is not")
	for _, url := range []string{mirror.Dir, "file://" + mirror.Dir, ""} {
		f.fails(gitRequest(url, remote.ByName, "HEAD"), nil, "its URL is not")
	}
	equal(t, "requests to the server", server.Count(""), 0)
}

func TestAURLThatIsRedirectedIsTriedWithItsSuffix(t *testing.T) {
	f := newFixture(t)
	server, other := servers.NewGit(t, servers.HTTP), servers.NewGit(t, servers.HTTP)
	shop := server.Repository("shop")
	pin := remote.Pin{Commit: commitText(shop, "main", "a")}
	server.Misbehave("/shop/", servers.Always, servers.Status(301, "Location", shop.URL+".git/info/refs?service=git-upload-pack"))
	server.Misbehave("/moved/", servers.Always, servers.Redirect(other.URL))
	request := gitRequest(shop.URL, remote.ByName, "main")
	equal(t, "the pin", f.get(request, nil), pin)
	f.emptyCache()
	f.get(request, &pin)
	f.fails(gitRequest(shop.URL, remote.ByBranch, "absent"), nil, "no such branch")
	f.fails(gitRequest(server.URL+"/moved", remote.ByName, "main"), nil, "307", "follows no redirect")
	equal(t, "requests to the other host", other.Count(""), 0)
}

func TestGitIgnoresTheRepositoryThatItIsRunIn(t *testing.T) {
	testenv.Tool(t, "sh")
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	shop, own := server.Repository("shop"), server.Repository("own")
	old := commitText(shop, "main", "old")
	commitText(shop, "main", "head")
	own.Git("", "config", "url."+own.URL+".insteadOf", shop.URL)
	hooks := t.TempDir()
	f.write(filepath.Join(hooks, "reference-transaction"), "#!/bin/sh\nexit 1\n")
	f.gitConfig("[core]\nhooksPath = %q\n[safe]\nbareRepository = explicit\n", hooks)
	t.Chdir(own.Dir)
	t.Setenv("GIT_DIR", own.Dir)
	t.Setenv("GIT_COMMON_DIR", own.Dir)
	t.Setenv("GIT_WORK_TREE", t.TempDir())
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(own.Dir, "objects"))
	f.Cache.Dir = "cache"
	f.get(gitRequest(shop.URL, remote.ByCommit, old[:7]), nil)
	equal(t, "the objects of the other repository", own.Git("", "cat-file", "--batch-check", "--batch-all-objects"), "")
}

// The ssh of this test is a script that serves a local repository, so nothing is dialled.
func TestSSHRunsInBatchMode(t *testing.T) {
	testenv.Tool(t, "sh")
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	shop := server.Repository("shop")
	commit := commitText(shop, "main", "a")
	ssh := filepath.Join(t.TempDir(), "ssh")
	f.write(ssh, fmt.Sprintf("#!/bin/sh\necho \"$@\" > \"$0.args\"\nexec git upload-pack %q\n", shop.Dir))
	t.Setenv("GIT_SSH_COMMAND", "")
	f.gitConfig("[core]\nsshCommand = %s -i key\n", ssh)
	request := gitRequest("ssh://git@"+server.Host+"/shop", remote.ByName, "HEAD")
	equal(t, "the commit", f.get(request, nil).Commit, commit)
	if args, _ := os.ReadFile(ssh + ".args"); !strings.HasPrefix(string(args), "-i key -o BatchMode=yes ") {
		t.Errorf("ssh got %s", args)
	}

	for words, says := range map[string]string{
		"git@127.0.0.1: Permission denied (publickey).":              "ssh-add",
		"Host key verification failed.":                              "known_hosts",
		"ERROR: Repository not found.":                               "no such repository",
		"ssh: connect to host 127.0.0.1 port 22: Connection refused": "tried 3 times",
		"": "git ls-remote fails with exit code 128",
	} {
		f.write(ssh, fmt.Sprintf("#!/bin/sh\necho '%s %s' >&2\nexit 255\n", words, servers.BodyMarker))
		f.fails(request, nil, says)
	}
}

func TestGitIsKilledWhenAServerStalls(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	server.Misbehave("", servers.Always, servers.Stall())
	f.Limits.Download = 2 * time.Second
	f.fails(gitRequest(server.URL+"/shop", remote.ByCommit, strings.Repeat("1", 40)), nil, "longer than the limit of 2s")
}

func TestAFetchThatStallsHalfwayIsTriedAgain(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTP)
	server.ServeOnlyTips()
	shop := server.Repository("shop")
	commit := commitText(shop, "main", "a")
	var hasStalled atomic.Bool
	front := servers.Start(t, servers.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		start, _, hasPack := strings.Cut(answer.Body.String(), "PACK")
		if !hasPack || hasStalled.Swap(true) {
			_, _ = answer.Body.WriteTo(w)
			return
		}
		_, _ = io.WriteString(w, start)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	f.Limits.Silence = 2 * time.Second
	f.get(gitRequest(front.URL+"/shop", remote.ByCommit, commit), nil)
	equal(t, "the server stalled", hasStalled.Load(), true)
}

func TestGitsOwnAuthoritiesComeFirst(t *testing.T) {
	f := newFixture(t)
	server := servers.NewGit(t, servers.HTTPS)
	shop := server.Repository("shop")
	commitText(shop, "main", "a")
	f.gitConfig("[http %q]\nsslCAInfo = %q\n", server.URL, os.Getenv("SSL_CERT_FILE"))
	another, _ := f.newCertificate()
	t.Setenv("SSL_CERT_FILE", another)
	t.Setenv("GIT_SSL_CAINFO", "")
	f.get(gitRequest(shop.URL, remote.ByName, "HEAD"), nil)
}

func TestGitIsStoppedByAnEndlessAnswer(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t)
	f.fails(gitRequest(servers.Start(t, servers.HTTP, servers.Endless()).URL+"/shop", remote.ByName, "HEAD"), nil, "limit of 512 MiB")
}

func TestGitMustBeInstalled(t *testing.T) {
	f := newFixture(t)
	t.Setenv("PATH", t.TempDir())
	f.fails(gitRequest(servers.NewFiles(t, servers.HTTP).URL, remote.ByName, "HEAD"), nil, "not installed", "--source")
}

func TestABrokenConfigurationOfGitIsNamed(t *testing.T) {
	testenv.Tool(t, "git")
	f := newFixture(t)
	f.gitConfig("[%s", password)
	f.fails(gitRequest(servers.NewFiles(t, servers.HTTP).URL, remote.ByName, "HEAD"), nil, "git config --list")
}

func TestParseGitURL(t *testing.T) {
	for text, want := range map[string]gitServer{
		"https://Example.com/a/b.git":             {"https", "example.com", "443", false},
		"http://me:p%40ss@example.com:8080/a@b":   {"http", "example.com", "8080", true},
		"https://[2001:db8::1]/a":                 {"https", "2001:db8::1", "443", false},
		"ssh://git@example.com:2222/My%20Team/a":  {"ssh", "example.com", "2222", true},
		"ssh://me@example.org@example.com/a":      {"ssh", "example.com", "22", true},
		"git+ssh://example.com/~me/a":             {"ssh", "example.com", "22", false},
		"git@example.com:a/b.git":                 {"ssh", "example.com", "22", true},
		"example.com:/srv/a":                      {"ssh", "example.com", "22", false},
		"git://example.com/a":                     {},
		"example.com/a/b":                         {},
		"helper::example.com/a":                   {},
		"helper::https://example.com/a":           {},
		"./a:b":                                   {},
		"ssh://-o@example.com/a":                  {},
		"ssh://example.org%2f@example.com/a":      {},
		"ssh://example.com/a@%5bexample.org%5d/b": {},
		"example.com:a@[example.org]:b":           {},
		`https://example.org\@example.com/a`:      {},
		"https://example.org#@example.com/a":      {},
		"https://a@example.org@example.com/a":     {},
		"https://example.com/a\nhost=example.org": {},
	} {
		got, err := parseGitURL(text)
		equal(t, text, got, want)
		equal(t, text+" is refused", err != nil, want == gitServer{})
	}
}

func TestGitSendsNoCredentialsInTheClear(t *testing.T) {
	f := newFixture(t)
	f.gitConfig("[credential]\nhelper = \"!f() { echo username=me; echo password=%s; }; f\"\n", password)
	testenv.Tool(t, "git")
	// prepare and `git credential` open no connection.
	prepare := func(url string) (*git, error) {
		client := f.client()
		client.hosts = resolvingTo("192.0.2.1")
		g, err := (&transfer{Client: client, request: gitRequest(url, remote.ByName, "HEAD")}).newGit(url)
		if err != nil {
			t.Fatal(err)
		}
		return g, g.prepare(t.Context())
	}
	for url, want := range map[string]bool{"https://example.com/a": true, "http://example.com/a": false} {
		g, err := prepare(url)
		equal(t, "the error", err, nil)
		var login []byte
		_ = g.local(t.Context(), gitCall{args: []string{"credential", "fill"}, input: strings.NewReader("url=" + url + "\n"), read: func(out io.Reader) (err error) {
			login, err = io.ReadAll(out)
			return err
		}})
		equal(t, "git has a password for "+url, strings.Contains(string(login), password), want)
	}
	_, err := prepare("http://me:" + password + "@example.com/a")
	equal(t, "the error", fmt.Sprint(err), "credentials would go to example.com over http; use https")
}
