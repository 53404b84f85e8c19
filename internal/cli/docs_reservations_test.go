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
	block := func(language string) string {
		_, rest, _ := strings.Cut(page(t, "reservations.md"), "```"+language+"\n")
		text, _, _ := strings.Cut(rest, "```")
		return text
	}
	if want, err := os.ReadFile(filepath.Join(fixtures, "cloudnativepg", "reservation.yaml")); err != nil || block("yaml") != string(want) {
		t.Errorf("docs/reservations.md does not show the fixture's Reservation (error: %v)", err)
	}

	// TestMain has put this program on PATH.
	cmd := exec.CommandContext(t.Context(), "audit", "--root", ".")
	cmd.Dir, cmd.Env = filepath.Join(fixtures, "cozystack"), []string{"PATH=" + os.Getenv("PATH")}
	got, err := cmd.Output()
	if _, findings := errors.AsType[*exec.ExitError](err); !findings {
		t.Fatalf("got error %v, want findings", err)
	}
	if _, shown, _ := strings.Cut(block("console"), "\n"); shown == "" || !strings.HasPrefix(string(got), shown) {
		t.Errorf("docs/reservations.md should show the start of:\n%s", got)
	}
}
