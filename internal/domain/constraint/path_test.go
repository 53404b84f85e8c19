package constraint

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParsePath(t *testing.T) {
	for name, want := range map[string]Path{
		"OS.sysctl./proc/sys/kernel/osrelease":   {"OS", "sysctl", nil, "/proc/sys/kernel/osrelease"},
		"K8s.policy.driver.env[0].name":          {"K8s", "policy", nil, "driver.env[0].name"},
		"SystemD.containerd.service.ActiveState": {"SystemD", "containerd.service", nil, "ActiveState"},
		"NetworkTopology.pfs[2].rail":            {"NetworkTopology", "pfs", &Selector{Index: 2}, "rail"},
		"NetworkTopology.pfs[pci=0:18.0=x].a.b":  {"NetworkTopology", "pfs", &Selector{Field: "pci", Value: "0:18.0=x"}, "a.b"},
	} {
		got, err := ParsePath(name)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	for _, name := range []string{
		"", "K8s", "K8s.server", "K8s.server.", "K8s..version", "k8s.server.version", " K8s.server.version", "SystemD.a.service.",
		"GPU.[0].a", "GPU.a[0]", "GPU.a[0]b", "GPU.a[0.b", "GPU.a[].b", "GPU.a[-1].b", "GPU.a[=x].b", "GPU.a[x=].b", "GPU.a[0][1].b",
	} {
		if got, err := ParsePath(name); err == nil {
			t.Errorf("ParsePath(%q) = %v, want an error", name, got)
		}
	}
}

func TestNearest(t *testing.T) {
	paths := []string{"K8s.node.provider-id", "K8s.node.provider", "K8s.server.version"}
	for name, want := range map[string]string{
		"K8s.server.vresion": "K8s.server.version", "K8S.node.providers": "K8s.node.provider", "K8s.server.release": "",
	} {
		if got := Nearest(name, paths); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"K8s.server.version", "SystemD.a.service.B", "NetworkTopology.pfs[a=b.c].d", "GPU.x[01].y"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		path, err := ParsePath(name)
		if err != nil {
			return
		}
		again, err := ParsePath(path.String())
		if diff := cmp.Diff(path, again); err != nil || diff != "" || path.Subtype == "" || path.Key == "" {
			t.Fatalf("%q does not survive being written as %q: %v\n%s", name, path, err, diff)
		}
	})
}
