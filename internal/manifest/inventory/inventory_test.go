package inventory

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func read(text string) []*manifest.Object { return document.Read("test.yaml", []byte(text)).Objects }

func TestScopeAndDuplicates(t *testing.T) {
	snapshot := read(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {from: snapshot}}`)
	snapshot[0].Snapshot = true
	inv, problems := New(append(read(`
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {from: manifest}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {from: manifest}}
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-}}
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-}}
---
{apiVersion: example.com/v1, kind: Zone, metadata: {name: z, namespace: shop}}
---
{apiVersion: example.com/v1, kind: StorageClass, metadata: {name: s}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: s}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: zones.example.com}
spec: {group: example.com, scope: Cluster, names: {kind: Zone, plural: zones}}
`), snapshot...), "shop")
	var labels []string
	for _, o := range inv.Objects() {
		labels = append(labels, o.Label())
	}
	want := []string{
		"ConfigMap/shop/a", "Job/shop/j-", "Job/shop/j-", "Zone/z", "StorageClass/shop/s", "StorageClass/s",
		"CustomResourceDefinition/zones.example.com",
	}
	if diff := cmp.Diff(want, labels); diff != "" || len(problems) > 0 {
		t.Errorf("%s\nproblems: %v", diff, problems)
	}
	if from := inv.Get("ConfigMap", "shop", "a").Value.Get("data", "from").Str(); from != "manifest" {
		t.Errorf("the copy from the %s won", from)
	}
}

func TestPlural(t *testing.T) {
	inv, _ := New(nil, "")
	for kind, want := range map[string]string{
		"Endpoints": "endpoints", "Ingress": "ingresses", "NetworkPolicy": "networkpolicies", "Gateway": "gateways", "Job": "jobs",
	} {
		if got := inv.Plural("", kind); got != want {
			t.Errorf("%s: got %s", kind, got)
		}
	}
}

func TestPluralOfAKroKind(t *testing.T) {
	const (
		definition = "{apiVersion: kro.run/v1alpha1, kind: ResourceGraphDefinition, metadata: {name: a}, spec: {schema: {kind: Batch}}}\n---\n"
		crd        = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: lots.kro.run},
  spec: {group: kro.run, names: {kind: Batch, plural: lots}}}` + "\n---\n"
	)
	for text, want := range map[string]string{definition: "batches", definition + crd: "lots", crd + definition: "lots"} {
		inv, _ := New(read(text), "")
		if got := inv.Plural("kro.run", "Batch"); got != want {
			t.Errorf("got %s, want %s from:\n%s", got, want, text)
		}
	}
}

func TestOnlyIdleHooksAreNotApplied(t *testing.T) {
	for hook, want := range map[string]bool{
		"": true, "pre-install": true, "test, post-install": true, "pre-delete,post-upgrade": true,
		"test": false, "test-success": false, "post-delete": false, "Pre-Rollback, test": false,
	} {
		o := read("# Source: web/templates/p.yaml\n" + `{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {helm.sh/hook: "` + hook + `"}}}`)[0]
		if Applied(o) != want {
			t.Errorf("hook %q: want applied to be %v", hook, want)
		}
	}
}
