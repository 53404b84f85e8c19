package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

func TestDocumentedReservationsAreTheFixtures(t *testing.T) {
	fixtures := filepath.Join(testenv.Root(t), "fixtures", "reservation")
	text := page(t, "reservations.md")
	want, err := os.ReadFile(filepath.Join(fixtures, "cloudnativepg", "reservation.yaml"))
	if err != nil || !strings.Contains(text, "```yaml\n"+string(want)+"```") {
		t.Errorf("docs/reservations.md does not show the fixture's Reservation (error: %v)", err)
	}

	// TestMain has put this program on PATH.
	cmd := exec.CommandContext(t.Context(), "audit", "--root", ".")
	cmd.Dir, cmd.Env = filepath.Join(fixtures, "cozystack"), []string{"PATH=" + os.Getenv("PATH")}
	got, err := cmd.Output()
	if _, findings := errors.AsType[*exec.ExitError](err); !findings {
		t.Fatalf("got error %v, want findings", err)
	}
	_, rest, _ := strings.Cut(text, "```console\n")
	block, _, _ := strings.Cut(rest, "```")
	if _, shown, _ := strings.Cut(block, "\n"); shown == "" || !strings.HasPrefix(string(got), shown) {
		t.Errorf("docs/reservations.md should show the start of:\n%s", got)
	}
}

func TestDocumentedOperatorIsTheFixture(t *testing.T) {
	fixture := filepath.Join(testenv.Root(t), "fixtures", "operator")
	text := page(t, "operators.md")
	want, err := os.ReadFile(filepath.Join(fixture, "reservation.yaml"))
	if err != nil || !strings.Contains(text, "```yaml\n"+string(want)+"```") {
		t.Errorf("docs/operators.md does not show the fixture's Reservation (error: %v)", err)
	}
	t.Chdir(fixture)
	got := failingAudit(t, "--root", ".")
	_, rest, _ := strings.Cut(text, "```console\n")
	block, _, _ := strings.Cut(rest, "```")
	if _, shown, _ := strings.Cut(block, "\n"); shown == "" || !strings.HasPrefix(got, shown) {
		t.Errorf("docs/operators.md should show the start of:\n%s", got)
	}
}
