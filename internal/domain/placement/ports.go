package placement

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Port is a host port that a pod takes.
type Port struct {
	// Name is as in "9100/TCP".
	Name string `json:"name"`
	// OneAddress says that it is bound to one hostIP, so that another pod may have it on another.
	OneAddress bool `json:"one_address,omitempty"`
}

// LastingContainers returns the app containers and native sidecars of a pod spec. Other init containers hold no port.
func LastingContainers(podSpec manifest.Value) []manifest.Value {
	var containers []manifest.Value
	for _, c := range podSpec.Get("initContainers").Items() {
		if c.Get("restartPolicy").Str() == string(corev1.ContainerRestartPolicyAlways) {
			containers = append(containers, c)
		}
	}
	for _, c := range podSpec.Get("containers").Items() {
		containers = append(containers, c)
	}
	return containers
}

// HostPorts returns the host ports of these containers of a pod.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/scheduler/framework/plugins/nodeports/node_ports.go
func HostPorts(podSpec manifest.Value, containers []manifest.Value) ([]Port, error) {
	var ports []Port
	hostNetwork := podSpec.Get("hostNetwork")
	for _, c := range containers {
		if isToCome(c.Get("ports")) && c.Get("ports").Kind() != manifest.List {
			return nil, ErrToCome
		}
		for _, written := range c.Get("ports").Items() {
			fields := pick(manifest.Value{}, written, manifest.Path{"hostPort"})
			if hostNetwork.IsTrue() {
				fields = pick(fields, written, manifest.Path{"containerPort"})
			}
			if isToCome(hostNetwork) || isToCome(fields) {
				return nil, ErrToCome
			}
			if !fields.IsSet() {
				continue
			}
			var port corev1.ContainerPort
			if err := decode(pick(fields, written, manifest.Path{"protocol"}, manifest.Path{"hostIP"}), &port); err != nil {
				return nil, fmt.Errorf("ports: %w", err)
			}
			if number := cmp.Or(port.HostPort, port.ContainerPort); number > 0 {
				name := fmt.Sprintf("%d/%s", number, cmp.Or(port.Protocol, corev1.ProtocolTCP))
				ports = append(ports, Port{Name: name, OneAddress: port.HostIP != "" && port.HostIP != "0.0.0.0"})
			}
		}
	}
	return ports, nil
}
