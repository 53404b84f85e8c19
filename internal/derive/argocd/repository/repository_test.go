package repository

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

const fleet = "https://git.example.com/platform/fleet.git"

type checkout struct {
	*testing.T
	root string
}

// newCheckout writes an empty file for each name, or for "name=text" that text.
func newCheckout(t *testing.T, files ...string) checkout {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c := checkout{t, source.RealPath(t.TempDir())}
	c.write(files...)
	c.git("init -q")
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) write(files ...string) {
	var archive txtar.Archive
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	c.must(txtar.Write(&archive, c.root))
}

func (c checkout) git(commands ...string) {
	c.Helper()
	for _, command := range commands {
		cmd := exec.Command(testenv.Tool(c, "git"), strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		cmd.Dir = c.root
		if out, err := cmd.CombinedOutput(); err != nil {
			c.Fatalf("git %s: %v\n%s", command, err, out)
		}
	}
}

func (c checkout) repositories() *Repositories {
	tree := source.New(source.Options{Root: c.root})
	return &Repositories{Tree: tree, Root: c.root, Remotes: &remote.Resolver{Tree: tree}}
}

func sourceOf(fields string) manifest.Field {
	text := "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec: {source: {" + fields + "}}\n"
	return manifest.FieldOf(document.Read("web.yaml", []byte(text)).Objects[0], "spec", "source")
}

// open returns the files of a source, and then where its path leads or what stops it.
func (c checkout) open(r *Repositories, url, revision, path string) (*Files, string) {
	from := sourceOf(fmt.Sprintf("repoURL: %q, targetRevision: %q, path: %q", url, revision, path))
	seen := new(derive.Lookup)
	defer seen.AskFor(r.Remotes)
	hasPath := func(files *Files) bool { return files.Tree.IsDir(files.Path(path)) }
	files, obstacle := r.Open(c.Context(), seen, from.Field("repoURL"), from.Field("targetRevision"), hasPath)
	var dir string
	if obstacle == nil {
		dir, obstacle = files.Directory(from.Field("path"))
	}
	if obstacle == nil {
		obstacle = files.BlindSpot(from.Field("path"), dir, false)
	}
	if obstacle != nil {
		return files, obstacle.Problem.Rule + ": " + obstacle.Problem.Message + obstacle.Problem.Location.Excerpt
	}
	return files, files.Label() + ": " + files.Tree.ReportPath(dir)
}

func (c checkout) expect(r *Repositories, url, revision, path, want string) {
	c.Helper()
	if _, got := c.open(r, url, revision, path); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
		c.Errorf("%s of %s at %q: got %q, want %q", path, url, revision, got, want)
	}
}

