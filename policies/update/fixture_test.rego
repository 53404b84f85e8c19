# Pairs of small inputs for the tests of the rules that read the base.
package audit.rules.update.fixture_test

import data.audit.lib.testing

# The two halves of a rule's example.
before(rule) := split(testing.example(rule), "# after the change")[0]

after(rule) := split(testing.example(rule), "# after the change")[1]

# Objects as one YAML text.
text(objects) := concat("\n---\n", [json.marshal(item) | some item in objects])

# The findings of the update rules, or of a failure to evaluate, when some objects become others.
findings(earlier, later, live) := [finding |
	some finding in audit.check_change(text(earlier), text(later), text(live)).findings
	regex.match(`^(update/|engine/|input/parse-error)`, finding.rule)
]

rules(earlier, later, live) := [finding.rule | some finding in findings(earlier, later, live)]

# No update rule has anything to say.
quiet(earlier, later) if findings(earlier, later, []) == []

new(api_version, kind, name, fields) := object.union(
	{"apiVersion": api_version, "kind": kind, "metadata": {"name": name}},
	fields,
)

annotated(item, key, value) := object.union(item, {"metadata": {"annotations": {key: value}}})

specified(item, spec) := object.union(item, {"spec": spec})

claim(size) := new("v1", "PersistentVolumeClaim", "data", {"spec": claim_spec(size)})

claim_spec(size) := {
	"accessModes": ["ReadWriteOnce"],
	"storageClassName": "disk",
	"resources": {"requests": {"storage": size}},
}

class(fields) := new("storage.k8s.io/v1", "StorageClass", "disk", object.union({"provisioner": "a.io"}, fields))

workload(kind, app) := new("apps/v1", kind, "web", {"spec": {
	"selector": {"matchLabels": {"app": app}},
	"template": {"metadata": {"labels": {"app": app}}, "spec": {"containers": [{"name": "app", "image": "web:1"}]}},
}})

job(container) := new("batch/v1", "Job", "migrate", {"spec": {"template": {"spec": {
	"restartPolicy": "Never",
	"containers": [object.union({"name": "app", "image": "migrate:1"}, container)],
}}}})

crd(schema) := new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "disks.example.com", {"spec": {
	"group": "example.com",
	"scope": "Namespaced",
	"names": {"kind": "Disk", "plural": "disks"},
	"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
}})

disk(spec) := new("example.com/v1", "Disk", "one", {"spec": spec})

definition(schema) := new("kro.run/v1alpha1", "ResourceGraphDefinition", "site", {"spec": {"schema": object.union(
	{"apiVersion": "v1alpha1", "kind": "Site"},
	schema,
)}})

# It keeps a target from being empty.
bystander := new("v1", "ConfigMap", "bystander", {})
