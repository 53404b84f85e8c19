package argocd_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/derive/argocd"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestMain(m *testing.M) {
	run.ServeWorker()
	os.Exit(m.Run())
}

type files = map[string]string

const here = "name: in-cluster"

// app is an Application with no namespace of its own.
func app(name, path, cluster, namespace string) string {
	return fmt.Sprintf("---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %q}\n"+
		"spec: {source: {repoURL: 'https://git.example.com/fleet', path: %q}, destination: {%s, namespace: %s}}\n", name, path, cluster, namespace)
}

// everywhere is an ApplicationSet for the clusters that have the label tier.
func everywhere(name, path, namespace string) string {
	return fmt.Sprintf("---\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: %s}\nspec:\n"+
		"  generators: [{clusters: {selector: {matchExpressions: [{key: tier, operator: Exists}]}}}]\n"+
		"  template:\n    metadata: {name: '%[1]s-{{name}}'}\n"+
		"    spec: {source: {repoURL: 'https://git.example.com/fleet', path: %q}, destination: {server: '{{server}}', namespace: %s}}\n", name, path, namespace)
}

func secret(name, server string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s, labels: {argocd.argoproj.io/secret-type: cluster, tier: prod}}\n"+
		"stringData: {name: %[1]s, server: %q}\n", name, server)
}

func web(name string, replicas int) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, template: {}}}\n", name, replicas)
}

type options struct {
	paths []string
	only  *argo.Cluster
	// isDeclared says that the URL is this repository's, whatever is asked of it.
	isDeclared bool
	// remoteChart is the template of the chart argocd-apps at charts.example.com.
	remoteChart string
}

// describe returns a line for each cluster and for the rest: its name, its Deployments with their replicas, and its rules.
func describe(t *testing.T, repository files, opts options) []string {
	t.Helper()
	clusters, rest := divide(t, repository, opts)
	var lines []string
	for _, c := range append(clusters, walker.Cluster{Part: "rest", Input: rest}) {
		var words []string
		for _, o := range c.Input.Objects {
			if o.Kind == "Deployment" {
				words = append(words, o.Name+"="+o.Value.Get("spec", "replicas").Text())
			}
		}
		for _, p := range c.Input.Problems {
			words = append(words, p.Rule)
		}
		slices.Sort(words)
		if c.Part != "rest" || len(words) > 0 {
			lines = append(lines, strings.TrimSpace(cmp.Or(c.Part, "default")+": "+strings.Join(words, " ")))
		}
	}
	return lines
}

func divide(t *testing.T, repository files, opts options) ([]walker.Cluster, manifest.Input) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(t.TempDir())
	for name, text := range repository {
		must(os.MkdirAll(filepath.Dir(name), 0o700))
		must(os.WriteFile(name, []byte(text), 0o600))
	}
	tree := source.New(source.Options{Root: "."})
	if opts.paths == nil {
		opts.paths = []string{"."}
	}
	listing, err := walker.List(t.Context(), opts.paths, walker.Options{Tree: tree})
	must(err)
	found, err := listing.Read(t.Context())
	must(err)
	follower := &argocd.Follower{Flux: &flux.Follower{Listing: listing, Tree: tree}}
	if opts.isDeclared {
		follower.Flux.Remotes = &remote.Resolver{Tree: tree, StandIns: []remote.StandIn{{URL: "https://git.example.com/fleet", Tree: tree, Path: tree.Root()}}}
	}
	if opts.remoteChart != "" {
		dir := t.TempDir()
		must(os.MkdirAll(filepath.Join(dir, "argocd-apps", "templates"), 0o700))
		must(os.WriteFile(filepath.Join(dir, "argocd-apps", "Chart.yaml"), []byte("{apiVersion: v2, name: argocd-apps, version: 2.0.0}"), 0o600))
		must(os.WriteFile(filepath.Join(dir, "argocd-apps", "templates", "a.yaml"), []byte(opts.remoteChart), 0o600))
		standIn := remote.StandIn{URL: "https://charts.example.com", Tree: source.New(source.Options{Root: dir}), Path: dir}
		follower.Flux.Remotes = &remote.Resolver{Tree: tree, StandIns: []remote.StandIn{standIn}}
	}
	if opts.only != nil {
		follower.Only = &argocd.Destination{Cluster: *opts.only, Locate: func() manifest.Location { return manifest.Location{File: ".audit.yaml", Line: 1} }}
	}
	divided, err := follower.Divide(t.Context(), found)
	must(err)
	if len(divided.Installations) == 0 {
		return nil, found.Together()
	}
	return divided.Clusters(argocd.Naming{Unnamed: "default"}), found.Together()
}