func listing(files *Files) string {
	paths, _ := files.Tree.Glob(files.Root, "**")
	var names []string
	for _, path := range paths {
		if name := files.Name(path); name != "." {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

const (
	here       = "this repository: web"
	notFetched = manifest.RuleNotFetched
)

func TestWhichURLIsThisRepository(t *testing.T) {
	c := newCheckout(t, "web/a.yaml")
	c.git("remote add origin git@git.example.com:Platform/fleet", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk")
	r := c.repositories()
	for _, revision := range []string{"", "HEAD", "main", "master", "trunk", "refs/heads/main", "refs/heads/trunk"} {
		c.expect(r, fleet, revision, "web", here)
	}
	for _, revision := range []string{"prod", "v1.0.0", "1.x", "refs/tags/main", "refs/heads/", strings.Repeat("a", 40)} {
		c.expect(r, fleet, revision, "web", notFetched)
	}
	c.expect(r, fleet, "main", "wbe", `is not in this repository; did you mean "web"?`)
	c.expect(r, "https://git.example.com/upstream/fleet", "main", "web", here)
	c.expect(r, "https://git.example.com/${ORG}/fleet", "main", "web", here)
	c.expect(r, "https://git.example.com/upstream/fleet", "main", "db", notFetched)
	c.expect(r, "https://ci:hunter2@git.example.com/platform/shop", "main", "web", notFetched)
	c.expect(r, "oci://git.example.com/platform/fleet", "main", "web", notFetched)

	first, _ := c.open(r, fleet, "main", "web")
	if second, _ := c.open(r, "https://git.example.com/upstream/fleet", "", "web"); first != second {
		t.Error("the work tree was opened twice")
	}
}

func TestACheckoutWithNoRemoteIsAnyRepositoryWhosePathItHas(t *testing.T) {
	c := newCheckout(t, "web/a.yaml")
	for _, command := range []string{"status", "remote add origin /srv/git/x", "remote add other file:///srv/git/y"} {
		c.git(command)
		r := c.repositories()
		c.expect(r, fleet, "HEAD", "web", here)
		c.expect(r, fleet, "HEAD", "db", notFetched)
		c.expect(r, fleet, "v1", "web", notFetched)
	}
}

func TestWhatIsNotKnownIsNotFetched(t *testing.T) {
	c := newCheckout(t, "web/a.yaml")
	c.git("remote add origin " + fleet)
	r := c.repositories()
	c.expect(r, "https://ci:hunter2@git.example.com/{{repo}}", "main", "web", "argocd/not-followed: it names a URL that is not known")
	c.expect(r, "${REPO}", "main", "web", "argocd/not-followed")
	c.expect(r, "<REPO_URL>", "main", "web", "argocd/not-followed")
	c.expect(r, fleet, "main", "apps/<no value>", "argocd/path-not-found")
	c.expect(r, fleet, "{{ .branch }}", "web", "argocd/not-followed: it asks for a revision that is not known")
	c.expect(r, fleet, "main", "apps/{{name}}", "argocd/not-followed: its path is not known")
	if asked := r.Remotes.Asked(); len(asked) > 0 {
		t.Errorf("asked for %v", asked)
	}
}

func TestAStandInServesEveryRevision(t *testing.T) {
	c, outside := newCheckout(t, "web/a.yaml", "vendor/shop/db/b.yaml"), newCheckout(t, "db/b.yaml")
	outside.must(os.WriteFile(filepath.Join(outside.root, "cache.tgz"), servers.Chart(t, "cache", "1.0.0", nil), 0o600))
	r := c.repositories()
	for url, path := range map[string]string{
		fleet: c.root, "git.example.com/shop": filepath.Join(c.root, "vendor/shop"), "git.example.com/far": outside.root,
		"oci://registry.example.com/cache": filepath.Join(outside.root, "cache.tgz"),
	} {
		r.Remotes.StandIns = append(r.Remotes.StandIns, remote.StandIn{URL: url, Tree: r.Tree.From(path), Path: path})
	}
	c.expect(r, fleet, "prod", "web", here)
	c.expect(r, "https://git.example.com/shop", "{{tag}}", "db", "vendor/shop/db")
	c.expect(r, "https://git.example.com/shop", "main", "../../web", "leads outside the stand-in")
	c.expect(r, "https://git.example.com/far", "main", "web", "is not in the stand-in for https://git.example.com/far")
	if packed, _ := c.open(r, "oci://registry.example.com/cache", "1.0.0", "."); listing(packed) != "Chart.yaml" {
		t.Errorf("the archive has %q", listing(packed))
	}
	near, _ := c.open(r, "https://git.example.com/shop", "v1", "db")
	far, _ := c.open(r, "https://git.example.com/far", "v1", "db")
	if own, foreign := near.Own(near.Path("db")), far.Own(far.Path("db")); len(own) != 1 || len(foreign) != 0 {
		t.Errorf("the run's own are %v and %v", own, foreign)
	}
	if again, _ := c.open(r, "https://git.example.com/far", "v2", "db"); again != far {
		t.Error("a stand-in was opened twice")
	}
}

func TestRequests(t *testing.T) {
	for fields, want := range map[string]string{
		"":                                       "name:HEAD",
		"targetRevision: release/1":              "name:release/1",
		"targetRevision: v1.2":                   "name:v1.2",
		"targetRevision: 1.10":                   "name:1.10",
		"targetRevision: '1.2.*'":                "versions:1.2.*",
		"targetRevision: '>=1', tagPrefix: web/": "versions:>=1 prefix:web/",
		"targetRevision: 1.0.0, tagPrefix: web/": "name:web/1.0.0",
		"targetRevision: prod, tagPrefix: web/":  "name:prod",
		"oci":                                    "tag:latest",
		"oci, targetRevision: 1.0.0+a":           "tag:1.0.0_a",
		"oci, targetRevision: 1.x":               "versions:1.x",
		"oci, targetRevision: 'sha256:ab'":       "digest:sha256:ab",
	} {
		rest, isOCI := strings.CutPrefix(fields, "oci")
		url := "repoURL: '" + fleet + "', "
		if isOCI {
			url = "repoURL: 'oci://registry.example.com/web'"
		}
		from := sourceOf(url + rest)
		request := requestOf(from.Field("repoURL"), from.Field("targetRevision"))
		if request.ID().Ask != want || request.Submodules == isOCI {
			t.Errorf("{%s} asks for %+v, want %s", fields, request, want)
		}
	}
}

func TestTheFilesAreThoseOfAClone(t *testing.T) {
	c := newCheckout(t, ".gitignore=*.local\nbuild/\n", "web/a.yaml=a", "web/b.local", "build/c.yaml", "old/deep/d.local")
	c.must(os.Mkdir(filepath.Join(c.root, "empty"), 0o700))
	c.must(os.Symlink("web", filepath.Join(c.root, "link")))
	c.must(os.Symlink("..", filepath.Join(c.root, "out")))
	c.git("remote add origin " + fleet)
	r := c.repositories()
	files, _ := c.open(r, fleet, "", "web")
	if got, want := listing(files), ".gitignore link out web web/a.yaml"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if text, err := files.Tree.ReadFile(files.Path("link/a.yaml"), 10); string(text) != "a" {
		t.Errorf("through a link: %q, %v", text, err)
	}
	for path, want := range map[string]string{
		"link": here, "./web/": here, "build": "build is ignored by git", "empty": "empty holds no file that git keeps",
		"old/deep": "argocd/path-not-found", "/web": "is absolute", "out": "leads outside this repository", "web/a.yaml": "is a file, not a directory",
		"../" + filepath.Base(c.root) + "/web": "leads outside this repository", ".git": "argocd/path-not-found",
	} {
		c.expect(r, fleet, "", path, want)
	}
}

func TestWhatOnlyThisCheckoutLacksIsNoMistake(t *testing.T) {
	c := newCheckout(t, "web/a.yaml", "apps/db/b.yaml", "apps/README", ".gitmodules=[submodule \"s\"]\npath = vendor/shop\n")
	c.git("remote add origin "+fleet, "add .", "commit -qm first", "sparse-checkout set web")
	c.must(os.MkdirAll(filepath.Join(c.root, "vendor/shop"), 0o700))
	r := c.repositories()
	for path, want := range map[string]string{
		"web": here, "apps/db": "argocd/not-followed: apps/db is left out by a sparse checkout", "apps/bd": `did you mean "apps/db"?`,
		".": "argocd/not-followed: apps/db/b.yaml is left out", "vendor/shop/x": "argocd/not-followed: vendor/shop is a submodule that is not checked out",
		"vendor": "argocd/not-followed: vendor/shop is a submodule",
	} {
		c.expect(r, fleet, "", path, want)
	}
	c.write("vendor/shop/x/a.yaml")
	c.expect(c.repositories(), fleet, "", "vendor/shop/x", "this repository: vendor/shop/x")
}

func TestABaseHasTheFilesOfItsCommit(t *testing.T) {
	c := newCheckout(t, "web/a.yaml", "web/b.yaml", "old/c.yaml")
	c.git("remote add origin "+fleet, "add .", "commit -qm first", "rm -rq old", "rm -q --cached web/b.yaml")
	c.write(".gitignore=b.yaml\nlocal.yaml\n", "web/local.yaml", "new/d.yaml")
	repo := gitrev.Repo{Top: c.root}
	id, err := repo.MergeBase(t.Context(), "HEAD")
	c.must(err)
	commit, err := repo.Commit(t.Context(), id)
	c.must(err)
	defer commit.Close()
	r := c.repositories()
	r.Tree = r.Tree.Mount(c.root, commit)
	if files, _ := c.open(r, fleet, "", "web"); listing(files) != "old old/c.yaml web web/a.yaml web/b.yaml" {
		t.Errorf("the base has %q", listing(files))
	}
}
