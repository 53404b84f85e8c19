package appset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const (
	one  = "{list: {elements: [{a: x}]}}"
	prod = "{clusters: {selector: {matchLabels: {tier: prod}}}}"
)

func matrixOf(first, second string) string {
	return "{matrix: {generators: [" + first + ", " + second + "]}}"
}

func mergeOf(key string, children ...string) string {
	return "{merge: {mergeKeys: [" + key + "], generators: [" + strings.Join(children, ", ") + "]}}"
}

func git(fields string) string { return "{git: {" + here + fields + "}}" }

func repositoryWorld() world {
	w := fleet()
	w.files = map[string]string{
		"apps/Web_UI/app.yaml": "size: {pods: 2, ports: [80, 443]}", "apps/db/app.yaml": "- size: {pods: 1}\n- size: {pods: 3000000}",
		"apps/db/old/app.yaml": "", "apps/.hidden/x": "", "tiers/prod.json": "\ufeff{\r\n\t\"dir\": \"db\"\r\n}", "broken.yaml": "a: [",
	}
	return w
}

func TestWhatGeneratorsGive(t *testing.T) {
	const globbing = "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm}, " +
		"data: {applicationsetcontroller.enable.new.git.file.globbing: 'true'}}"
	for name, test := range map[string]struct{ spec, want string }{
		"no generators":      {flat("", "a"), ""},
		"no known generator": {flat("{lists: {}}, {clusters: null}, "+one, "{{a}}"), "x"},
		"a flat list": {
			flat(`{list: {elements: [{a: x, values: {b: z}}], elementsYaml: "[{a: w, values.b: 1}]"}}`, "{{ a }}-{{values.b}}"), "x-z; w-{{values.b}}",
		},
		"numbers are floats":        {nested("{list: {elements: [{a: {b: 2000000}}]}}", "{{ .a.b }} {{ int .a.b }} {{ .c }}"), "2e+06 2000000 <no value>"},
		"two generators in an item": {flat("{clusters: {selector: {matchLabels: {tier: dev}}}, list: {elements: [{name: x}]}}", "{{name}}"), "x; lab"},
		"all clusters":              {flat("{clusters: {}}", "{{nameNormalized}} {{metadata.labels.tier}}"), "east-1 prod; lab dev; in-cluster {{metadata.labels.tier}}"},
		"a selector leaves out in-cluster": {
			nested("{clusters: {selector: {matchExpressions: [{key: tier, operator: NotIn, values: [dev]}]}}}", `{{ .server }}{{ index .metadata.labels "b" }}`),
			"https://east_1.example.com",
		},
		"values do not see each other": {flat("{clusters: {selector: {matchLabels: {tier: dev}}, values: {a: '{{name}}', b: '{{values.a}}'}}}", "{{values.a}} {{values.b}}"), "lab {{values.a}}"},
		"a flat list of clusters":      {nested("{clusters: {flatList: true, values: {v: '{{ .name }}'}}}", "{{ range .clusters }}{{ .values.v }},{{ end }}"), "East_1,lab,in-cluster,"},
		"a selector of any text":       {flat("{clusters: {}, selector: {matchLabels: {server: 'https://lab.example.com'}}}", "{{name}}"), "lab"},
		"a selector of nested parameters": {
			nested(matrixOf(one, "{clusters: {}, selector: {matchExpressions: [{key: metadata.labels.tier, operator: In, values: [dev, '']}]}}"), "{{ .name }}"), "lab",
		},
		"directories": {
			flat(git("directories: [{path: apps/db, exclude: true}, {path: 'apps/*'}, {path: '*/*/o?d'}, {path: '['}]"), "{{path}} {{path[1]}} {{path.basenameNormalized}}"),
			"apps/Web_UI Web_UI web-ui; apps/db/old db old",
		},
		"a prefix":      {nested(git("pathParamPrefix: p, directories: [{path: apps/db}], values: {v: '{{ .p.path.basename }}'}"), "{{ .p.path.segments }} {{ .values.v }}"), "[apps db] db"},
		"a flat prefix": {flat(git("pathParamPrefix: p, files: [{path: ./tiers}]"), "{{p.path}} {{p.path[0]}} {{p.path.filename}} {{dir}}"), "tiers tiers prod.json db"},
		"files": {
			flat(git("files: [{path: 'apps/*/app.yaml'}]"), "{{path.basename}} {{size.pods}} {{size.ports.1}}"),
			"Web_UI 2 443; db 1 {{size.ports.1}}; db 3e+06 {{size.ports.1}}; old {{size.pods}} {{size.ports.1}}",
		},
		"two stars are one to git": {nested(git("files: [{path: 'apps/db/**/app.yaml'}, {path: 'apps/[!d]*.yaml'}]"), "{{ .path.path }}"), "apps/Web_UI; apps/db/old"},
		"glob magic":               {nested(git("files: [{path: ':(glob)apps/*/app.yaml'}, {path: ':(glob)apps/db', exclude: true}]"), "{{ .path.path }}"), "apps/Web_UI"},
		"the new globbing":         {nested(git("files: [{path: 'apps/*/app.yaml'}, {path: '**/db/*.yaml', exclude: true}]"), "{{ .path.path }}") + globbing, "apps/Web_UI"},
		"a chain of git generators": {
			nested(matrixOf(matrixOf(prod, git("files: [{path: 'tiers/{{ .metadata.labels.tier }}.json'}]")), git("pathParamPrefix: p, directories: [{path: 'apps/{{ .dir }}/*'}]")), "{{ .p.path.path }}"),
			"apps/db/old",
		},
		"a match for only some sets": {flat(matrixOf("{clusters: {}}", git("files: [{path: 'tiers/{{metadata.labels.tier}}.json'}]")), "{{name}}"), "East_1"},
		"a URL that a merge replaces": {
			flat(matrixOf(mergeOf("dir", "{list: {elements: [{dir: db, path: 'https://example.com/old'}]}}", git("files: [{path: tiers}]")),
				"{git: {repoURL: 'https://example.com/{{path}}', pathParamPrefix: p, directories: [{path: '{{path}}'}]}}"), "{{p.path}}"), "tiers",
		},
		"a date in no time zone":     {nested(one, `{{ toDate "2006-01-02" "2001-02-03" }}`), "2001-02-03 00:00:00 +0000 UTC"},
		"the first of a matrix wins": {nested(matrixOf("{list: {elements: [{m: {a: 1, e: ''}}]}}", "{list: {elements: [{m: {a: 2, b: 3, e: x}}]}}"), "{{ .m }}"), "map[a:1 b:3 e:]"},
		"values in a matrix": {
			nested(matrixOf(one, "{clusters: {selector: {matchLabels: {tier: dev}}, values: {first: '{{ .a }}', own: '{{ .name }}'}}}"), "{{ .values }}"), "map[first:x own:lab]",
		},
		"values in a merge in a matrix": {
			nested(matrixOf(one, mergeOf("name", "{clusters: {values: {first: '{{ .a }}', own: '{{ .name }}'}}}", prod)), "{{ .values.first }} {{ .values.own }}"),
			"x East_1; x lab; x in-cluster",
		},
		"flat values of both children": {flat(matrixOf(one, "{clusters: {values: {v: '{{a}} {{name}}'}}}"), "{{values.v}}"), "x East_1; x lab; x in-cluster"},
		"elements from a parameter":    {nested(matrixOf("{list: {elements: [{all: [{b: p}, {b: q}]}]}}", "{list: {elementsYaml: '{{ toJson .all }}'}}"), "{{ .b }}"), "p; q"},
		"a flat merge": {
			flat(mergeOf("name", "{clusters: {values: {v: base}}}", "{list: {elements: [{name: lab, values.v: own}, {name: gone}]}}"), "{{name}} {{values.v}}"),
			"East_1 base; lab own; in-cluster base",
		},
		"a deep merge": {
			nested(mergeOf("name", "{clusters: {selector: {matchLabels: {tier: dev}}, values: {v: base, w: kept}}}", "{list: {elements: [{name: lab, values: {v: 2}}]}}"), "{{ .values }}"),
			"map[v:2 w:kept]",
		},
		"a merge changes one product of a matrix": {
			nested(mergeOf("b", matrixOf("{list: {elements: [{m: {v: 1}}]}}", "{list: {elements: [{b: p}, {b: q}]}}"), "{list: {elements: [{b: p, m: {v: 2}}]}}"), "{{ .b }}{{ .m.v }}"),
			"p2; q1",
		},
		"functions": {
			nested(one, `{{ slugify 9 "Fix/Big_Thing" }} {{ slugify 5 false "Fix/Big" }} {{ normalize "_A b." }} {{ fromYaml "{z: 1}" | toYaml }} {{ fromYamlArray "[1]" }} {{ now | date "2006" }}`),
			"fix-big fix-b a-b z: 1 [1] 2000",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := repositoryWorld().follow(t, test.spec)
			if diff := cmp.Diff(test.want, namesOf(result)); diff != "" || len(result.Problems) > 0 || !result.IsFollowed() {
				t.Errorf("%s%+v", diff, result.Problems)
			}
		})
	}
}

