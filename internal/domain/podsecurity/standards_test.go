package podsecurity

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/pod-security-admission/policy"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// evaluate returns the fields of each failure, by its reason.
func evaluate(t *testing.T, text, level string) map[string][]string {
	t.Helper()
	written, err := document.ParseValue("pod.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	pod, decoded := Read(written)
	if !decoded {
		t.Fatalf("%s does not decode", text)
	}
	s, err := New()
	if err != nil {
		t.Fatal(err)
	}
	failures, err := s.Evaluate(pod, level, "latest")
	if err != nil {
		t.Fatal(err)
	}
	byReason := map[string][]string{}
	for _, failure := range failures {
		byReason[failure.Reason] = []string{}
		for _, path := range failure.Fields {
			byReason[failure.Reason] = append(byReason[failure.Reason], path.String())
		}
	}
	return byReason
}

// reckless fails every check, by the values that are marked with a "!".
const reckless = `
metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: !unconfined}}
spec:
  hostPID: !true
  hostIPC: false
  securityContext:
    runAsUser: !0
    seLinuxOptions: {level: s0, user: !root}
    sysctls: [{name: net.ipv4.tcp_syncookies}, {name: !kernel.msgmax}]
  volumes: [{name: a, emptyDir: {}}, {name: b, hostPath: !{}}]
  initContainers:
  - name: init
    securityContext: {privileged: !true, windowsOptions: {hostProcess: !true}, procMount: !Unmasked, runAsUser: 1}
  containers:
  - name: app
    ports: [{containerPort: 1}, {containerPort: 2, hostPort: !2}]
    lifecycle: {preStop: {httpGet: {host: !db, port: 1}}}
    securityContext:
      allowPrivilegeEscalation: !true
      runAsNonRoot: !false
      seccompProfile: {type: !Unconfined}
      capabilities: {drop: [KILL], add: [NET_BIND_SERVICE, !NET_ADMIN]}
`

// A new check of the library, or new words for a reason, fail here until fieldsRead has them.
func TestEveryCheckNamesItsField(t *testing.T) {
	reasons := map[string]bool{}
	for _, level := range []string{"baseline", "restricted"} {
		for reason, fields := range evaluate(t, strings.ReplaceAll(reckless, "!", ""), level) {
			reasons[reason] = true
			if len(fields) != 1 {
				t.Errorf("%s at %s has the fields %q, want one", reason, level, fields)
			}
		}
	}
	// The checks of procMount and of seccompProfile each have one reason at both levels.
	if want := len(policy.DefaultChecks()) - 2; len(reasons) != want {
		t.Errorf("got the reasons %v, want %d", reasons, want)
	}
}

func TestEveryCheckYieldsToAnUnknownValue(t *testing.T) {
	for _, unknown := range []string{"${VALUE}", manifest.Pending("value"), "ENC[AES256_GCM]"} {
		parts := strings.Split(strings.Replace(reckless, "!{}", "!x", 1), "!")
		for i := 1; i < len(parts); i++ {
			parts[i] = `"` + unknown + `"` + parts[i][strings.IndexAny(parts[i], ",}]\n"):]
		}
		for _, level := range []string{"baseline", "restricted"} {
			if got := evaluate(t, strings.Join(parts, ""), level); len(got) > 0 {
				t.Errorf("with %s, %s gives %v", unknown, level, got)
			}
		}
	}
}

func TestBaseline(t *testing.T) {
	for spec, want := range map[string]map[string][]string{
		`{hostNetwork: true, initContainers: [{ports: [{containerPort: 80}]}]}`: {"host namespaces": {"spec.hostNetwork"}, "hostPort": {}},
		`{volumes: [{name: "${NAME}", hostPath: {path: "${DIR}"}}]}`:            {"hostPath volumes": {"spec.volumes[0].hostPath"}},
		`{hostIPC: true, volumes: [{emptyDir: {sizeLimit: "1e-999999999"}}]}`:   {"host namespaces": {"spec.hostIPC"}},
		`{containers: [{securityContext: {"${KEY}": 1, privileged: true}}]}`:    {},
		`{containers: [{}, {securityContext: {capabilities: {add: [KILL, BPF]}}}]}`: {
			"non-default capabilities": {"spec.containers[1].securityContext.capabilities.add[1]"},
		},
	} {
		if diff := cmp.Diff(want, evaluate(t, "spec: "+spec, "baseline")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", spec, diff)
		}
	}
}

func TestAVolumeWithNoSourceIsAnEmptyDir(t *testing.T) {
	if got := evaluate(t, "spec: {volumes: [{name: scratch}]}", "restricted"); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestPolicyOf(t *testing.T) {
	s, err := New()
	if err != nil {
		t.Fatal(err)
	}
	const prefix = "pod-security.kubernetes.io/"
	got := s.PolicyOf(map[string]string{prefix + "enforce": "baseline", prefix + "enforce-version": "v1.99"})
	if diff := cmp.Diff(Policy{Level: "baseline", Version: "v1.99", Minor: 37}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	got = s.PolicyOf(map[string]string{prefix + "warn-version": "1.30", prefix + "other": ""})
	if want := []RefusedLabel{{prefix + "warn-version", `must be "latest" or "v1.x"`}}; !slices.Equal(got.Refused, want) {
		t.Errorf("got %v, want %v", got.Refused, want)
	}
}
