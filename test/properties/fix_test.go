package properties

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/cli"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

var fixSeeds = flag.Uint64("fix-seeds", 15, "how many repositories TestFixesAreSafe draws") //nolint:gochecknoglobals // A flag of the test binary.

// A draft is a file in which each «word» is one that a fix may change.
type draft struct {
	text string
	save resave
}

func (d draft) bytes() []byte {
	return []byte(d.save.apply(strings.NewReplacer("«", "", "»", "").Replace(d.text)))
}

// allows reports whether a file's bytes are the draft's, but for its marked words.
func (d draft) allows(saved []byte) bool {
	text := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(d.text, "\x01")
	pattern := regexp.QuoteMeta(asLatin1(d.save.apply(text)))
	word := `[\w./\x00]+`
	return regexp.MustCompile(`^` + strings.ReplaceAll(pattern, "\x01", word) + `$`).MatchString(asLatin1(string(saved)))
}

// asLatin1 makes each byte a character, so that a pattern can match any of them.
func asLatin1(raw string) string {
	runes := make([]rune, len(raw))
	for i := range len(raw) {
		runes[i] = rune(raw[i])
	}
	return string(runes)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func drawWorkload(r *rand.Rand, namespace, name string) string {
	slip := func(right string, wrong ...string) string {
		if r.IntN(8) == 0 {
			return "«" + oneOf(r, wrong...) + "»"
		}
		return right
	}
	quote := oneOf(r, "", `"`, "'")
	container := fmt.Sprintf(`{name: app, args: ["é🙂 replicas: 3"], %s: app, %s: {requests: {cpu: %dm, memory: %s}}}`,
		slip("image", "imgae", "Image"), slip("resources", "resorces"), 100*(1+r.IntN(6)), quote+slip("256Mi", "256MB", "256m", "1gb")+quote)
	return fmt.Sprintf(`apiVersion: %s
kind: %s
metadata: {name: %s, namespace: %s}  # replicas: 9
spec:
  %s:%s«%d»%s
  selector: {matchLabels: {app: %[3]s}}
  template:
    metadata: {labels: {app: %[3]s}}
    spec:
      containers: [%[9]s]
`, slip("apps/v1", "apps/v2", "app/v1"), slip("Deployment", "Deploymnet", "deployment"), name, namespace,
		slip("replicas", "replcas"), oneOf(r, " ", "   ", "\n    "), 1+r.IntN(12), oneOf(r, "", " # zwölf", "  "), container)
}

func drawDrafts(r *rand.Rand) map[string]draft {
	saves := slices.DeleteFunc(resaves(), func(s resave) bool { return !s.harmless })
	saves = append(saves, resave{apply: strings.Clone})
	drafts := map[string]draft{}
	for _, namespace := range []string{"shop", "post"} {
		quote := oneOf(r, "", `"`)
		documents := []string{fmt.Sprintf("apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: compute, namespace: %s}\nspec:\n  hard: {requests.cpu: %s, pods: «%d»}\n",
			namespace, fmt.Sprintf("%s«%d»%[1]s", quote, 2+r.IntN(5)), 8+r.IntN(20))}
		for i := range 1 + r.IntN(3) {
			documents = append(documents, drawWorkload(r, namespace, fmt.Sprint("app", i)))
		}
		cut := 1 + r.IntN(len(documents)-1)
		drafts[namespace+" a.yaml"] = draft{strings.Join(documents[:cut], "---\n"), oneOf(r, saves...)}
		drafts[namespace+".yaml"] = draft{strings.Join(documents[cut:], "---\n"), oneOf(r, saves...)}
	}
	return drafts
}

func command(t *testing.T, dir string, args ...string) (stdout []byte, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	code = cli.Run(append(args, "--root", dir, dir), strings.NewReader(""), &out, &errs)
	if code > 1 {
		t.Fatalf("audit %v: %s", args, errs.String())
	}
	return out.Bytes(), code
}

// errorsIn counts the errors of each rule on each line.
func errorsIn(t *testing.T, dir string) map[string]int {
	t.Helper()
	var report finding.Report
	text, _ := command(t, dir, "--format", "json")
	if err := json.Unmarshal(text, &report); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, f := range report.Findings {
		if f.Level == finding.Error {
			counts[fmt.Sprint(f.Rule, " ", f.Location.File, ":", f.Location.Line)]++
		}
	}
	return counts
}

func saveDrafts(t *testing.T, drafts map[string]draft) string {
	t.Helper()
	dir := t.TempDir()
	for name, d := range drafts {
		if err := os.WriteFile(filepath.Join(dir, name), d.bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// After fix --write no error is new, no other byte has changed, git apply gives the same, and a second run changes nothing.
func TestFixesAreSafe(t *testing.T) {
	git := testenv.Tool(t, "git")
	fixed := 0
	// This one has a comment in Latin-1 as a line of context.
	seeds := []uint64{162}
	for seed := range *fixSeeds {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		drafts := drawDrafts(r)
		prefer := "--prefer=" + oneOf(r, "workload", "quota")
		written, applied := saveDrafts(t, drafts), saveDrafts(t, drafts)

		before := errorsIn(t, written)
		patch, code := command(t, written, "fix", "--write", prefer)
		after := errorsIn(t, written)
		for site, n := range after {
			if n > before[site] {
				t.Errorf("seed %d: %s is new", seed, site)
			}
		}
		if (code == 0) != (len(after) == 0) {
			t.Errorf("seed %d: exit code %d, with the errors %v", seed, code, after)
		}
		if again, _ := command(t, written, "fix", "--write", prefer); len(again) > 0 {
			t.Errorf("seed %d: a second run made\n%s", seed, again)
		}
		if len(patch) > 0 {
			fixed++
			apply := exec.CommandContext(t.Context(), git, "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
			apply.Dir = applied
			apply.Stdin = bytes.NewReader(patch)
			if out, err := apply.CombinedOutput(); err != nil {
				t.Errorf("seed %d: git apply: %s\n%s", seed, out, patch)
			}
		}
		for name, d := range drafts {
			saved, _ := os.ReadFile(filepath.Join(written, name))
			if patched, _ := os.ReadFile(filepath.Join(applied, name)); !d.allows(saved) || !bytes.Equal(saved, patched) {
				t.Errorf("seed %d: %s (%s) was\n%q\nis written as\n%q\nand patched to\n%q", seed, name, d.save.name, d.bytes(), saved, patched)
			}
		}
	}
	if fixed < int(*fixSeeds)/2 {
		t.Errorf("only %d of %d repositories got a fix", fixed, *fixSeeds)
	}
}
