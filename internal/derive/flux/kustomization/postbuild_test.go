package kustomization

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

const vars = "  postBuild: {substitute: {A: '3'}}\n"

// configMap is a file with a value at line 5.
func configMap(value string) string {
	return "-- app/map.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: m, namespace: shop}\ndata:\n  v: " + value + "\n"
}

func TestSubstitution(t *testing.T) {
	from := func(items string) string { return "  postBuild: {substituteFrom: [" + items + "]}\n" }
	const seen = `---
apiVersion: v1
kind: ConfigMap
metadata: {name: seen, namespace: flux-system}
data: {A: "1\n2", B: b}
---
apiVersion: v1
kind: Secret
metadata: {name: seen, namespace: flux-system}
stringData: {B: c, E: "ENC[AES256_GCM,data:a]"}
`
	const both = "{kind: ConfigMap, name: seen}, {kind: Secret, name: seen}"
	for _, c := range []struct{ spec, value, want string }{
		{vars, `"${A}"`, `3 at sync.yaml:7`},
		{vars, `${A:=4}`, `3 at sync.yaml:7`},
		{vars, `${B:=4}`, `4 at app/map.yaml:5`},
		{vars, `${A}Gi`, `"3Gi" at app/map.yaml:5`},
		{vars, `${B:=}`, `null`},
		{vars, `$A $${A} $$`, `"$A ${A} $"`},
		{"", `${B:=4}`, `"${B:=4}"`},
		{"  postBuild: {substituteStrategy: Always}\n", `${B:=4}`, `4`},
		{from("{kind: ConfigMap, name: gone, optional: true}"), `${B:=4}`, `"${B:=4}"`},
		{from(both) + seen, `${A}`, `12 at sync.yaml:12`},
		{from(both) + seen, `${B}`, `"c" at sync.yaml:17`},
		{from(both) + seen, `${E:=4}`, `"${E}" at app/map.yaml:5`},
		{from(both) + seen, `${#E}`, `"${E}"`},
		{from(both) + seen, `${A/1/${E}}`, `"${A}"`},
		{from(both+", {kind: ConfigMap, name: gone}") + seen, `${A}-${C:=4}`, `"12-${C}"`},
		{from("{kind: Secret, name: gone}"), `${C:=4}-${C}-${C^^}`, `"4-${C}-${C}"`},
	} {
		t.Run(c.value, func(t *testing.T) {
			follow(t, c.spec+configMap(c.value)).expect(t, map[string]string{"ConfigMap data.v": c.want})
		})
	}
}

func TestSubstitutionCanBeDisabled(t *testing.T) {
	for _, field := range []string{"labels", "annotations"} {
		file := strings.Replace(configMap("${A[@]}"), "shop}", "shop, "+field+": {"+substituteKey+": disabled}}", 1)
		follow(t, vars+file).expect(t, map[string]string{"ConfigMap data.v": `"${A[@]}"`})
	}
}

func TestVariablesInKeysAndCollections(t *testing.T) {
	got := follow(t, "  postBuild:\n    substitute:\n      K: key\n      L: '[a, b]'\n"+configMap("x\n  ${K}: ${L}\n  a-${K}: z"))
	got.expect(t, map[string]string{"ConfigMap data.key.1": `"b" at sync.yaml:10`, "ConfigMap data.a-key": `"z" at app/map.yaml:7`})
	if use := got.field(t, "ConfigMap data.key").Locate().Use; use.File != "app/map.yaml" || use.Line != 6 {
		t.Errorf("the use is at %+v", use)
	}
}

func TestUndefinedVariable(t *testing.T) {
	got := follow(t, vars+configMap("|\n    ${A} ${B:=1}\n    ${A:=${B}}\n  a: x${B}"))
	got.expectProblem(t, "flux/undefined-variable app/map.yaml:7", "${B}")
	if value := got.field(t, "ConfigMap data.a").Str(); value != "x" {
		t.Errorf("the value is %q", value)
	}
}

func TestUndefinedVariableIsAtItsFirstUse(t *testing.T) {
	follow(t, `
  postBuild: {substitute: {A: b}}
-- app/a.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: z, namespace: shop}, data: {a: "x${U}"}}
-- app/z.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}, data: {a: "x${U}"}}
`).expectProblem(t, "flux/undefined-variable app/a.yaml:1", "${U}")
}

func TestSubstitutionIsBoundedForAWholeBuild(t *testing.T) {
	parts := []string{"  postBuild: {substitute: {A: " + strings.Repeat("x", 1<<20) + "}}\n-- app/a.yaml --"}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		parts = append(parts, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}, data: {a: '"+strings.Repeat("${A}", 13)+"'}}")
	}
	follow(t, strings.Join(parts, "\n---\n")).expectProblem(t, "input/build-failed sync.yaml:6", "more than 64 MiB")
}