func TestWhatStopsASet(t *testing.T) {
	const invalid, limit = argo.RuleInvalidObject, manifest.RuleBuildFailed
	var doubling strings.Builder
	doubling.WriteString(`{{ template "40" }}{{ define "0" }}{{ end }}`)
	for i := range 40 {
		fmt.Fprintf(&doubling, `{{ define "%d" }}{{ template "%d" }}{{ template "%[2]d" }}{{ end }}`, i+1, i)
	}
	hundreds := "{list: {elements: [" + strings.Repeat("{a: x}, ", 101) + "]}}"
	for name, test := range map[string]struct {
		spec, rule, cause string
		line              int
	}{
		"a number in a flat element": {flat("{list: {elements: [{values: {b: 1}}]}}", "a"), invalid, "values.b is a number", 5},
		"a number among values":      {flat("{clusters: {values: {b: 1}}}", "a"), invalid, "clusters.values.b is a number, not a string", 5},
		"elements that are no list":  {flat("{list: {elements: {a: b}}}", "a"), invalid, "not a list", 5},
		"elementsYaml":               {flat("{list: {elementsYaml: 'a: b'}}", "a"), invalid, "not a list of mappings", 5},
		"no template":                {"\n  generators: []", invalid, "spec.template is missing", 4},
		"a matrix of one":            {flat("{matrix: {generators: ["+one+"]}}", "a"), invalid, "exactly two generators", 5},
		"a child with no generator":  {flat(matrixOf(one, "{}"), "a"), invalid, "exactly one generator", 5},
		"three levels":               {flat(matrixOf(one, matrixOf(one, matrixOf(one, one))), "a"), invalid, "within only one other", 5},
		"a clash in a flat matrix":   {flat(matrixOf(one, "{list: {elements: [{a: z}]}}"), "a"), invalid, `give "a" different values`, 5},
		"no mergeKeys":               {flat(mergeOf("", one, one), "a"), invalid, "needs mergeKeys", 5},
		"a nested merge key":         {nested(mergeOf("metadata.labels.tier", "{clusters: {}}", one), "a"), invalid, "neither has a top-level parameter", 5},
		"a selector":                 {flat("{clusters: {}, selector: {matchExpressions: [{key: a, operator: Is}]}}", "a"), invalid, `"Is"`, 5},
		"git with no patterns":       {flat(git("files: []"), "a"), invalid, "needs directories or files", 5},
		"a file that is no YAML":     {flat(git("files: [{path: broken.yaml}]"), "a"), invalid, "broken.yaml of https://git.example.com/fleet.git is neither a mapping nor a list of mappings: line 1", 5},
		"a file outside":             {flat(git("files: [{path: ../a.yaml}]"), "a"), invalid, "outside the repository", 5},
		"an open flat tag":           {flat(one, "{{a}} {{b"), invalid, "does not parse", 6},
		"a missing key":              {nested(one, "{{ .b }}") + "\n  goTemplateOptions: [missingkey=error]", invalid, `for elements[0]: at <.b>: map has no entry for key "b"`, 6},
		"an unknown option":          {nested(one, "a") + "\n  goTemplateOptions: [missingKey=error]", invalid, `did you mean "missingkey=error"`, 8},
		"the environment":            {nested(one, `{{ env "HOME" }}`), invalid, `"env" not defined`, 6},
		"a lookup of a host":         {nested(one, `{{ getHostByName "localhost" }}`), invalid, `"getHostByName" not defined`, 6},
		"a password in a failure":    {nested("{list: {elements: [{a: 'https://me:hunter2@example.com/?t=hunter2'}]}}", "{{ fail .a }}"), invalid, "fail: https://example.com/?", 6},
		"a patch that fails":         {nested(one, "a") + "\n  templatePatch: |\n    spec:\n      project: {{ .a.b }}", invalid, "can't evaluate field b", 10},
		"a patch that is no YAML":    {nested(one, "a") + "\n  templatePatch: |\n    spec:\n      a: b: c", invalid, "cannot be read", 10},
		"a patch of the wrong type":  {flat(one, "a") + "\n  templatePatch: |\n    spec:\n      source: {path: 1}", invalid, "has a number as spec.source.path", 9},
		"a patch that is no mapping": {flat(one, "a") + "\n  templatePatch: some words", invalid, "is a string, not a mapping", 7},
		"an item that is no mapping": {flat("clusters", "a"), invalid, "generators[0] is a string, not a mapping", 5},
		"a loop with no output":      {nested(one, "{{ range 1000000000000 }}{{ end }}"), limit, "steps", 6},
		"templates that multiply":    {nested(one, doubling.String()), limit, "steps", 6},
		"much output":                {nested(one, `{{ repeat 100000 "01234567890" }}`), limit, "more than 1 MiB", 6},
		"much flat output":           {flat("{list: {elements: [{a: "+strings.Repeat("x", 2000)+"}]}}", strings.Repeat("{{a}}", 600)), limit, "more than 1 MiB", 6},
		"until":                      {nested(one, "{{ until -100001 | len }}"), limit, "above 100000", 6},
		"untilStep":                  {nested(one, "{{ untilStep 0 200002 2 | len }}"), limit, "above 100000", 6},
		"seq":                        {nested(one, "{{ seq 100001 | len }}"), limit, "above 100000", 6},
		"repeat":                     {nested(one, `{{ repeat 100001 "" }}`), limit, "above 100000", 6},
		"a long text to repeat":      {nested(one, `{{ repeat 100000 (repeat 100000 "x") | len }}`), limit, "more than 1 MiB", 6},
		"too many sets":              {flat(matrixOf(hundreds, hundreds), "a"), limit, "more than 10000 parameter sets", 5},
	} {
		t.Run(name, func(t *testing.T) {
			result := repositoryWorld().follow(t, test.spec)
			if len(result.Problems) != 1 || len(result.Objects) > 0 || result.IsFollowed() {
				t.Fatalf("got %q and %+v", namesOf(result), result.Problems)
			}
			p := result.Problems[0]
			if p.Rule != test.rule || p.Location.Line != test.line || !strings.Contains(p.Message, test.cause) || strings.Contains(p.Message, "hunter2") || p.Digest == "" {
				t.Errorf("got %s on line %d: %s", p.Rule, p.Location.Line, p.Message)
			}
		})
	}
}