const rootChartTemplate = "{{ required \"a path\" .Values.path | print | trunc 0 }}\n"

func TestRootsAndTheirClusters(t *testing.T) {
	tier := map[string]string{"tier": "prod"}
	for _, c := range []struct {
		name  string
		files files
		options
		want []string
	}{
		{name: "roots that agree are one installation", files: files{
			"a/app.yaml": app("a", "x", here, "shop"), "b/app.yaml": app("b", "y", here, "shop"), "x/w.yaml": web("x", 1), "y/w.yaml": web("y", 2),
		}, want: []string{"default: x=1 y=2"}},
		{name: "files of one directory clash by what they deploy", files: files{
			"boot/dev.yaml": app("dev", "apps/dev", here, "argocd"), "boot/prod.yaml": app("prod", "apps/prod", here, "argocd"),
			"boot/dns.yaml":      app("dns", "dns", here, "dns"),
			"apps/dev/shop.yaml": app("shop", "x", here, "shop"), "apps/prod/shop.yaml": app("shop", "y", here, "shop"),
			"x/w.yaml": web("web", 1), "y/w.yaml": web("web", 2), "dns/w.yaml": web("dns", 3),
		}, want: []string{"boot/dev: dns=3 web=1", "boot/prod: dns=3 web=2"}},
		{name: "roots that deploy one workload differently", files: files{
			"a/app.yaml": app("a", "x", here, "shop"), "b/app.yaml": app("b", "y", here, "shop"), "x/w.yaml": web("web", 1), "y/w.yaml": web("web", 2),
		}, want: []string{"a: web=1", "b: input/several-clusters web=2"}},
		{name: "two installations have a cluster of one name", files: files{
			"a/app.yaml": app("shop", "x", "name: edge", "shop"), "b/app.yaml": app("shop", "y", "name: edge", "shop"),
			"x/w.yaml": web("web", 1), "y/w.yaml": web("web", 2),
		}, want: []string{"a:", "a:edge: web=1", "b:", "b:edge: web=2"}},
		{name: "a cluster is called as another target is", files: files{
			"a/app.yaml": app("x", "x", "name: default", "shop") + app("y", "x", "name: undeployed", "shop"), "x/w.yaml": web("web", 1),
		}, want: []string{"default:", "a:default: web=1", "a:undeployed: web=1"}},
		{name: "servers behind one proxy", files: files{
			"a/app.yaml": app("x", "x", "server: 'https://u:p@proxy.example.com/c/1/'", "shop") + app("y", "x", "server: 'https://proxy.example.com/c/2'", "shop"),
			"x/w.yaml":   web("web", 1),
		}, want: []string{"default:", "proxy.example.com/c/1: web=1", "proxy.example.com/c/2: web=1"}},
		{name: "holders that deploy each other", files: files{
			"a/app.yaml": app("to-b", "b", here, "argocd"), "b/app.yaml": app("to-a", "a", here, "argocd") + app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
		}, want: []string{"default: x=1"}},
		{name: "a root that deploys itself names home", files: files{
			"a/root.yaml": app("root", "a", "name: hub", "argocd"), "a/x.yaml": app("x", "x", "name: hub", "shop") + app("y", "y", here, "shop"),
			"x/w.yaml": web("x", 1), "y/w.yaml": web("y", 2),
		}, want: []string{"hub: x=1 y=2"}},
		{name: "a Secret names home", files: files{
			"a/all.yaml": secret("hub", argo.InClusterServer+":443") + app("x", "x", "name: hub", "shop"), "x/w.yaml": web("x", 1),
		}, want: []string{"hub: x=1"}},
		{name: "a file beside the root that goes elsewhere is not at home", files: files{
			"a/app.yaml": strings.Replace(app("x", "a", "name: edge", "shop"), "path:", "directory: {exclude: app.yaml}, path:", 1), "a/w.yaml": web("x", 1),
		}, want: []string{"default:", "edge: x=1"}},
		{name: "an application that the root's kustomization leaves out", files: files{
			"a/kustomization.yaml": "resources: [x.yaml]", "a/x.yaml": app("x", "x", here, "shop"), "a/old.yaml": app("old", "y", here, "shop"),
			"x/w.yaml": web("x", 1), "y/w.yaml": web("y", 2),
		}, want: []string{"default: x=1", "rest: y=2"}},
		{name: "an application for the repository's root leaves nothing out", files: files{
			"top.yaml": app("top", ".", here, "argocd"), "a/x.yaml": app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
		}, options: options{isDeclared: true}, want: []string{"default: x=1"}},
		{name: "the Secrets of one root lead another to a third", files: files{
			"a/all.yaml": secret("edge", "https://edge.example.com") + app("none", "none", here, "shop"), "none/.keep": "",
			"b/set.yaml": everywhere("apps", "c", "argocd"), "c/x.yaml": app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
		}, want: []string{"default:", "edge: x=1"}},
		{name: "a dump is no root", files: files{
			"a/x.yaml": app("x", "x", here, "shop") + "status: {sync: {status: Synced}}\n", "x/w.yaml": web("x", 1),
		}, want: []string{"rest: x=1"}},
		{name: "three applications share an object", files: files{
			"a/all.yaml": app("c", "x", here, "shop") + app("a", "y", here, "shop") + app("b", "y", here, "shop"),
			"x/w.yaml":   web("web", 1), "y/w.yaml": web("web", 2),
		}, want: []string{"default: argocd/shared-resource argocd/shared-resource web=1"}},
		{name: "a named directory with no application goes to every home", files: files{
			"a/app.yaml": app("shop", "x", here, "shop"), "b/app.yaml": app("shop", "y", here, "shop"),
			"x/w.yaml": web("web", 1), "y/w.yaml": web("web", 2), "extra/w.yaml": web("extra", 3),
		}, options: options{paths: []string{"a", "b", "extra", "x"}}, want: []string{"a: extra=3 web=1", "b: extra=3 web=2"}},
		{name: "an environment of a root chart does not render", files: files{
			"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/a.yaml": rootChartTemplate + app("x", "{{ .Values.path }}", here, "shop"),
			"c/values-a.yaml": "path: x", "c/values/b.yaml": "path: z", "c/values-broken.yaml": "{}", "x/w.yaml": web("x", 1), "z/w.yaml": web("z", 2),
		}, want: []string{"c/a: input/unrendered x=1", "c/b: z=2"}},
		{name: "a root chart that fails for a blank value hides no other root", files: files{
			"boot/Chart.yaml": "{apiVersion: v2, name: boot, version: 1.0.0}", "boot/values.yaml": "env:",
			"boot/templates/a.yaml": strings.Replace(app("all", "c", here, "argocd"), "path:", "helm: {valueFiles: ['values-{{ .Values.env }}.yaml']}, path:", 1),
			"c/Chart.yaml":          "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/a.yaml": app("x", "{{ .Values.path }}", here, "shop"),
			"c/values-a.yaml": "path: x", "c/values-b.yaml": "path: z", "x/w.yaml": web("x", 1), "z/w.yaml": web("z", 2),
		}, want: []string{"c/a: input/unrendered x=1", "c/b: z=2", "rest: input/unrendered"}},
		{name: "a blank value that is tested excuses nothing", files: files{
			"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/values.yaml": "env:",
			"c/templates/a.yaml": app("x", "gone{{ if .Values.env }}{{ .Values.env }}{{ end }}", here, "shop"),
		}, options: options{isDeclared: true}, want: []string{"default: argocd/path-not-found"}},
		{name: "a chart has its applications from argocd-apps, and deploys itself", files: files{
			"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: argocd-apps, version: 2.0.0, repository: 'https://charts.example.com'}]}",
			"c/values.yaml": "argocd-apps: {spec: {generators: [{list: {elements: [{dir: c}, {dir: x}]}}], template: {metadata: {name: '{{dir}}'}, spec: " +
				"{source: {repoURL: 'https://git.example.com/fleet', path: '{{dir}}'}, destination: {name: in-cluster, namespace: argocd}}}}}",
			"c/values-seed.yaml": "seed: true", "c/templates/w.yaml": web("own", 2), "x/w.yaml": web("x", 1),
		}, options: options{
			remoteChart: "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: root, namespace: argocd}\nspec: {{ toJson .Values.spec }}",
		}, want: []string{"default: own=2 x=1"}},
		{name: "the root's kustomization leaves out another, but no overlay", files: files{
			"a/kustomization.yaml": "resources: [base]", "a/base/kustomization.yaml": "resources: [x.yaml]", "a/base/x.yaml": app("x", "x", here, "shop"),
			"a/old/kustomization.yaml": "resources: [y.yaml]", "a/old/y.yaml": app("y", "y", here, "shop"),
			"a/edge/kustomization.yaml": "{resources: [../base], commonAnnotations: {site: edge}}", "x/w.yaml": web("x", 1), "y/w.yaml": web("y", 2),
		}, want: []string{"a: x=1", "a/edge: x=1", "rest: y=2"}},
		{name: "a kustomization that does not build was left out by the root", files: files{
			"a/kustomization.yaml": "resources: [x.yaml]", "a/x.yaml": app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
			"a/old/kustomization.yaml": "{namespace: argocd, resources: [y.yaml, gone.yaml]}", "a/old/y.yaml": app("y", "y", here, "shop"),
		}, want: []string{"default: x=1", "rest: input/build-failed"}},
		{name: "a kustomization of applications that does not build may be the root", files: files{
			"a/kustomization.yaml": "{namespace: argocd, resources: [root.yaml, gone.yaml]}", "a/root.yaml": app("root", "b", here, "argocd"),
			"b/x.yaml": app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
		}, want: []string{"default: input/build-failed x=1", "rest: input/build-failed"}},
		{name: "an application deploys a HelmRelease", files: files{
			"a/x.yaml": app("x", "x", "name: edge", "shop"), "c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/w.yaml": web("web", 4),
			"x/r.yaml": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}, " +
				"spec: {chart: {spec: {chart: ./c, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}}}",
		}, want: []string{"default:", "edge: web=4"}},
		{name: "a destination has what every installation sends to it", files: files{
			"a/all.yaml": everywhere("shop", "x", "shop") + app("own", "y", here, "shop"),
			"b/all.yaml": everywhere("shop", "y", "shop"), "x/w.yaml": web("x", 1), "y/w.yaml": web("y", 2),
		}, options: options{only: &argo.Cluster{Name: "edge", Labels: tier}}, want: []string{"default: x=1 y=2"}},
		{name: "no application goes to a destination", files: files{
			"a/all.yaml": everywhere("shop", "x", "shop"), "x/.keep": "",
		}, options: options{only: &argo.Cluster{Name: "edge"}}, want: []string{"default: argocd/unknown-clusters"}},
		{name: "an application that cannot be read may be the one that goes to a destination", files: files{
			"a/root.yaml": app("root", "b", here, "other"), "b/broken.yaml": app("y", "y", "name: [", "shop"),
		}, options: options{only: &argo.Cluster{Name: "edge"}}, want: []string{"default: input/parse-error"}},
		{name: "a root that lacks the quotes around a parameter", files: files{
			"a/x.yaml": app("x", "x", here, "shop"), "x/w.yaml": web("x", 1),
			"b/set.yaml":      strings.Replace(everywhere("set", "x", "shop"), "'{{server}}'", "{{server}}", 1),
			"c/template.yaml": everywhere("{{ name }}", "x", "shop"),
		}, want: []string{"default: input/unrendered x=1", "rest: input/unrendered input/unrendered"}},
		{name: "a destination reports an application that cannot be read", files: files{
			"a/all.yaml": everywhere("shop", "x", "shop"), "b/broken.yaml": app("y", "y", "name: [", "shop"), "x/w.yaml": web("x", 1),
		}, options: options{only: &argo.Cluster{Name: "edge", Labels: tier}}, want: []string{"default: input/parse-error x=1", "rest: input/parse-error"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := gocmp.Diff(c.want, describe(t, c.files, c.options)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestUnknownApplicationsLeaveEveryClusterIncomplete(t *testing.T) {
	broken := app("y", "y", "name: [", "shop")
	deeper := strings.Replace(app("{{ .Release.Name }}x", "c", here, "argocd"), "metadata: {", "metadata: {namespace: argocd, ", 1)
	for name, c := range map[string]struct {
		files        files
		isIncomplete bool
	}{
		"a file of the root":             {files{"a/y.yaml": broken}, true},
		"a file of an app of apps":       {files{"b/y.yaml": broken}, true},
		"a file of its kustomization":    {files{"b/y.yaml": broken, "b/kustomization.yaml": "resources: [y.yaml]"}, true},
		"a limit":                        {files{"b/y.yaml": app("y", "c", here, "argocd"), "c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/a.yaml": deeper}, true},
		"a file that has no application": {files{"b/y.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: ["}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["a/root.yaml"] = app("root", "b", here, "argocd") + app("x", "x", "name: edge", "shop")
			c.files["x/w.yaml"] = web("x", 1)
			clusters, _ := divide(t, c.files, options{})
			isAnywhere := func(gap manifest.Gap) bool { return gap.Namespace == "" }
			if edge := clusters[1]; edge.Part != "edge" || slices.ContainsFunc(edge.Input.Gaps, isAnywhere) != c.isIncomplete {
				t.Errorf("%s has the gaps %v", edge.Part, edge.Input.Gaps)
			}
		})
	}
}

func TestARootThatDeploysItselfIsAboveItsApplications(t *testing.T) {
	clusters, _ := divide(t, files{
		"a/1.yaml": app("x", "x", here, "shop"), "a/2.yaml": app("root", "a", here, "argocd"), "x/w.yaml": web("web", 1),
	}, options{})
	var got []string
	for _, o := range clusters[0].Input.Objects {
		chain := []string{o.Label()}
		for _, deployer := range o.Deployers() {
			chain = append(chain, deployer.Label())
		}
		got = append(got, strings.Join(chain, " < "))
	}
	want := []string{
		"Application/argocd/x < Application/argocd/root", "Application/argocd/root < Application/argocd/root",
		"Deployment/shop/web < Application/argocd/x < Application/argocd/root",
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheOnlyRootChartSaysThatAFetchWouldRenderIt(t *testing.T) {
	_, rest := divide(t, files{
		"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: argocd-apps, version: 2.0.0, repository: 'https://charts.example.com'}]}",
	}, options{})
	if len(rest.Problems) != 1 || !rest.Problems[0].Lost || !strings.Contains(rest.Problems[0].Help, "audit fetch") {
		t.Errorf("got %+v", rest.Problems)
	}
}

func TestEqualBuildsRunOnce(t *testing.T) {
	jobsFor := func(clusters int) int64 {
		repository := files{
			"k/kustomization.yaml": "resources: [w.yaml]", "k/w.yaml": web("once", clusters),
			"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/w.yaml": web("chart", clusters),
			"a/sets.yaml": everywhere("k", "k", "shop") + strings.Replace(everywhere("c", "c", "shop"), "path:", "helm: {releaseName: c}, path:", 1),
		}
		for i := range clusters {
			repository["a/clusters.yaml"] += secret(fmt.Sprint("edge-", i), fmt.Sprintf("https://%d.example.com", i))
		}
		before := worker.JobsDone()
		if got := describe(t, repository, options{}); len(got) != clusters+1 || !strings.Contains(got[clusters], "chart=") {
			t.Fatalf("got %q", got)
		}
		return worker.JobsDone() - before
	}
	if one, many := jobsFor(1), jobsFor(8); one == 0 || many != one {
		t.Errorf("one cluster takes %d jobs, and eight take %d", one, many)
	}
}

func TestClustersThatBreedEndInAFinding(t *testing.T) {
	set := strings.Replace(everywhere("more", "c", "argocd"), "path:", "helm: {parameters: [{name: name, value: '{{name}}x'}]}, path:", 1)
	got := describe(t, files{
		"a/all.yaml":   secret("x", "https://x.example.com") + set,
		"c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "c/templates/s.yaml": secret("{{ .Values.name }}", "https://{{ .Values.name }}.example.com"),
	}, options{})
	if got[0] != "default: input/build-failed" {
		t.Errorf("got %q", got)
	}
}

func TestAParameterThatIsMissingStaysInThePath(t *testing.T) {
	set := everywhere("web", "apps/{{metadata.labels.team}}", "shop")
	for want, text := range map[string]string{
		"argocd/path-not-found": set + secret("prod", "https://prod.example.com"),
		"argocd/not-followed":   app("web", "apps/{{team}}", here, "shop"),
	} {
		got := describe(t, files{"argocd/web.yaml": text}, options{isDeclared: true})
		if !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}
