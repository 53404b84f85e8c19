package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// configurationType is the type of .audit.yaml.
const configurationType = "audit.k8s.local/Audit"

// textTarget reads YAML text as the one file of a target, and more as its snapshot.
func textTarget(file, manifests, snapshot string) (Target, error) {
	var in manifest.Input
	if snapshot != "" {
		in = document.Read("snapshot.yaml", []byte(snapshot))
		for _, o := range in.Objects {
			o.Snapshot = true
		}
	}
	in.Append(document.Read(file, []byte(manifests)))
	target, err := SelfContained(in)
	if len(target.Input.Objects) == 0 {
		target.Input.Problems = append(target.Input.Problems, in.NoObjects())
	}
	return target, err
}

// auditTexts is auditPair for the YAML text before and after a change.
func (e *Engine) auditTexts(ctx context.Context, before, after, snapshot string) (*finding.Report, error) {
	earlier, err := textTarget("before.yaml", before, snapshot)
	if err != nil {
		return nil, err
	}
	later, err := textTarget("manifests.yaml", after, snapshot)
	if err != nil {
		return nil, err
	}
	return e.auditPair(ctx, earlier, later)
}

// SelfContained returns the target of a test or an example, which has no configuration file. A configuration among its
// objects gives it spec.nodePools, and may set nothing else.
func SelfContained(in manifest.Input) (Target, error) {
	isConfiguration := func(o *manifest.Object) bool { return o.Type() == configurationType }
	first := slices.IndexFunc(in.Objects, isConfiguration)
	if first < 0 {
		return Target{Input: in}, nil
	}
	configuration := in.Objects[first]
	in.Objects = slices.Concat(in.Objects[:first], in.Objects[first+1:])
	if second := slices.IndexFunc(in.Objects, isConfiguration); second >= 0 {
		return Target{}, fmt.Errorf("%s: a test has one configuration, and this is a second", in.Objects[second].Origin.Start())
	}
	pools, err := declaredPools(configuration)
	return Target{Input: in, NodePools: pools}, err
}

func declaredPools(configuration *manifest.Object) ([]placement.Pool, error) {
	spec := manifest.FieldOf(configuration, "spec")
	for key := range spec.Entries() {
		if key != "nodePools" {
			return nil, fmt.Errorf("%s: the configuration of a test can set only nodePools, not %q", spec.Field(key).Locate(), key)
		}
	}
	list := spec.Field("nodePools")
	if !list.IsSet() {
		return nil, nil
	}
	pools, faults := placement.ReadPools(list.Value, list.Path)
	if len(faults) > 0 {
		return nil, fmt.Errorf("%s: %s", configuration.Origin.Locate(faults[0].Spot), faults[0].Message)
	}
	return pools, nil
}
