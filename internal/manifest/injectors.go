package manifest

import "strings"

// ConfiguresMesh reports whether an object says how Istio or Linkerd injects, which holds for the pods of every namespace.
func (o *Object) ConfiguresMesh() bool {
	if o.Type() == "ConfigMap" {
		return o.Name == "linkerd-config" || strings.HasPrefix(o.Name, "istio-sidecar-injector")
	}
	return o.Type() == "install.istio.io/IstioOperator"
}
