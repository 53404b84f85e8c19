package config

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// CheckCriterion refuses a stated AICR criterion that no recipe could match, which would otherwise be ignored.
func CheckCriterion(key, value string) error {
	keys := []string{"service", "accelerator", "os", "intent", "platform", "nodes"}
	if !slices.Contains(keys, key) {
		return fmt.Errorf("unknown criterion %q%s", key, suggest.Hint(key, keys))
	}
	if n, err := strconv.Atoi(value); key == "nodes" && value != "any" && (err != nil || n < 0 || strconv.Itoa(n) != value) {
		return fmt.Errorf("the criterion nodes must be a count such as 8, not %q", value)
	}
	return nil
}
