package differential

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/test/testenv"
)

var update = flag.Bool("update", false, "rewrite the list of built-in APIs from the API server") //nolint:gochecknoglobals // A test flag.

// checkAPIs holds what a chart is told of a cluster against what Helm would discover in this one.
func checkAPIs(t *testing.T, c *client) {
	var groups struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}
	c.get("/apis", &groups)
	paths := []string{"/api/v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			paths = append(paths, "/apis/"+version.GroupVersion)
		}
	}
	var served []string
	for _, path := range paths {
		var list struct {
			GroupVersion string
			Resources    []struct{ Kind string }
		}
		c.get(path, &list)
		served = append(served, list.GroupVersion)
		for _, resource := range list.Resources {
			served = append(served, list.GroupVersion+"/"+resource.Kind)
		}
	}
	slices.Sort(served)
	served = slices.Compact(served)
	if *update {
		must(t, os.WriteFile(filepath.Join(testenv.Root(t), "internal/walker/helm/apis.txt"), []byte(strings.Join(served, "\n")+"\n"), 0o600))
	} else if diff := cmp.Diff(served, helm.BuiltinAPIs()); diff != "" {
		t.Errorf("(-served +ours)\n%s", diff)
	}
}
