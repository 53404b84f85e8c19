package run

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/fix"
)

const misspeltPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: NAME}\nspec:\n  containers: [{name: app, imgae: app}]\n"

func TestAFileThatChangedSinceItWasReadIsNotWritten(t *testing.T) {
	for _, changedAfter := range []string{"audit", "verification"} {
		t.Run(changedAfter, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			texts := map[string]string{}
			save := func(name, text string) {
				texts[name] = text
				must(os.WriteFile(name, []byte(text), 0o600))
			}
			save("a.yaml", strings.Replace(misspeltPod, "NAME", "a", 1))
			save("b.yaml", strings.Replace(misspeltPod, "NAME", "b", 1))
			changeAfter := func(step string) {
				if step == changedAfter {
					save("b.yaml", texts["b.yaml"]+"# saved meanwhile\n")
				}
			}

			job, err := Plan(t.Context(), Request{Paths: []string{"."}, Fixes: true})
			must(err)
			eng, err := job.NewEngine()
			must(err)
			report, err := job.Audit(t.Context(), eng)
			must(err)
			changeAfter("audit")
			result, err := job.Fix(t.Context(), eng, report, fix.Workload, finding.Error)
			must(err)
			changeAfter("verification")
			err = job.WriteFixes(t.Context(), result)

			if said := fmt.Sprint(err, result.Refusals); !regexp.MustCompile(`b.yaml(: it)? has changed since it was read`).MatchString(said) {
				t.Errorf("got %s, want a refusal", said)
			}
			// Fixes that were verified together are written together.
			if changedAfter == "audit" {
				texts["a.yaml"] = strings.Replace(texts["a.yaml"], "imgae", "image", 1)
			}
			for name, want := range texts {
				if got, _ := os.ReadFile(name); string(got) != want {
					t.Errorf("%s is now:\n%s", name, got)
				}
			}
		})
	}
}
