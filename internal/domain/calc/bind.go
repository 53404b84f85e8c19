package calc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Bind reads written values as the variables of Eval.
func Bind(vars map[string]manifest.Value) (map[string]resource.Quantity, error) {
	bound := make(map[string]resource.Quantity, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		q, err := quantity.Parse(vars[name].Text())
		if err != nil {
			return nil, fmt.Errorf("variable %s is %.70s: %w", name, vars[name], err)
		}
		bound[strings.ToLower(name)] = q
	}
	return bound, nil
}
