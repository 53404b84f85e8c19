package artifact

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const fleet = "GitRepository/fleet"

// packed returns the files that source-controller's own steps keep of a directory.
func packed(t *testing.T, dir, ignore string) []string {
	t.Helper()
	patterns, err := sourceignore.LoadIgnorePatterns(dir, nil)
	must(t, err)
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...)
	matcher := sourceignore.NewDefaultMatcher(nil, nil)
	if len(patterns) > 0 {
		matcher = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...))
	}
	var kept []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() && !matcher.Match(strings.Split(name, "/"), false) {
			kept = append(kept, name)
		}
		return err
	}))
	return kept
}

func TestIgnoresAsTheControllerDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	patterns := func() (text string) {
		for range random.IntN(3) {
			text += pick("", "", "!") + pick("/*", "a", "/a/", "b/", "*.yaml", "/a/b/x.yaml", "**/b/*.png", "a/*", "# a", "x.yaml ") + pick("\n", "\r\n")
		}
		return text
	}
	for range 100 {
		files := map[string]string{}
		for range 10 {
			name := path.Join(pick("", "a", "b", ".github"), pick("", "a", "b"), pick("x.yaml", "y.png", ".sops.yaml", ".gitignore", ".sourceignore"))
			files[name] = name + "=" + patterns()
		}
		f := newFixture(t)
		for _, file := range files {
			write(t, f.Root, file)
		}
		ignore := pick("", "", patterns())
		got := listing(f.open(fleet, object(fleet, fmt.Sprintf("ignore: %q", ignore))))
		equal(t, fmt.Sprintf("%q with %q", files, ignore), got, strings.Join(packed(t, f.Root, ignore), " "))
	}
}

func TestWhyAPathIsMissing(t *testing.T) {
	f := newFixture(t, "apps/web/a.yaml", "drafts/a.yaml", "out/a.yaml", "logs/a.log", "new/a.yaml", "new/b.log", ".sourceignore=# none\n/drafts\n", ".gitignore=/out\n*.log")
	must(t, os.Symlink("apps", filepath.Join(f.Root, "link")))
	f.git("init -q", "add apps")
	for asked, want := range map[string]string{
		"./aps/web/":      `flux/path-not-found: the path "./aps/web/" of Kustomization/flux-system/apps is not in this repository; did you mean "./apps/web/"?`,
		"Apps":            `did you mean "apps"?`,
		"../apps/wbe":     `did you mean "../apps/web"?`,
		"apps/web/a.yaml": "is a file, not a directory",
		"drafts":          `drafts is hidden by the pattern "/drafts" of .sourceignore`,
		"link/web":        "link is a symbolic link",
		"out":             "out is ignored by git",
		"logs":            "logs ",
	} {
		f.stops("flux/path-not-found…"+want, fleet, asked)
	}
	files := f.open(fleet)
	equal(t, "files", listing(files), ".sourceignore apps/web/a.yaml new/a.yaml")
	_, err := files.Tree.ReadFile(files.Path("out/a.yaml"), 1)
	equal(t, "a build's error", source.Explain(err), "is not in the source: out is ignored by git")
	_, err = files.Tree.Stat(filepath.Dir(files.Top))
	equal(t, "refused", source.IsRefused(err), true)

	tracked := fixtureOf(t, source.New(source.Options{Root: f.Root, Hide: []string{filepath.Join(f.Root, "new", "a.yaml")}}))
	tracked.stops("new holds no file that git keeps", fleet, "new")
	tracked.stops("new/a.yaml is not in git's index", fleet, "new/a.yaml")
}

func TestTheBaseHasWhatItCommitted(t *testing.T) {
	f := newFixture(t, "apps/old.yaml", "apps/draft.yaml", "apps/now-ignored.yaml", ".sourceignore=draft.yaml")
	f.git("init -q", "add .", "commit -qm base", "rm -q apps/old.yaml .sourceignore", "rm -q --cached apps/now-ignored.yaml")
	write(t, f.Root, "apps/never.yaml", ".gitignore=n*.yaml")
	commit, err := gitrev.Repo{Top: f.Root}.Commit(t.Context(), "HEAD")
	must(t, err)
	defer commit.Close()
	head, base := f.open(fleet), fixtureOf(t, f.Tree.Mount(f.Root, commit)).open(fleet)
	equal(t, "head", listing(head), "apps/draft.yaml")
	equal(t, "base", listing(base), ".sourceignore apps/now-ignored.yaml apps/old.yaml")
	equal(t, "borrowed", base.Tree.IsFile(base.Path("apps/never.yaml")), false)
	equal(t, "top", base.Top, head.Top)
}

func TestWhatOnlyTheCheckoutLacksIsNoError(t *testing.T) {
	f := newFixture(t, "apps/web/a.yaml", "apps/db/a.yaml", "listed/kustomization.yaml", "listed/in/a.yaml", "listed/out/a.yaml", "docs/in/a.yaml", "docs/out/a.md")
	f.git("init -q", "add .", "commit -qm all", "sparse-checkout set --cone apps/web listed/in docs/in")
	const sparse = "flux/not-followed…is left out by a sparse checkout"
	f.stops(sparse, fleet, "apps/db")
	f.stops(sparse+"…apps/db/a.yaml", fleet, "apps")
	f.stops("flux/path-not-found", fleet, "apps/other")
	for _, asked := range []string{"apps/web", "listed", "docs"} {
		files, problem := f.try(fleet, asked)
		if files == nil {
			t.Fatal(problem)
		}
		spec, _ := f.target(fleet, asked)
		equal(t, "unseen", files.Unseen(spec, files.Path("listed/in"), files.Path("listed/out")) != nil, true)
		equal(t, "never there", files.Unseen(spec, files.Path("listed/in"), files.Path("listed/other")) != nil, false)
	}
}