func TestOwnVariables(t *testing.T) {
	own := func(env string) string {
		return `  postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}
-- app/kustomization.yaml --
resources: [map.yaml]
configMapGenerator:
  - {name: vars, namespace: flux-system, envs: [a.env], options: {disableNameSuffixHash: true}}
-- app/a.env --
` + env + "\n" + configMap("${A}")
	}
	follow(t, own("B=b\nA=a")).expect(t, map[string]string{"ConfigMap/m data.v": `"a" at app/a.env:2`})
	follow(t, own("A=${B}\nB=${C}\nC=c")).expect(t, map[string]string{"ConfigMap/m data.v": `"c"`})
	follow(t, own("A=a: b")).expectProblem(t, "input/build-failed sync.yaml:6", "no longer valid YAML")
	follow(t, own("A=a\nb.c=d")).expectProblem(t, "flux/invalid-object app/a.env:2", `"b.c"`)
	follow(t, own("A=a${A}")).expectProblem(t, "input/build-failed sync.yaml:6", "changes each time")
}

func TestUnknownInPatchIsNoError(t *testing.T) {
	got := follow(t, `  postBuild: {substituteFrom: [{kind: ConfigMap, name: unseen}]}
  commonMetadata: {labels: {a: b}}
-- app/child.yaml --
`+header("child")+`  patches:
    - patch: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ${APP}
`+strings.Replace(web, "app/", "child/", 1))
	got.expectProblem(t, "flux/not-followed app/child.yaml:8", "spec.patches[0]")
}

func TestUnknownInPatchStaysUnknown(t *testing.T) {
	follow(t, `  postBuild: {substituteFrom: [{kind: Secret, name: unseen}]}
-- app/child.yaml --
`+header("child")+vars+`  images: [{name: web, newName: "${REGISTRY}/web"}]
`+strings.Replace(web, "app/", "child/", 1)).expect(t, map[string]string{"Deployment C.image": `"${REGISTRY}/web:1"`})
}

func TestSpanBefore(t *testing.T) {
	const before, after = "é\n{a: ${A}, b: x${B}}\n- '${C}' # d\n", "é\n{a: 10, b: x2}\n- 'long' # d\n"
	for span, want := range map[string]string{"é": "é", "a": "a", "d": "d", "'long'": "'${C}'", "10": "${A}, b: x${B}"} {
		lead, _, _ := strings.Cut(after, span)
		spot := manifest.Spot{Offset: len([]rune(lead)), Length: len([]rune(span))}
		spot, _ = spanBefore(spot, before, after)
		if got := string([]rune(before)[spot.Offset:][:spot.Length]); got != want {
			t.Errorf("%q was %q, want %q", span, got, want)
		}
	}
}

// With nothing unknown, an expansion gives what envsubst gives, and misses a variable just when its strict mode does.
func TestExpansionMatchesEnvsubst(t *testing.T) {
	values := map[string]string{"A": "ab/Ab.c", "B": "", "N": "2"}
	known := &variables{defined: map[string]toolkit.Setting{}}
	for name, text := range values {
		known.define(toolkit.Setting{Key: name, Text: text, At: manifest.Field{Object: &manifest.Object{}}})
	}
	forms := []string{
		"${%[1]s}", "${#%[1]s}", "${%[1]s^}", "${%[1]s,,}", "${%s=%s}", "${%s:=%s%s}", "${%s:-%s}", "${%s:+%s}", "${%s:?%s}", "${%s:%s}", "${%s:%s:%s}",
		"${%s#%s}", "${%s##%s}", "${%s%%%s}", "${%s%%%%%s}", "${%s/%s/}", "${%s/%s/%s}", "${%s//%s/%s}", "${%s/#%s/%s}", "${%s/%%%s/%s}", "$${%[1]s}", "$%[1]s ",
	}
	argument := rapid.SampledFrom([]string{"a", "b", "c", "1", "*b", "a*", `\/`, "${N}", "${B}", "${C}", "${C:=b}"})
	rapid.Check(t, func(t *rapid.T) {
		var written strings.Builder
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(forms), 1, 6).Draw(t, "forms") {
			args := []any{rapid.SampledFrom([]string{"A", "A", "B", "C"}).Draw(t, "name")}
			for len(args) < strings.Count(form, "%s") {
				args = append(args, argument.Draw(t, "argument"))
			}
			fmt.Fprintf(&written, form, args...)
		}
		text := written.String()
		want, wantErr := envsubst.Eval(text, func(name string) (string, bool) { return values[name], true })
		_, strictErr := envsubst.Eval(text, func(name string) (string, bool) { return values[name], name != "C" })
		e := &expansion{vars: known}
		got, err := e.text(text)
		if (err != nil) != (wantErr != nil) || err == nil && (got != want || len(e.undefined) > 0 != (strictErr != nil)) {
			t.Fatalf("%s gives %q, %v and misses %q; want %q, %v and %v", text, got, err, e.undefined, want, wantErr, strictErr)
		}
	})
}