func TestWhatIsLeftOutOfASet(t *testing.T) {
	only := fleet()
	only.clusters.Only = &only.clusters.Known[1]
	home := world{clusters: argo.Clusters{Known: []argo.Cluster{{Name: "hub", Server: argo.InClusterServer}}}}
	const strict = "\n  goTemplateOptions: [missingkey=error]"
	const named = "{list: {elements: [{name: x}]}}, "
	for name, test := range map[string]struct {
		world
		spec, want string
	}{
		"one cluster alone":  {only, flat("{clusters: {}}", "{{name}}"), "lab"},
		"a Secret for home":  {home, flat("{clusters: {}}", "{{name}}"), "hub"},
		"a service":          {fleet(), flat(named+matrixOf(one, "{plugin: {}}"), "{{name}}"), "x argocd/not-followed"},
		"other magic":        {fleet(), flat(named+git("files: [{path: ':!a'}]"), "{{name}}"), "x argocd/not-followed"},
		"a remote":           {fleet(), flat(named+"{git: {repoURL: 'https://git.example.com/b', revision: v1, files: [{path: a}]}}", "{{name}}"), "x source/not-fetched"},
		"names":              {fleet(), flat("{list: {elements: [{a: x}, {a: ''}, {a: x}, {a: x}, {a: z}]}}", "{{a}}"), "x z argocd/invalid-object argocd/invalid-object"},
		"unknown clusters":   {world{}, flat(named+prod+", {clusters: {}}", "{{name}}"), "x in-cluster? argocd/unknown-clusters argocd/unknown-clusters"},
		"a guess in a merge": {world{}, flat(mergeOf("name", "{clusters: {}}", prod), "{{name}}"), "in-cluster? argocd/unknown-clusters argocd/unknown-clusters"},
		"unknown overrides":  {world{}, flat(mergeOf("a", one, prod), "{{name}}"), "argocd/unknown-clusters"},
		"a guess that fails": {world{}, nested("{list: {elements: [{metadata: {a: x}}]}}, {clusters: {}}", "{{ .metadata.a }}") + strict, "x argocd/unknown-clusters"},
		"a guessed URL": {
			world{}, flat(matrixOf("{clusters: {}}", "{git: {repoURL: '{{metadata.annotations.repo}}', files: [{path: a}]}}"), "a"), "argocd/unknown-clusters",
		},
		"a guess with a taken name": {world{}, flat("{clusters: {}}, "+one, "a"), "a argocd/unknown-clusters"},
		"no guess mends the syntax": {world{}, nested("{clusters: {}}", "{{ name }}"), "argocd/unknown-clusters argocd/invalid-object"},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.follow(t, test.spec)
			var got []string
			for _, o := range result.Objects {
				got = append(got, o.Name+map[bool]string{true: "?"}[o.Guessed])
			}
			for _, p := range result.Problems {
				got = append(got, p.Rule)
			}
			if diff := cmp.Diff(test.want, strings.Join(got, " ")); diff != "" || len(result.FarGaps) != len(result.Problems) {
				t.Errorf("%s%+v", diff, result.FarGaps)
			}
		})
	}
}

