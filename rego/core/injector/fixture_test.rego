# Small inputs for the tests of injectors, and short ways to read what is injected.
package audit.core.injector.fixture_test

import data.audit.core.fixture_test as fx

pod(labels, annotations) := object.union(fx.pod({}), {"metadata": {"labels": labels, "annotations": annotations}})

namespace(labels, annotations) := fx.new("Namespace", "default", {"metadata": metadata}) if {
	metadata := {"labels": labels, "annotations": annotations}
}

config_map(name, values) := fx.new("ConfigMap", name, {"data": {"values": json.marshal(values)}})

elsewhere(item) := object.union(item, {"metadata": {"namespace": "other"}})

with_spec(item, spec) := object.union(item, {"spec": spec})

# A Deployment whose one container has these variables.
injector(name, env) := elsewhere(fx.specified("Deployment", name, {"template": fx.template({"containers": [c]})})) if {
	c := {"name": "injector", "image": "injector", "env": env}
}

rows(objects) := {row.container: row | some row in report.sidecars} if report := fx.report(objects)

names(objects) := object.keys(rows(objects))

# [requests, limits]
size(objects, name) := [row.requests, row.limits] if row := rows(objects)[name]

assumed(objects) := {name | some name, row in found; row.assumed} if found := rows(objects)

# The rules that fire, notes aside.
troubles(objects) := sort([each.rule | some each in findings; each.level != "note"]) if {
	findings := fx.report(objects).findings
}
