package schema

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

var update = flag.Bool("update", false, "rewrite builtin.txt from k8s.io/api") //nolint:gochecknoglobals // A test flag.

// servedMinor is the oldest Kubernetes 1.x whose kinds are accepted. A later one may still serve what came after.
const servedMinor = 34

// TestBuiltinTable holds builtin.txt against k8s.io/api. Run it with -update after raising that module.
func TestBuiltinTable(t *testing.T) {
	lines := reflection{
		// Nothing else needs k8s.io/kube-aggregator, so test/differential holds these against the server's own schema.
		"apiregistration.k8s.io/v1 APIService": "apiregistration/v1.APIService",
		"apiregistration/v1.APIService": "kind:string apiVersion:string metadata:meta/v1.ObjectMeta " +
			"spec:apiregistration/v1.APIServiceSpec status:object",
		"apiregistration/v1.APIServiceSpec": "service:apiregistration/v1.ServiceReference group:string version:string " +
			"insecureSkipTLSVerify:bool caBundle:bytes groupPriorityMinimum:int versionPriority:int",
		"apiregistration/v1.ServiceReference": "namespace:string name:string port:int",
		// k8s.io/api has dropped these, or never had them.
		// https://kubernetes.io/docs/reference/using-api/deprecation-guide/
		"apiextensions.k8s.io/v1beta1 CustomResourceDefinition": "removed 1.22",
		"apiregistration.k8s.io/v1beta1 APIService":             "removed 1.22",
		"autoscaling/v2beta1 HorizontalPodAutoscaler":           "removed 1.25",
		"autoscaling/v2beta2 HorizontalPodAutoscaler":           "removed 1.26",
		"extensions/v1beta1 PodSecurityPolicy":                  "removed 1.16",
		"policy/v1beta1 PodSecurityPolicy":                      "removed 1.25",
	}
	lines.name(reflect.TypeFor[metav1.Condition]())
	lines["apiextensions.k8s.io/v1 CustomResourceDefinition"] = lines.name(reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]())
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue
		}
		key := gvk.GroupVersion().String() + " " + gvk.Kind
		lines[key] = removed
		minor, planned := removal(goType)
		if !planned || minor > servedMinor {
			lines[key] = lines.name(goType)
		}
		if planned {
			lines[key] += " 1." + strconv.Itoa(minor)
		}
	}
	var want strings.Builder
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		want.WriteString(strings.TrimSpace(key+"\t"+lines[key]) + "\n")
	}
	if *update {
		if err := os.WriteFile("builtin.txt", []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if want.String() != builtinText {
		t.Error("builtin.txt is stale: run go test ./internal/domain/schema -run TestBuiltinTable -update")
	}
}

func TestNewestMinor(t *testing.T) {
	text, err := os.ReadFile("../../../go.mod")
	if want := fmt.Sprintf("k8s.io/api v0.%d.", NewestMinor); err != nil || !strings.Contains(string(text), want) {
		t.Errorf("go.mod does not require %sx (%v): raise NewestMinor with it", want, err)
	}
}

// removal returns the minor version of Kubernetes 1 that stops serving a kind.
func removal(t reflect.Type) (minor int, planned bool) {
	lifecycle, ok := reflect.New(t).Interface().(interface{ APILifecycleRemoved() (int, int) })
	if !ok {
		return 0, false
	}
	_, minor = lifecycle.APILifecycleRemoved()
	return minor, true
}

// reflection holds the lines of the table by their first column.
type reflection map[string]string

func (r reflection) name(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		return "quantity"
	case reflect.TypeFor[intstr.IntOrString]():
		return "int-or-string"
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return "timestamp"
	case reflect.TypeFor[metav1.Duration]():
		return "string"
	case reflect.TypeFor[[]byte]():
		return "bytes"
	case reflect.TypeFor[apiextensionsv1.JSONSchemaProps]():
		// Schemas are most of the text of a repository that has CRDs, and the server itself is strict in only part of one.
		return "object"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return r.name(t.Elem())
	case reflect.Slice:
		return "[]" + r.name(t.Elem())
	case reflect.Map:
		return "{}" + r.name(t.Elem())
	case reflect.Bool, reflect.String:
		return t.Kind().String()
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "int"
	case reflect.Float64:
		return "double"
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return "object"
	}
	path := strings.Split(t.PkgPath(), "/")
	name := strings.Join(path[len(path)-2:], "/") + "." + t.Name()
	if _, seen := r[name]; !seen {
		r[name] = ""
		r[name] = strings.Join(r.fields(t), " ")
	}
	return name
}

func (r reflection) fields(t reflect.Type) []string {
	var fields []string
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			fields = append(fields, r.fields(field.Type)...)
		case name != "" && name != "-":
			fields = append(fields, name+":"+r.name(field.Type))
		}
	}
	return fields
}

func TestBuiltinFields(t *testing.T) {
	for _, test := range []struct{ apiVersion, kind, path, want string }{
		{"apps/v1", "Deployment", "spec.replicas", "int"},
		{"apps/v1", "Deployment", "spec.strategy.rollingUpdate.maxSurge", "int-or-string"},
		{"v1", "Pod", "spec.overhead", "map(string, quantity)"},
		{"v1", "Pod", "metadata.creationTimestamp", "timestamp"},
		{"v1", "Secret", "data", "map(string, bytes)"},
		{"v1", "Service", "kind", "string"},
		{"autoscaling/v2", "HorizontalPodAutoscaler", "spec.metrics", "list(object)"},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec.group", "string"},
	} {
		got, ok := Builtin(test.apiVersion, test.kind)
		for name := range strings.SplitSeq(test.path, ".") {
			if ok {
				got, ok = got.Field(name)
			}
		}
		if !ok || got.String() != test.want {
			t.Errorf("%s %s is %s (found: %t), want %s", test.kind, test.path, got, ok, test.want)
		}
	}
	if _, ok := Builtin("extensions/v1beta1", "Ingress"); ok || !IsBuiltinGroup("extensions/v1beta1") {
		t.Error("extensions/v1beta1 should be a built-in group that has no Ingress any more")
	}
}
