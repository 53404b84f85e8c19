package run

import (
	"context"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A cluster of Argo CD is a target only while an application goes there. Removing the last one still deletes its objects.

// auditVanished returns the findings of the earlier targets that are gone while their home is not, as findings of that home.
func (c *change) auditVanished(ctx context.Context, eng *engine.Engine) ([]finding.Finding, error) {
	var all []finding.Finding
	paired := slices.Collect(maps.Values(c.counterparts))
	for _, earlier := range c.before.Report.Targets {
		home, cluster := c.laterHome(earlier)
		if home == "" || slices.Contains(paired, earlier) || !slices.ContainsFunc(c.before.Objects[earlier], isOfApplication) {
			continue
		}
		emptied, err := eng.Emptied(ctx, earlier, c.after.sides[home])
		if err != nil {
			return nil, err
		}
		found, err := eng.AuditChange(ctx, c.before.sides[earlier], emptied, c.whereabouts(earlier, home))
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			f.Target = home
			f.Message += " (in cluster " + cluster + ", to which nothing is deployed any more)"
			all = append(all, f)
		}
	}
	return all, nil
}

func isOfApplication(o *manifest.Object) bool {
	return slices.ContainsFunc(o.Deployers(), argo.IsOwner)
}

// laterHome returns what is now the target that deployed to an earlier one, and its name for that. Both are "" if there is none.
func (c *change) laterHome(earlier string) (home, cluster string) {
	was, cluster := c.before.HomeOf(earlier)
	for later, counterpart := range c.counterparts {
		if was != "" && counterpart == was {
			return later, cluster
		}
	}
	return "", ""
}

// isUnregistered reports whether the change removes the Secret of an earlier target's cluster. Argo CD can then delete
// nothing there.
// https://github.com/argoproj/argo-cd/blob/master/controller/appcontroller.go
func (c *change) isUnregistered(earlier string) bool {
	home, cluster := c.laterHome(earlier)
	isThat := func(known argo.Cluster) bool { return known.Name == cluster }
	was := argo.ClustersIn(c.before.Objects[c.counterparts[home]])
	i := slices.IndexFunc(was, isThat)
	return i >= 0 && !slices.ContainsFunc(argo.ClustersIn(c.after.Objects[home]), func(known argo.Cluster) bool {
		return known.Server == was[i].Server
	})
}
