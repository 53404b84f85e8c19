package constraint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// node is a Node of a kubectl snapshot.
type node struct {
	object *manifest.Object
	labels manifest.Value
	gpu    bool
}

func fromKubectl(objects []*manifest.Object) *Snapshot {
	s := &Snapshot{Name: "kubectl", Kubectl: true, Object: objects[0].ID, measurements: map[string]*measurement{}}
	var d decoder
	var version *manifest.Object
	byName := map[string]*manifest.Object{}
	for _, object := range objects {
		switch {
		case object.Kindless == manifest.KubectlVersion:
			version = object
		case object.Name == "":
			d.fault(top(object).field("metadata").field("name"), "is missing")
		default:
			byName[object.Name] = object
		}
		if object.Paged && s.paged == nil {
			s.paged = ref(object.ID, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		s.nodes = append(s.nodes, decodeNode(&d, byName[name]))
	}
	if d.count > 0 {
		// No claim about all nodes holds while one of them cannot be read.
		s.nodes, s.malformed = nil, true
	} else if len(s.nodes) > 0 {
		s.measurements["NodeTopology"] = topology(s.nodes)
	}
	if version != nil {
		server := decodeServer(&d, version)
		s.measurements["K8s"] = &measurement{subtypes: map[string]func() *subtype{"server": func() *subtype { return server }}}
	}
	s.Faults = d.faults
	return s
}

func decodeServer(d *decoder, object *manifest.Object) *subtype {
	before := d.count
	server := d.mapping(top(object).field("serverVersion"))
	sub := &subtype{data: map[string]datum{}}
	for _, names := range [][2]string{{"version", "gitVersion"}, {"platform", "platform"}, {"goVersion", "goVersion"}} {
		field := server.field(names[1])
		if text := d.text(field); text != "" {
			sub.data[names[0]] = datum{text: text, at: field.ref()}
		}
	}
	sub.malformed = d.count > before
	return sub
}

// decodeNode checks the shape of all that is later read from a Node.
func decodeNode(d *decoder, object *manifest.Object) node {
	root := top(object)
	scalars := func(c cursor) manifest.Value {
		for key, value := range d.mapping(c).Entries() {
			if value.Kind() >= manifest.List {
				d.text(c.child(key, value))
			}
		}
		return c.Value
	}
	labels := scalars(root.field("metadata").field("labels"))
	spec := d.mapping(root.field("spec"))
	d.text(spec.field("providerID"))
	for taint := range d.mappings(spec.field("taints")) {
		scalars(taint)
	}
	info := d.mapping(d.mapping(root.field("status")).field("nodeInfo"))
	for _, key := range []string{"kubeletVersion", "kernelVersion", "operatingSystem", "osImage", "containerRuntimeVersion"} {
		if value := info.Get(key); value.Kind() >= manifest.List {
			d.text(info.child(key, value))
		}
	}
	gpu := labels.Get("cloud.google.com/gke-accelerator").Kind() != manifest.Absent ||
		labels.Get("nvidia.com/gpu.present").Written() == "true"
	return node{object: object, labels: labels, gpu: gpu}
}

func (s *Snapshot) subjects(gpuNodes bool) []node {
	if gpuNodes && slices.ContainsFunc(s.nodes, func(n node) bool { return n.gpu }) {
		return slices.DeleteFunc(slices.Clone(s.nodes), func(n node) bool { return !n.gpu })
	}
	return s.nodes
}

// nodeSource returns the field of a Node that a path is read from, and how. The field is nil if there is none.
func nodeSource(path string) (field manifest.Path, derive func(string) string) {
	whole := func(text string) string { return text }
	info := func(key string) manifest.Path { return manifest.Path{"status", "nodeInfo", key} }
	switch path {
	case "K8s.node.source-node":
		return manifest.Path{"metadata", "name"}, whole
	case "K8s.node.provider-id":
		return manifest.Path{"spec", "providerID"}, whole
	case "K8s.node.provider":
		return manifest.Path{"spec", "providerID"}, provider
	case "K8s.node.kubelet-version":
		return info("kubeletVersion"), whole
	case "K8s.node.kernel-version", "OS.sysctl./proc/sys/kernel/osrelease":
		return info("kernelVersion"), whole
	case "K8s.node.operating-system":
		return info("operatingSystem"), whole
	case "K8s.node.os-image":
		return info("osImage"), whole
	case "K8s.node.container-runtime-id":
		return info("containerRuntimeVersion"), whole
	case "K8s.node.container-runtime-name":
		return info("containerRuntimeVersion"), scheme
	case "K8s.node.container-runtime-version":
		return info("containerRuntimeVersion"), func(id string) string { _, version, _ := strings.Cut(id, "://"); return version }
	case "OS.release.ID":
		return info("osImage"), func(image string) string { id, _ := release(image); return id }
	case "OS.release.VERSION_ID":
		return info("osImage"), func(image string) string { _, version := release(image); return version }
	}
	return nil, nil
}

// readNodes groups the nodes by what they read, so that a large cluster of like nodes is judged once.
func readNodes(nodes []node, path Path) []Reading {
	field, derive := nodeSource(path.String())
	if field == nil {
		return []Reading{{Problem: problemf(MissingReading, nil, "a Node does not report it; an AICR snapshot may"), Count: 1}}
	}
	var readings []Reading
	position := map[string]int{}
	for _, n := range nodes {
		source := scalar(n.object.Value.At(field))
		value := derive(source)
		if i, seen := position[value]; seen {
			readings[i].Count++
			continue
		}
		reading := Reading{Value: value, Node: n.object.Name, Count: 1, At: ref(n.object.ID, field)}
		if source == "" {
			reading.Problem = problemf(MissingReading, reading.At, "Node %s has no %s", quote(reading.Node), field)
		} else if value == "" {
			reading.Problem = problemf(MissingReading, reading.At, "%s of Node %s is %s, which does not tell it", field, quote(reading.Node), quote(source))
		}
		position[value] = len(readings)
		readings = append(readings, reading)
	}
	return readings
}

func scalar(v manifest.Value) string {
	if !v.IsSet() {
		return ""
	}
	return v.Written()
}

func kubectlLacks(typ, subtype string) string {
	switch {
	case typ == "K8s" && subtype == "server":
		return "the input has no output of kubectl version with a serverVersion"
	case typ == "K8s" && subtype == "node", typ == "OS" && (subtype == "release" || subtype == "sysctl"), typ == "NodeTopology":
		return "the input has no Nodes that report it"
	}
	return "kubectl does not report it; an AICR snapshot may"
}

func scheme(id string) string {
	before, _, _ := strings.Cut(id, "://")
	return before
}

// provider names a node's service as AICR's collector does. The ID of an OKE node is an OCID, which has no scheme.
// https://github.com/NVIDIA/aicr/pull/1510, https://github.com/NVIDIA/aicr/pull/1560
func provider(providerID string) string {
	name := strings.ToLower(strings.TrimSpace(scheme(providerID)))
	if strings.HasPrefix(name, "ocid1.") {
		return "oke"
	}
	services := map[string]string{"aws": "eks", "gce": "gke", "azure": "aks", "oci": "oke", "linode": "lke"}
	return cmp.Or(services[name], name)
}

// release returns the ID and VERSION_ID of /etc/os-release, as far as its PRETTY_NAME tells them.
func release(image string) (id, version string) {
	systems := []struct {
		prefix, id string
		// components is how much of the version in the name VERSION_ID keeps.
		components int
	}{
		// These two have IDs of their own, and their names begin like others'.
		{"Red Hat Enterprise Linux CoreOS", "", 0},
		{"Ubuntu Core", "", 0},
		{"Ubuntu", "ubuntu", 2},
		{"Amazon Linux", "amzn", 1},
		{"Red Hat Enterprise Linux", "rhel", 2},
		{"Oracle Linux Server", "ol", 2},
		{"Debian GNU/Linux", "debian", 1},
		{"Talos", "talos", MaxTextLength},
		{"Container-Optimized OS", "cos", 0},
	}
	for _, system := range systems {
		rest, found := strings.CutPrefix(image, system.prefix)
		if !found {
			continue
		}
		word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		word = strings.Trim(word, "()")
		if number := strings.TrimPrefix(word, "v"); number == "" || !isDigit(number[0]) {
			return system.id, ""
		}
		parts := strings.Split(word, ".")
		return system.id, strings.Join(parts[:min(len(parts), system.components)], ".")
	}
	return "", ""
}
