package project

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const (
	anyRepository  = "sourceRepos: ['*']"
	anyDestination = "destinations: [{server: '*', namespace: '*'}]"
	anywhere       = anyRepository + ", " + anyDestination
	local          = "server: 'https://kubernetes.default.svc'"
	fleet          = "https://git.example.com/shop/fleet.git"
)

// A setup is one Application with its project. Its fields are YAML, and those that are mappings lack their braces.
type setup struct {
	project, labels, repoURL, destination, spec string
	// deployed are the Application's objects, and beside the others of its cluster.
	deployed, beside []string
	isGuessed        bool
}

func or(text, otherwise string) string {
	if text == "" {
		return otherwise
	}
	return text
}

func read(t *testing.T, file string, documents ...string) []*manifest.Object {
	t.Helper()
	in := document.Read(file, []byte(strings.Join(documents, "\n---\n")))
	if len(in.Objects) != len(documents) {
		t.Fatalf("%d of %d documents were read: %v", len(in.Objects), len(documents), in.Problems)
	}
	return in.Objects
}

type deploys []*manifest.Object

func (deploys) Types() []string { return []string{argo.Application} }

func (d deploys) Derive(_ context.Context, app *manifest.Object, _ *derive.Lookup) (derive.Result, error) {
	result := derive.Result{Input: manifest.Input{Objects: d}}
	if app.Value.MayContain("CreateNamespace=true") {
		result.IfAbsent = document.Read("app.yaml", []byte(object("v1", "Namespace", "name: shop", ""))).Objects
	}
	return result, nil
}

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n%s", apiVersion, kind, metadata, rest)
}

func (s setup) problems(t *testing.T) []manifest.Problem {
	t.Helper()
	app := read(t, "app.yaml", object("argoproj.io/v1alpha1", "Application", "name: web, namespace: argocd", fmt.Sprintf(
		"spec:\n  project: shop\n  source: {repoURL: '%s', path: web}\n  destination: {%s}\n  %s",
		or(s.repoURL, fleet), or(s.destination, local+", namespace: shop"), s.spec)))
	app[0].Guessed = s.isGuessed
	project := object("argoproj.io/v1alpha1", "AppProject", "name: shop, namespace: argocd, labels: {"+s.labels+"}", "spec: {"+s.project+"}")
	objects := append(read(t, "project.yaml", append([]string{project}, s.beside...)...), app...)
	outcome, err := derive.Run(t.Context(), []derive.Deriver{deploys(read(t, "web.yaml", s.deployed...))}, derive.Start{Objects: objects})
	if err != nil {
		t.Fatal(err)
	}
	f := &argo.Followed{Outcome: outcome, Clusters: &argo.Clusters{Known: argo.ClustersIn(objects)}}
	Check(f)
	return f.Results[0].Problems
}

// expect compares the lists that refuse.
func (s setup) expect(t *testing.T, want string) {
	t.Helper()
	var lists []string
	for _, p := range s.problems(t) {
		lists = append(lists, strings.TrimPrefix(p.Subject, "Application/argocd/web "))
	}
	if got := strings.Join(lists, " "); got != want {
		t.Errorf("%+v: refused by %q, want %q", s, got, want)
	}
}

func secret(secretType, data string) string {
	return object("v1", "Secret", "name: one, namespace: argocd, labels: {"+argo.SecretTypeLabel+": "+secretType+"}", "stringData: {"+data+"}")
}

func TestRepositories(t *testing.T) {
	for _, c := range []struct{ list, repoURL, want string }{
		{"['*']", fleet, ""},
		{"[]", fleet, "sourceRepos"},
		{"null", fleet, "sourceRepos"},
		{"['https://GIT.example.com/shop/fleet']", fleet, ""},
		{"['https://git.example.com/shop/*']", fleet, ""},
		{"['https://git.example.com/*']", fleet, "sourceRepos"},
		{"['https://git.example.com/**']", fleet, ""},
		{"['https://git.example.com/shop/{fleet,web}']", fleet, ""},
		{"['https://git.example.com/shop/fleet/']", fleet, "sourceRepos"},
		{"['git@git.example.com:shop/*']", "ssh://git@git.example.com/shop/fleet.git", ""},
		{"['ssh://git@git.example.com/shop/fleet']", "git@git.example.com:shop/fleet.git", ""},
		{"['git@git.example.com:shop/*']", fleet, "sourceRepos"},
		{"['https://git.example.com/my%20shop/*']", "https://git.example.com/my shop/fleet", ""},
		{"['registry.example.com/charts']", "registry.example.com/charts", ""},
		{"['registry.example.com/charts']", "oci://registry.example.com/charts", "sourceRepos"},
		{"['!https://git.example.com/shop/*']", fleet, ""},
		{"['${REPOSITORY}']", fleet, ""},
		{"['https://git.example.com/web']", "${REPOSITORY}", ""},
	} {
		setup{project: anyDestination + ", sourceRepos: " + c.list, repoURL: c.repoURL}.expect(t, c.want)
	}
}

