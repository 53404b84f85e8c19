package scaffold

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

func workload(name string, replicas int) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, template: {}}}", name, replicas)
}

func database(instances int) string {
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Database, metadata: {name: db}, spec: {instances: %d}}", instances)
}

func kustomization(name, dir string) string {
	return fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s, namespace: flux-system}, "+
		"spec: {path: %s, sourceRef: {kind: GitRepository, name: flux-system}}}", name, dir)
}

func quota(namespace string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: %s}, spec: {hard: {pods: 1}}}", namespace)
}

// in puts an object of workload in a namespace.
func in(namespace, object string) string {
	return strings.Replace(object, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
}

// surveyOf writes files, and returns their directory, the draft for it, and the draft as it is read back.
func surveyOf(t *testing.T, files map[string]string) (string, *Draft, *config.Config) {
	t.Helper()
	dir, archive := t.TempDir(), &txtar.Archive{}
	for name, text := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	draft, err := Survey(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(config.FileName, []byte(draft.YAML()), ".")
	if err != nil {
		t.Fatalf("%v\n%s", err, draft.YAML())
	}
	return dir, draft, cfg
}

// propose surveys files, and returns each target and exclusion of the configuration that is written, with the remarks.
func propose(t *testing.T, files map[string]string) ([]string, string) {
	t.Helper()
	_, draft, cfg := surveyOf(t, files)
	var lines []string
	for _, target := range cfg.Targets {
		parts := config.Names(target.Paths)
		for _, snapshot := range target.Snapshots {
			parts = append(parts, "snapshot="+snapshot.Name)
		}
		for _, chart := range target.Charts {
			parts = append(parts, "chart="+strings.Join(config.Names(slices.Insert(chart.Values, 0, chart.Path)), "+"))
		}
		lines = append(lines, target.Name+": "+strings.Join(parts, " "))
	}
	for _, e := range draft.Exclude {
		lines = append(lines, "not "+e.Path)
	}
	return lines, strings.Join(draft.Remarks, "\n")
}

// A proposal is some files, with what propose should return for them.
type proposal struct {
	name   string
	files  map[string]string
	want   []string
	remark string
}

func check(t *testing.T, proposals []proposal) {
	t.Helper()
	for _, test := range proposals {
		t.Run(test.name, func(t *testing.T) {
			got, remarks := propose(t, test.files)
			if diff := cmp.Diff(test.want, got); diff != "" || !strings.Contains(remarks, test.remark) {
				t.Errorf("remarks: %s\n(-want +got)\n%s", remarks, diff)
			}
		})
	}
}

const uses = "resources: [a.yaml]"

func TestEnvironments(t *testing.T) {
	check(t, []proposal{
		{"one cluster", map[string]string{
			"web/kustomization.yaml": uses, "web/a.yaml": workload("web", 1), "db/a.yaml": workload("db", 1), "policy/a.rego": "",
		}, []string{"default: ."}, "policies: [policy]"},
		{"overlays of several apps, whatever they are called", map[string]string{
			"web/base/kustomization.yaml": uses, "web/base/a.yaml": workload("web", 1),
			"web/overlays/blue/kustomization.yaml":  "{resources: [../../base], namespace: blue}",
			"web/overlays/green/kustomization.yaml": "{resources: [../../base], namespace: green}",
			"quotas/blue/a.yaml":                    workload("quota", 1), "snapshots/blue.yaml": workload("live", 1),
		}, []string{"blue: quotas/blue web/overlays/blue snapshot=snapshots/blue.yaml", "green: web/overlays/green"}, ""},
		{"regions of one environment", map[string]string{
			"prod/eu/a.yaml": workload("web", 1), "prod/us/a.yaml": workload("web", 2), "apps/prod/a.yaml": workload("db", 1),
		}, []string{"prod/eu: apps/prod prod/eu", "prod/us: apps/prod prod/us"}, ""},
		{"files named for environments", map[string]string{
			"shop-dev.yaml": workload("a", 1), "shop-prod.yaml": workload("b", 1),
		}, []string{"dev: shop-dev.yaml", "prod: shop-prod.yaml"}, ""},
		{"overlays that nothing marks as such", map[string]string{
			"base/kustomization.yaml": uses, "base/a.yaml": workload("web", 1),
			"on/kustomization.yaml":    "{resources: [../base], replicas: [{name: web, count: 2}]}",
			"a: #b/kustomization.yaml": "{resources: [../base], replicas: [{name: web, count: 3}]}",
		}, []string{"a: #b: a: #b", "on: on"}, ""},
		{"a base within an environment's directory is no root of it", map[string]string{
			"prod/base/kustomization.yaml": uses, "prod/base/a.yaml": workload("web", 1), "prod/more/a.yaml": workload("db", 1),
			"dev/kustomization.yaml": "resources: [../prod/base]",
		}, []string{"dev: dev", "prod: prod/more"}, ""},
		{"stages that do not conflict", map[string]string{
			"overlays/dev/a.yaml": in("a", workload("web", 1)), "overlays/prod/a.yaml": in("b", workload("web", 1)),
		}, []string{"dev: overlays/dev", "prod: overlays/prod"}, ""},
		{"clusters that only their conflicts name", map[string]string{
			"web/eu/a.yaml": workload("web", 1), "web/us/a.yaml": workload("web", 2),
			"db/eu/a.yaml": workload("db", 1), "db/us/a.yaml": workload("db", 2), "quotas/eu/a.yaml": quota("default"),
		}, []string{"eu: db/eu quotas/eu web/eu", "us: db/us web/us"}, ""},
		{"a stage is part of its clusters", map[string]string{
			"clusters/eu/a.yaml": workload("agent", 1), "clusters/us/a.yaml": workload("agent", 2),
			"web/prod/eu/a.yaml": workload("web", 1), "web/prod/us/a.yaml": workload("web", 2),
			"db/prod/a.yaml": workload("db", 1), "db/dev/a.yaml": workload("db", 2),
		}, []string{"dev: db/dev", "prod-eu: clusters/eu db/prod web/prod/eu", "prod-us: clusters/us db/prod web/prod/us"}, ""},
	})
}

func TestFewestTargets(t *testing.T) {
	check(t, []proposal{
		{"namespaces that are named for stages", map[string]string{
			"namespaces/shop-dev/a.yaml": quota("shop-dev"), "namespaces/shop-prod/a.yaml": quota("shop-prod"),
			"namespaces/test/a.yaml": quota("test"), "namespaces/go-template/a.yaml": quota("go-template"),
		}, []string{"default: ."}, ""},
		{"applications with a stage in their names", map[string]string{
			"apps/dev-portal/a.yaml": workload("portal", 1), "apps/load-test/a.yaml": workload("load", 1), "quota.yaml": quota("default"),
		}, []string{"default: ."}, ""},
		{"what shares a namespace joins each environment, and the rest is one target", map[string]string{
			"dev/a.yaml": in("shop", workload("web", 1)), "prod/a.yaml": in("shop", workload("web", 2)), "quotas/a.yaml": quota("shop"),
			"dns/a.yaml": in("dns", workload("dns", 1)), "logs/a.yaml": in("logs", workload("logs", 1)),
		}, []string{"dev: dev quotas", "prod: prod quotas", "default: dns logs"}, ""},
		{"what conflicts with every environment keeps its quota", map[string]string{
			"prod/a.yaml": in("shop", workload("web", 2)), "canary/a.yaml": in("shop", workload("web", 3)), "quotas/a.yaml": quota("shop"),
		}, []string{"prod: prod quotas", "default: canary quotas"}, ""},
		{"options of several applications", map[string]string{
			"web/overlays/ha/a.yaml": workload("web", 2), "web/overlays/solo/a.yaml": workload("web", 1),
			"db/overlays/big/a.yaml": workload("db", 2), "db/overlays/small/a.yaml": workload("db", 1),
		}, []string{"variant-1: db/overlays/big web/overlays/ha", "variant-2: db/overlays/small web/overlays/solo"}, ""},
		{"options that a quota would add up", map[string]string{
			"web/overlays/ha/a.yaml": workload("web", 2), "db/overlays/big/a.yaml": workload("db", 2), "quota.yaml": quota("default"),
			"web/overlays/solo/a.yaml": workload("web", 1), "db/overlays/small/a.yaml": workload("db", 1),
		}, []string{
			"big: db/overlays/big quota.yaml", "ha: quota.yaml web/overlays/ha",
			"small: db/overlays/small quota.yaml", "solo: quota.yaml web/overlays/solo",
		}, ""},
		{"a saved copy of many files is one side", map[string]string{
			"config/all.yaml": "---\n" + workload("web", 1) + "\n---\n" + workload("db", 1), "quota.yaml": quota("default"),
			"saved/x/a.yaml": workload("web", 2), "saved/y/a.yaml": workload("db", 2),
		}, []string{"config: config quota.yaml", "saved: quota.yaml saved"}, "some parts conflict"},
	})
}

func TestSpellingsOfAStage(t *testing.T) {
	check(t, []proposal{
		{"are one environment", map[string]string{
			"web/dev/a.yaml": workload("web", 1), "web/prod/a.yaml": workload("web", 2), "quota.yaml": quota("default"),
			"db/development/a.yaml": workload("db", 1), "db/production/a.yaml": workload("db", 2),
		}, []string{"dev: db/development quota.yaml web/dev", "prod: db/production quota.yaml web/prod"}, ""},
		{"unless they lie side by side", map[string]string{
			"envs/stage/a.yaml": workload("web", 1), "envs/staging/a.yaml": workload("db", 1),
		}, []string{"stage: envs/stage", "staging: envs/staging"}, ""},
		{"a stage joins its regions", map[string]string{
			"envs/prod-eu/a.yaml": workload("web", 1), "envs/prod-us/a.yaml": workload("web", 2), "quotas/production/a.yaml": quota("default"),
		}, []string{"prod-eu: envs/prod-eu quotas/production", "prod-us: envs/prod-us quotas/production"}, ""},
		{"unless it is one beside them", map[string]string{
			"envs/prod/a.yaml": workload("web", 1), "envs/prod-eu/a.yaml": workload("db", 1),
		}, []string{"prod: envs/prod", "prod-eu: envs/prod-eu"}, ""},
	})
}

// object returns one of a kind, written as group/version/Kind.
func object(kind, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, spec: %s}", path.Dir(kind), path.Base(kind), spec)
}

func TestFilesAmongEnvironments(t *testing.T) {
	node := object("v1/Node", "{}")
	check(t, []proposal{
		{"a quota serves them all", map[string]string{
			"clusters/a/a.yaml": workload("web", 1), "clusters/b/a.yaml": workload("web", 2), "clusters/quotas.yaml": quota("default"),
		}, []string{"a: clusters/a clusters/quotas.yaml", "b: clusters/b clusters/quotas.yaml"}, ""},
		{"so does a snapshot", map[string]string{
			"dev/a.yaml": workload("web", 1), "prod/a.yaml": workload("web", 2), "snapshots/nodes.yaml": node,
		}, []string{"dev: dev snapshot=snapshots/nodes.yaml", "prod: prod snapshot=snapshots/nodes.yaml"}, ""},
		{"files of one kind are a cluster each", map[string]string{"snapshots/a.yaml": node, "snapshots/b.yaml": node},
			[]string{"a: snapshots/a.yaml", "b: snapshots/b.yaml"}, ""},
		{"and so is one with pods", map[string]string{"clusters/a/a.yaml": workload("web", 1), "clusters/b.yaml": workload("db", 1)},
			[]string{"a: clusters/a", "b: clusters/b.yaml"}, ""},
	})
}

func TestATargetGetsWhatItsSumsNeed(t *testing.T) {
	crd := object("apiextensions.k8s.io/v1/CustomResourceDefinition", "{group: example.com, names: {kind: Queue}}")
	database := object("apps.cozystack.io/v1alpha1/Postgres", "{}")
	for name, pair := range map[string][2]string{
		"Reservation":  {object("example.com/v1/Queue", "{}"), object("audit.k8s.local/v1alpha1/Reservation", "{group: example.com, kind: Queue}")},
		"its CRD":      {object("audit.k8s.local/v1alpha1/Reservation", "{group: example.com, kind: Queue}"), crd},
		"graph's CRD":  {object("kro.run/v1alpha1/ResourceGraphDefinition", "{resources: [{template: {apiVersion: example.com/v1, kind: Queue}}]}"), crd},
		"definition":   {database, object("cozystack.io/v1alpha1/ApplicationDefinition", "{}")},
		"Tenant":       {database, in("tenant-root", object("apps.cozystack.io/v1alpha1/Tenant", "{}"))},
		"RuntimeClass": {object("v1/Pod", "{runtimeClassName: a}"), object("node.k8s.io/v1/RuntimeClass", "{}")},
		"StorageClass": {
			object("v1/ResourceQuota", "{hard: {a.storageclass.storage.k8s.io/requests.storage: 1}}"), object("storage.k8s.io/v1/StorageClass", "{}"),
		},
		"PriorityClass": {
			object("v1/ResourceQuota", "{scopes: [PriorityClass]}"), object("scheduling.k8s.io/v1/PriorityClass", "{}"),
		},
	} {
		files := map[string]string{"envs/dev/a.yaml": in("other", workload("web", 1)), "envs/prod/a.yaml": in("shop", pair[0]), "platform/a.yaml": pair[1]}
		check(t, []proposal{{name, files, []string{"dev: envs/dev", "prod: envs/prod platform"}, ""}})
	}
}

func TestExclusions(t *testing.T) {
	const template = "apiVersion: v1\nkind: ResourceQuota\nmetadata:\n  name: q\n  namespace: {{ name }}\n"
	check(t, []proposal{
		{"tests, samples and templates", map[string]string{
			"web/a.yaml": workload("web", 1), "web/testdata/a.yaml": workload("web", 2), "examples/a.yaml": workload("web", 3),
			"new-team-template/a.yaml.j2": template,
		}, []string{"default: .", "not examples", "not new-team-template", "not web/testdata"}, ""},
		{"nothing else", map[string]string{"examples/a.yaml": workload("web", 1)}, []string{"default: ."}, ""},
		{"what helm template wrote", map[string]string{
			"quota.yaml": quota("default"), "out/web/templates/a.yaml": "---\n# Source: web/templates/a.yaml\n" + workload("web", 1),
			"new/templates/a.yaml": workload("db", 1),
		}, []string{"default: .", "not new/templates"}, ""},
		{"one that a build reads", map[string]string{
			"templates/web/kustomization.yaml": uses, "templates/web/a.yaml": workload("web", 1),
			"web/kustomization.yaml": "resources: [../templates/web]",
		}, []string{"default: ."}, ""},
		{"a base that only a sample uses", map[string]string{
			"base/kustomization.yaml": uses, "base/a.yaml": workload("web", 1), "db.yaml": workload("db", 1),
			"examples/kustomization.yaml": "resources: [../base]", "prod/a.yaml": workload("db", 2),
		}, []string{"prod: base prod", "default: base db.yaml", "not examples"}, ""},
		{"test is a stage beside others", map[string]string{
			"test/a.yaml": workload("web", 1), "prod/a.yaml": workload("web", 2),
		}, []string{"prod: prod", "test: test"}, ""},
		{"a file that its kustomization does not use", map[string]string{
			"kustomization.yaml": uses, "a.yaml": workload("web", 1), "old[1].yaml": workload("web", 9),
		}, []string{"default: .", "not old[1].yaml"}, ""},
		{"a build that fails stays", map[string]string{"dev/kustomization.yaml": uses}, []string{"default: ."}, "the audit says why: dev"},
		{"what cannot be read joins each target with a quota", map[string]string{
			"dev/a.yaml": workload("web", 1), "prod/a.yaml": workload("web", 2), "prod/q.yaml": quota("default"), "teams/a.yaml.j2": template,
		}, []string{"dev: dev", "prod: prod teams"}, ""},
		{"or is named, if no walk can reach it", map[string]string{
			"dev/a.yaml": workload("web", 1), "prod/a.yaml": workload("web", 2), "a.yaml.j2": template,
		}, []string{"dev: dev", "prod: prod"}, "in no target: a.yaml.j2"},
	})
}

func TestFlux(t *testing.T) {
	const instance = "{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux}, spec: {sync: {path: kubernetes/home}}}"
	web := in("shop", workload("web", 1))
	check(t, []proposal{
		{"each entry is a target, and what it deploys is in no path", map[string]string{
			"clusters/prod/flux-system/gotk-sync.yaml": kustomization("flux-system", "./clusters/prod"),
			"clusters/prod/apps.yaml":                  kustomization("apps", "./apps"),
			"clusters/dev/apps.yaml":                   kustomization("apps", "./apps"),
			"apps/web.yaml":                            web, "old/web.yaml": web,
		}, []string{"dev: clusters/dev", "prod: clusters/prod"}, "no cluster deploys them ('audit .' still audits them): old/web.yaml"},
		{"the file that declares an entry is among its paths", map[string]string{
			"bootstrap/flux.yaml": instance, "kubernetes/home/web.yaml": web,
		}, []string{"home: kubernetes/home bootstrap/flux.yaml"}, ""},
		{"names are as long as they must be", map[string]string{
			"eu/clusters/prod/apps.yaml": kustomization("apps", "./apps"), "us/clusters/prod/apps.yaml": kustomization("apps", "./apps"), "apps/web.yaml": web,
		}, []string{"eu/clusters/prod: eu/clusters/prod", "us/clusters/prod: us/clusters/prod"}, ""},
	})
}

func TestCharts(t *testing.T) {
	const chart = "{apiVersion: v2, name: web, version: 1.0.0}"
	web := "---\n" + workload("web", 1)
	check(t, []proposal{
		{"values for each environment, and a chart that does not render", map[string]string{
			"apps/prod/a.yaml": quota("default"), "charts/web/Chart.yaml": chart, "charts/web/templates/a.yaml": web,
			"charts/web/values-prod.yaml": "a: 1", "charts/web/values-dev.yaml": "a: 2",
			"charts/bad/Chart.yaml": chart, "charts/bad/templates/a.yaml": `{{ required "set a" .Values.a }}`,
		}, []string{
			"dev: chart=charts/web+charts/web/values-dev.yaml",
			"prod: apps/prod chart=charts/bad chart=charts/web+charts/web/values-prod.yaml",
		}, "the audit says why: charts/bad"},
		// Were the files beside a chart listed one by one, the next one added would go unaudited.
		{"files beside a chart", map[string]string{
			"db.yaml": workload("db", 1), "web/Chart.yaml": chart, "web/templates/a.yaml": web,
		}, []string{"default: . chart=web"}, ""},
		{"values that lie elsewhere", map[string]string{
			"web/Chart.yaml": chart, "web/templates/a.yaml": web, "web/values.yaml": "a: 1", "envs/prod/values.yaml": "a: 2",
		}, []string{"default: chart=web"}, "no chart is rendered with envs/prod/values.yaml;"},
		{"a chart of environments names them", map[string]string{
			"environments/Chart.yaml": chart, "environments/values-summit.yaml": "a: 1",
			"web/Chart.yaml": chart, "web/templates/a.yaml": web, "web/values-summit.yaml": "a: 1", "web/values-ha.yaml": "a: 2",
		}, []string{"summit: chart=environments+environments/values-summit.yaml chart=web+web/values-summit.yaml"}, ""},
		{"charts that are named as templates, and a library", map[string]string{
			"templatebot/Chart.yaml": chart, "templatebot/templates/a.yaml": web,
			"app-template/Chart.yaml": chart, "app-template/templates/a.yaml": web,
			"lib/Chart.yaml": "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
		}, []string{"default: chart=templatebot", "not app-template", "not lib"}, ""},
	})
}

func TestAStrayCopyInALargeRepositoryIsNoCluster(t *testing.T) {
	var many strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&many, "---\n%s\n", quota(fmt.Sprint("team-", i)))
	}
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {a: %s}}"
	check(t, []proposal{
		{"of settings", map[string]string{
			"teams.yaml": many.String(), "a.yaml": fmt.Sprintf(settings, "x"), "b.yaml": fmt.Sprintf(settings, "z"),
		}, []string{"default: ."}, "plain files differ on ConfigMap/shop/a"},
		{"unless it may make pods", map[string]string{
			"teams.yaml": many.String(), "a.yaml": in("team-1", database(1)), "b.yaml": in("team-1", database(2)),
		}, []string{"a.yaml: a.yaml teams.yaml", "b.yaml: b.yaml teams.yaml"}, ""},
		{"unless a sum depends on it", map[string]string{
			"teams.yaml": many.String(), "a.yaml": in("team-1", workload("web", 1)), "b.yaml": in("team-1", workload("web", 2)),
		}, []string{"a.yaml: a.yaml teams.yaml", "b.yaml: b.yaml teams.yaml"}, ""},
	})
}

func TestMain(m *testing.M) {
	walker.ServeWorker()
	m.Run()
}

func TestAClusterQuotaStaysWithAllThatItSelects(t *testing.T) {
	const shared = "{apiVersion: quota.openshift.io/v1, kind: ClusterResourceQuota, metadata: {name: q}, " +
		"spec: {selector: {labels: {matchLabels: {team: a}}}, quota: {hard: {pods: 1}}}}"
	member := func(name string) string {
		return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + ", labels: {team: a}}}\n---\n" + in(name, workload("web", 1))
	}
	check(t, []proposal{{"one namespace in an environment, and one in none", map[string]string{
		"overlays/prod/a.yaml": member("shop"), "overlays/dev/a.yaml": in("trial", workload("web", 1)),
		"quotas/a.yaml": shared, "tools/a.yaml": member("tools"),
	}, []string{"dev: overlays/dev", "prod: overlays/prod quotas tools"}, ""}})
}
