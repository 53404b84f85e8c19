# Small inputs for the tests of admission, and short ways to read their report.
package audit.core.admission.fixture_test

import data.audit.core.fixture_test as fixture

enforce := "pod-security.kubernetes.io/enforce"

namespace(labels) := fixture.new("Namespace", "default", {"metadata": {"labels": labels}})

level(name) := namespace({enforce: name})

deployment(spec) := fixture.whole("Deployment", {"template": fixture.template(spec)})

# A pod spec whose one container has these fields.
running(fields) := {"containers": [object.union({"name": "app", "image": "app"}, fields)]}

privileged := running({"securityContext": {"privileged": true}})

custom(api_version, kind, fields) := object.union(fixture.new(kind, "one", fields), {"apiVersion": api_version})

account(name) := fixture.new("ServiceAccount", name, {})

within(item, name) := object.union(item, {"metadata": {"namespace": name}})

# The findings of the admission rules. Undefined if a policy failed.
findings(objects, exported) := [each | some each in report.findings; startswith(each.rule, "admission/")] if {
	report := audit.check(_text(objects), _text(exported))
	not "engine/evaluation-failed" in {each.rule | some each in report.findings}
}

rules(objects, exported) := sort([trim_prefix(each.rule, "admission/") | some each in found]) if {
	found := findings(objects, exported)
}

_text(objects) := concat("", [$"---\n{json.marshal(each)}\n" | some each in objects])