func TestEverySourceIsJudged(t *testing.T) {
	project := anyDestination + ", sourceRepos: ['" + fleet + "']"
	const other = "{repoURL: 'https://git.example.com/other'}"
	setup{project: project, spec: "sources: [{repoURL: '" + fleet + "'}, " + other + "]"}.expect(t, "sourceRepos")
	setup{project: project, spec: "sourceHydrator: {drySource: {repoURL: '" + fleet + "'}, syncSource: " + other + "}"}.expect(t, "sourceRepos")
	setup{project: project, spec: "sourceHydrator: {drySource: {repoURL: '" + fleet + "'}, syncSource: {path: out}}"}.expect(t, "")
}

func TestDestinations(t *testing.T) {
	prod := []string{secret("cluster", "name: prod, server: 'https://prod.example.com/'")}
	hub := []string{secret("cluster", "name: hub, "+local)}
	for _, c := range []struct {
		entry, destination string
		beside             []string
		want               string
	}{
		{local + ", namespace: 'sh*'", local + ", namespace: shop", nil, ""},
		{local + ", namespace: '{shop,web}'", "name: in-cluster, namespace: shop", nil, ""},
		{local + ", namespace: 'shop-*'", local + ", namespace: shop", nil, "destinations"},
		{local + ", namespace: shop", local, nil, "destinations"},
		{local + ", namespace: '*'", local, nil, ""},
		{local, local + ", namespace: shop", nil, "destinations"},
		{"namespace: '*'", local + ", namespace: shop", nil, "destinations"},
		{local + ", namespace: '!shop'", local + ", namespace: shop", nil, ""},
		{local + ", namespace: web", local + ", namespace: '${NAMESPACE}'", nil, ""},
		{local + ", namespace: web", "namespace: shop", nil, ""},
		{"name: dev, namespace: '*'", "name: prod, namespace: shop", nil, "destinations"},
		{"server: 'https://dev.example.com', namespace: '*'", "name: prod, namespace: shop", nil, ""},
		{"server: 'https://dev.example.com', namespace: '*'", "name: prod, namespace: shop", prod, "destinations"},
		{"server: 'https://prod.example.com', namespace: '*'", "name: prod, namespace: shop", prod, ""},
		{"name: dev, namespace: '*'", "server: 'https://prod.example.com', namespace: shop", nil, ""},
		{"name: dev, namespace: '*'", "server: 'https://prod.example.com', namespace: shop", prod, "destinations"},
		{"name: dev, namespace: '*'", local + ", namespace: shop", nil, ""},
		{"name: dev, namespace: '*'", local + ", namespace: shop", hub, "destinations"},
		{"name: hub, namespace: '*'", local + ", namespace: shop", hub, ""},
	} {
		setup{project: anyRepository + ", destinations: [{" + c.entry + "}]", destination: c.destination, beside: c.beside}.expect(t, c.want)
	}
}

func TestTheNamespaceOfAnObjectCountsIfItsKindIsKnownToHaveOne(t *testing.T) {
	project := anyRepository + ", destinations: [{server: '*', namespace: shop}], clusterResourceWhitelist: [{group: '*', kind: '*'}]"
	for deployed, want := range map[string]string{
		object("v1", "ConfigMap", "name: a, namespace: shop", ""):                          "",
		object("v1", "ConfigMap", "name: a, namespace: web", ""):                           "destinations",
		object("example.com/v1", "Disk", "name: a, namespace: web", ""):                    "",
		object("rbac.authorization.k8s.io/v1", "ClusterRole", "name: a, namespace: b", ""): "",
	} {
		setup{project: project, deployed: []string{deployed}}.expect(t, want)
	}
}

func TestKinds(t *testing.T) {
	deployed := []string{
		object("v1", "Namespace", "name: shop", ""),
		object("apps/v1", "Deployment", "name: web, namespace: shop", ""),
		object("example.com/v1", "Disk", "name: web", ""),
	}
	const all = "clusterResourceWhitelist: [{group: '*', kind: '*'}], "
	for lists, want := range map[string]string{
		"":  "clusterResourceWhitelist",
		all: "",
		"clusterResourceWhitelist: [{kind: Namespace}]":                        "",
		"clusterResourceWhitelist: [{kind: '{Namespace,Node}'}]":               "clusterResourceWhitelist",
		"clusterResourceWhitelist: [{kind: Namespace, name: 'sh*'}]":           "",
		"clusterResourceWhitelist: [{kind: Namespace, name: web}]":             "clusterResourceWhitelist",
		all + "clusterResourceBlacklist: [{group: '', kind: Namespace}]":       "clusterResourceBlacklist",
		all + "clusterResourceBlacklist: [{kind: Namespace, name: 'kube-*'}]":  "",
		all + "namespaceResourceWhitelist: []":                                 "namespaceResourceWhitelist",
		all + "namespaceResourceWhitelist: null":                               "",
		all + "namespaceResourceWhitelist: [{kind: Deployment}]":               "namespaceResourceWhitelist",
		all + "namespaceResourceWhitelist: [{group: apps, kind: '*'}]":         "",
		all + "namespaceResourceBlacklist: [{group: example.com, kind: Disk}]": "",
		"namespaceResourceBlacklist: [{group: '*', kind: Deployment}]":         "clusterResourceWhitelist namespaceResourceBlacklist",
	} {
		setup{project: anywhere + ", " + lists, deployed: deployed}.expect(t, want)
	}
	crd := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: disks.example.com",
		"spec: {group: example.com, scope: Cluster, names: {kind: Disk}}")
	setup{project: anywhere, deployed: deployed[2:], beside: []string{crd}}.expect(t, "clusterResourceWhitelist")
}