func TestOnlyFilesOfParametersCountAsRead(t *testing.T) {
	result := repositoryWorld().follow(t, flat(git("files: [{path: 'apps/db'}, {path: '*/old/*', exclude: true}]")+", "+git("directories: [{path: tiers}]"), "{{size.pods}}"))
	if diff := cmp.Diff([]string{"apps/db/app.yaml"}, result.Reads); diff != "" {
		t.Error(diff)
	}
}

func TestChanceDependsOnlyOnTheSet(t *testing.T) {
	const name = "{{ randAlpha 9 }}"
	both, alone := fleet().follow(t, nested("{clusters: {}}", name)), fleet().follow(t, nested("{clusters: {selector: {matchLabels: {tier: dev}}}}", name))
	if len(both.Objects) != 3 || both.Objects[1].Name != namesOf(alone) {
		t.Errorf("got %q and %q", namesOf(both), namesOf(alone))
	}
}

func TestWantedAnnotations(t *testing.T) {
	name := "{{metadata.annotations.repo_url}}-metadata.annotations.text-{{ .metadata.annotations.region | lower }}"
	set := document.Read("set.yaml", []byte(header+flat("{clusters: {}}", name))).Objects[0]
	if got := fmt.Sprint(WantedAnnotations(set)); got != "[repo_url region]" {
		t.Error(got)
	}
}

func TestWantedClusters(t *testing.T) {
	selector := "{clusters: {selector: {matchExpressions: [{key: gpu, operator: Exists}, {key: zone, operator: In, values: [a, b]}, {key: old, operator: DoesNotExist}]}}}"
	generators := selector + ", " + matrixOf(one, mergeOf("nameNormalized", prod, "{list: {elements: [{nameNormalized: west}, {nameNormalized: east, name: other}]}}")) +
		", " + mergeOf("name", one, "{list: {elements: [{name: app}]}}")
	labels, names := WantedClusters(document.Read("set.yaml", []byte(header+flat(generators, "a"))).Objects[0])
	if got := fmt.Sprint(labels, names); got != "map[gpu: tier:prod zone:a] [east west]" {
		t.Error(got)
	}
}