func TestSubmodules(t *testing.T) {
	f := newFixture(t, "vendor/in/.git", "vendor/in/a.yaml", "vendor/plain/a.yaml",
		".gitmodules=[submodule \"a\"]\n\tpath = vendor/in\n\tpath = vendor/out\n\tpath = vendor/plain\n")
	must(t, os.Mkdir(filepath.Join(f.Root, "vendor", "out"), 0o700))
	recursive, plain := object(fleet, "recurseSubmodules: true"), object(fleet, "")
	const missing = "flux/not-followed: vendor/out is a submodule that is not checked out"
	for _, asked := range []string{"vendor", "vendor/out", "vendor/out/apps"} {
		f.stops(missing, fleet, asked, recursive)
	}
	f.stops(missing, fleet, "vendor/out/apps", object(fleet, `recurseSubmodules: true, ignore: "/*\n!/vendor/out/apps"`))
	f.stops(missing, fleet, "vendor/out/apps", plain)
	f.stops("flux/path-not-found…sets recurseSubmodules", fleet, "vendor/in", plain)
	equal(t, "plain", listing(f.open(fleet, plain)), "vendor/plain/a.yaml")
	equal(t, "recursive", listing(f.open(fleet, object(fleet, "recurseSubmodules: true, ignore: out"))), "vendor/in/a.yaml vendor/plain/a.yaml")
}

func TestSparseCheckout(t *testing.T) {
	f := newFixture(t, "a.yaml", "apps/a.yaml", "apps/web/a.yaml", "apps/web2/a.yaml", "base/a.yaml")
	sparse := object(fleet, "sparseCheckout: [./apps/web/, base]")
	equal(t, "files", listing(f.open(fleet, sparse)), "apps/web/a.yaml base/a.yaml")
	f.stops("flux/path-not-found…sparseCheckout", fleet, "apps/web2", sparse)
	f.stops(`flux/path-not-found: the directory "bsae" of GitRepository…did you mean "base"?`, fleet, ".", object(fleet, "sparseCheckout: [bsae]"))
}

func TestInclude(t *testing.T) {
	f := newFixture(t, "apps/a.yaml")
	f.standIn("example.com/shop", "deploy/b.yaml", "deploy/c.yaml", "deploy/d.yaml")
	shop := object("GitRepository/shop", "url: example.com/shop, ignore: c.yaml")
	files := f.open(fleet, shop, object(fleet, "ignore: d.yaml, include: [{repository: {name: shop}}, {repository: {name: shop}, fromPath: ./deploy, toPath: apps/shop}]"))
	equal(t, "files", listing(files), "apps/a.yaml apps/shop/b.yaml<example.com/shop/deploy/b.yaml shop/deploy/b.yaml<example.com/shop/deploy/b.yaml")
	own, included := files.Path("apps/a.yaml"), files.Path("apps/shop/b.yaml")
	equal(t, "originals", files.Originals(own, included), []string{own})
	equal(t, "remote", []bool{files.ContentOf(own).IsRemote(), files.ContentOf(included).IsRemote()}, []bool{false, true})

	f.stops(`flux/path-not-found: the fromPath "other"`, fleet, ".", shop, object(fleet, "include: [{repository: {name: shop}, fromPath: other}]"))
	f.stops("needs GitRepository/flux-system/shop, which is not in the target", fleet, ".", object(fleet, "include: [{repository: {name: shop}}]"))
	f.stops("source/not-fetched", fleet, ".", object(fleet, "include: [{repository: {name: a}}, {repository: {name: b}}]"),
		object("GitRepository/a", "url: example.com/a"), object("GitRepository/b", "url: example.com/b"))
	equal(t, "requests of one round", len(f.Remotes.Asked()), 2)
}

func TestIncludesEnd(t *testing.T) {
	f := newFixture(t, "a.yaml")
	f.standIn("example.com/shop", "b.yaml")
	including := func(name string, others ...string) string {
		return object("GitRepository/"+name, "url: example.com/shop, include: [{repository: {name: "+strings.Join(others, "}}, {repository: {name: ")+"}}]")
	}
	for _, start := range []string{"a", "b", "c"} {
		f.stops("flux/dependency-cycle…: GitRepository/flux-system/a -> GitRepository/flux-system/b -> GitRepository/flux-system/a",
			"GitRepository/"+start, ".", including("a", "b"), including("b", "a"), including("c", "b"))
	}
	chain := []string{object("GitRepository/r40", "url: example.com/shop")}
	for i := range 40 {
		chain = append(chain, including(fmt.Sprint("r", i), slices.Repeat([]string{fmt.Sprint("r", i+1)}, 2)...))
	}
	f.stops("input/build-failed…more than 1000 includes", "GitRepository/r0", ".", chain...)
}

// BenchmarkOpen reads one file of a large repository. An image beside it makes the defaults matter, and so each
// .sourceignore is looked for.
func BenchmarkOpen(b *testing.B) {
	var names []string
	for i := range 50_000 {
		names = append(names, fmt.Sprintf("apps/%d/%d/%d.yaml", i/500, i/10, i))
	}
	tree := newFixture(b, append(names, "apps/0/0/logo.png")...).Tree
	for _, name := range []string{"0.yaml", "logo.png"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				files := fixtureOf(b, tree).open(fleet)
				equal(b, name, files.Tree.IsFile(files.Path("apps/0/0/"+name)), name == "0.yaml")
			}
		})
	}
}