func TestACreatedNamespaceMayExistAlready(t *testing.T) {
	setup{project: anywhere, spec: "syncPolicy: {syncOptions: [CreateNamespace=true]}"}.expect(t, "")
	setup{project: anywhere, spec: "syncPolicy: {syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {}}"}.expect(t, "clusterResourceWhitelist")
}

func TestWhatMayWidenAProject(t *testing.T) {
	const both = "sourceRepos destinations"
	settings := func(data string) string {
		return object("v1", "ConfigMap", "name: argocd-cm, namespace: argocd", "data: {"+data+"}")
	}
	made := func(apiVersion, kind, spec string) string {
		return object(apiVersion, kind, "name: one, namespace: argocd, labels: {"+argo.SecretTypeLabel+": repository}", "spec: {"+spec+"}")
	}
	byLabel := settings("globalProjects: '[{projectName: all, labelSelector: {matchLabels: {a: b}}}]'")
	for _, c := range []struct{ labels, beside, want string }{
		{"a: b", secret("repo-creds", ""), ""},
		{"a: b", settings(""), both},
		{"a: b", byLabel, ""},
		{"", byLabel, both},
		{"", settings("globalProjects: '[{projectName: all, labelSelector: {}}]'"), ""},
		{"", settings("globalProjects: '[{labelSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}}]'"), ""},
		{"", secret("repository", "url: '"+fleet+"'"), both},
		{"", secret("repository", "project: shop, url: '"+fleet+"'"), "destinations"},
		{"", secret("repository", "project: web, url: '"+fleet+"'"), both},
		{"", secret("repository", "project: shop, url: 'https://git.example.com/web'"), both},
		{"", secret("repository", "project: 'ENC[a]', url: 'ENC[b]'"), "destinations"},
		{"", secret("cluster", "project: shop, name: hub, "+local), "sourceRepos"},
		{"", made("bitnami.com/v1alpha1", "SealedSecret", "encryptedData: {project: a, url: b}"), "destinations"},
		{"", made("bitnami.com/v1alpha1", "SealedSecret", "encryptedData: {url: b}"), both},
		{"", made("external-secrets.io/v1", "ExternalSecret", "dataFrom: [{extract: {key: a}}]"), "destinations"},
		{"", made("external-secrets.io/v1", "ExternalSecret", "dataFrom: [{}], target: {template: {data: {url: '{{ .a }}'}}}"), both},
	} {
		setup{labels: c.labels, beside: []string{c.beside}}.expect(t, c.want)
	}
	setup{isGuessed: true}.expect(t, "")
}

func TestWordsAndPlaces(t *testing.T) {
	s := setup{project: "sourceRepos: ['https://me:hunter2@git.example.com/web'], destinations: [{server: '*', namespace: shop}]", repoURL: "https://me:hunter2@git.example.com/fleet"}
	for _, name := range []string{"a", "b", "c", "d"} {
		s.deployed = append(s.deployed, object("v1", "Namespace", "name: "+name, ""))
	}
	s.deployed = append(s.deployed, object("v1", "Service", "name: web, namespace: a", ""))
	var got []string
	for _, p := range s.problems(t) {
		got = append(got, fmt.Sprintf("%s:%d %s; %s", p.Location.File, p.Location.Line, p.Message, p.Related[0].Message))
		if shown := p.Location.Excerpt + p.Related[0].Location.Excerpt; strings.Contains(shown, "hunter2") {
			t.Errorf("a password is shown: %s", shown)
		}
	}
	const lead = ` project "shop" does not permit Application/argocd/web to `
	want := []string{
		"app.yaml:6" + lead + "use https://git.example.com/fleet; the project's sourceRepos",
		"web.yaml:23" + lead + `deploy to namespace "a" of cluster https://kubernetes.default.svc; the project's destinations`,
		"web.yaml:3" + lead + "deploy Namespace/a, Namespace/b, Namespace/c and 1 more; the project has no clusterResourceWhitelist, which permits none",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestARefusedURLIsShownWithItsLastSlash(t *testing.T) {
	const url = "https://git.example.com/shop/fleet"
	problems := setup{project: anyDestination + ", sourceRepos: ['" + url + "']", repoURL: url + "/"}.problems(t)
	if len(problems) != 1 || !strings.HasSuffix(problems[0].Message, url+"/") {
		t.Errorf("got %+v", problems)
	}
}
