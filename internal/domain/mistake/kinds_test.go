package mistake

import (
	"io/fs"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/policies"
)

func TestKindsAndVersions(t *testing.T) {
	context := crd("example.com", "VMAgent", version1("")+", {name: v1beta1, served: false}") + crd("example.com", "Mirror2", version1("")) +
		object("kro.run/v1alpha1", "ResourceGraphDefinition", "spec: {schema: {kind: WebApp}}")
	var examples []example
	for _, row := range [][3]string{
		{"batch/v1beta1", "CronJob", "apiVersion > apiVersion: batch/v1"},
		{"apps/v2", "Deployment", "apiVersion > apiVersion: apps/v1"},
		{"apps/V1", "Deployment", "apiVersion > apiVersion: apps/v1"},
		{"apps/v1alpha1", "Deployment", "apiVersion > apiVersion: apps/v1"},
		{"v1beta1", "ResourceQuota", "apiVersion > apiVersion: v1"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", "apiVersion > apiVersion: autoscaling/v2"},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "apiVersion > apiVersion: apiextensions.k8s.io/v1"},
		{"policy/v1beta1", "PodSecurityPolicy", "apiVersion"},
		{"extensions/v1beta1", "Ingress", "apiVersion > apiVersion: networking.k8s.io/v1"},
		{"extensions/v1beta1", "Deployment", "apiVersion > apiVersion: apps/v1 !shop"},
		{"resource.k8s.io/v1beta1", "ResourceClaim", ""},
		{"resource.k8s.io/v1alpha2", "ResourceClaim", ""},
		{"/v1", "Pod", ""},

		{"example.com/v1beta1", "VMAgent", "apiVersion > apiVersion: example.com/v1"},
		{"example.com/v2", "VMAgent", "apiVersion > apiVersion: example.com/v1"},
		{"keda.sh/v9", "ScaledObject", ""},
		{"audit.k8s.local/v9", "Constraints", ""},

		{"apps/v1", "Deploymnet", "kind > kind: Deployment !shop"},
		{"v1", "Configmap", "kind > kind: ConfigMap"},
		{"v1", "list", "kind > kind: List !*"},
		{"apps.kruise.io/v1alpha1", "Sidecarset", "kind > kind: SidecarSet !*"},
		{"audit.k8s.local/v1alpha1", "Reservations", "kind > kind: Reservation !*"},
		{"kro.run/v1alpha1", "Webapp", "kind > kind: WebApp"},
		{"example.com/v1", "VmAgent", "kind > kind: VMAgent"},
		{"example.com/v1", "VMAgents", "kind > kind: VMAgent"},
		{"example.com/v1", "VLAgent", ""},
		{"example.com/v1", "VAgent", ""},
		{"example.com/v1", "Mirror", ""},

		{"v1", "Deployment", "apiVersion > apiVersion: apps/v1 !shop"},
		{"core/v1", "Service", "apiVersion > apiVersion: v1"},
		{"app/v1", "StatefulSet", "apiVersion > apiVersion: apps/v1 !shop"},
		{"apps", "Deployment", "apiVersion > apiVersion: apps/v1 !shop"},
		{"apps/v1", "Cronjob", "kind > apiVersion: batch/v1 and kind: CronJob !shop"},

		{"kruise.io/v1alpha1", "SidecarSet", "apiVersion > apiVersion: apps.kruise.io/<version> !*"},
		{"apps/v1", "CloneSet", "apiVersion > apiVersion: apps.kruise.io/<version> !shop"},
		{"keda.sh", "ScaledObject", "apiVersion > apiVersion: keda.sh/<version> !shop"},
		{"argoproj.com/v1alpha1", "Rollout", "apiVersion > apiVersion: argoproj.io/<version> !shop"},
		{"audit.k8s.io/v1", "Constraints", "apiVersion > apiVersion: audit.k8s.local/<version>"},
		{"Networking.k8s.io/v1", "Ingress", "apiVersion > apiVersion: networking.k8s.io/v1"},
		{"networkng.k8s.io/v1", "Ingress", "apiVersion > apiVersion: networking.k8s.io/v1"},
		{"batch.k8s.io/v1", "Job", "apiVersion > apiVersion: batch/v1 !shop"},
		{"scheduling.x-k8s.io/v1alpha1", "PodGroup", ""},
		{"batch.volcano.sh/v1alpha1", "Job", ""},
		{"serving.knative.dev/v1", "Service", ""},
		{"integreatly.org/v1alpha1", "Grafana", ""},
		{"openslo/v1", "Service", ""},
		{"v3", "service", ""},
	} {
		e := example{name: row[0] + " " + row[1], text: context + object(row[0], row[1], "status: {}")}
		if row[2] != "" {
			e.want = "no-such-kind " + row[2]
		}
		examples = append(examples, e)
	}
	checkExamples(t, append(examples,
		example{"no body", "{apiVersion: v2, kind: Service, name: a}", ""},
		example{"a typed list", "{apiVersion: v1, kind: Podlist, items: []}", "no-such-kind kind > kind: PodList !*"},
	))
}

func TestVersionsFollowTheTarget(t *testing.T) {
	for _, test := range []struct {
		apiVersion, kind string
		minor            int
		refused          bool
	}{
		{"batch/v1beta1", "CronJob", 24, false},
		{"batch/v1beta1", "CronJob", 25, true},
		{"resource.k8s.io/v1beta1", "ResourceClaim", 37, false},
		{"resource.k8s.io/v1beta1", "ResourceClaim", 38, true},
		{"networking.k8s.io/v2", "Ingress", 37, true},
		{"networking.k8s.io/v2", "Ingress", 60, false},
		{"networking.k8s.io/v1beta9", "Ingress", 60, true},
	} {
		if found := find(t, object(test.apiVersion, test.kind, "spec: {}"), test.minor, nil); (len(found) > 0) != test.refused {
			t.Errorf("%s %s in 1.%d gives %q, want refused: %t", test.apiVersion, test.kind, test.minor, summary(found), test.refused)
		}
	}
}

func TestEveryDeclaredKindIsKnown(t *testing.T) {
	files, err := fs.Glob(policies.Files, "reservation/declarations/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no declarations: %v", err)
	}
	for _, file := range files {
		text, err := fs.ReadFile(policies.Files, file)
		if err != nil {
			t.Fatal(err)
		}
		spec := document.Read(file, text).Objects[0].Value.Get("spec")
		if name := (groupKind{spec.Get("group").Str(), spec.Get("kind").Str()}); !standardKinds().has[name] {
			t.Errorf("%s declares %v, which modelledKinds lacks", file, name)
		}
	}
}
