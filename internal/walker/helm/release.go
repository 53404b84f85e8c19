package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// HookRunsAt reports whether o is a hook for any of the events, such as pre-install.
func HookRunsAt(o *manifest.Object, events ...string) bool {
	for event := range strings.SplitSeq(document.HookEvents(o), ",") {
		if slices.Contains(events, strings.ToLower(strings.TrimSpace(event))) {
			return true
		}
	}
	return false
}

// QueueHooks marks the hooks that must finish before Helm creates the next. It waits for Jobs and Pods, and for no
// other kind.
// https://github.com/helm/helm/blob/v4.3.2/pkg/kube/statuswait.go
func QueueHooks(objects []*manifest.Object, release string) {
	for _, o := range objects {
		awaited := o.Type() == "batch/Job" || o.Type() == "Pod"
		if awaited && document.HookEvents(o) != "" {
			o.HookQueue = release
		}
	}
}

// releaseSecret returns the Secret in which Helm records the first revision of a release, without its data.
// https://github.com/helm/helm/blob/v4.3.2/pkg/storage/driver/secrets.go
func releaseSecret(namespace, release string, origin manifest.Origin) (*manifest.Object, error) {
	value, err := manifest.ValueOf(map[string]any{
		"apiVersion": "v1",
		"kind":       "Secret",
		"metadata":   map[string]any{"name": "sh.helm.release.v1." + release + ".v1", "namespace": namespace},
		"type":       "helm.sh/release.v1",
	})
	if err != nil {
		return nil, fmt.Errorf("record release %s: %w", release, err)
	}
	secret := manifest.NewObject(value, origin)
	secret.Implied = true
	return secret, nil
}
