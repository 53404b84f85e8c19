package cli

import (
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

func TestThePageOnUsageShowsTheRealExamples(t *testing.T) {
	text := page(t, "usage.md")
	t.Chdir(testenv.Root(t))
	for _, command := range []string{"audit usage fixtures/shop", "audit usage --format csv --key cpu --key memory fixtures/shop"} {
		var output strings.Builder
		if code := Run(strings.Fields(command)[1:], strings.NewReader(""), &output, &output); code != 0 {
			t.Errorf("%s: exit code %d", command, code)
		}
		expectShown(t, "usage.md", text, command, output.String())
	}
}
