# METADATA
# description: Helpers for views, which are what shape.read returns.
package audit.core.view

at(item, path) := {"object": item.id, "path": path}

# The views of a namespace that deploying the input creates.
applied(type) := [item | some item in shape.list(type, input._audit.namespace); item.applied]

# Every namespace has the label with its name. For one that is not among the inputs, only that is assumed.
namespace_labels(name) := object.union(labels, {"kubernetes.io/metadata.name": name}) if {
	labels := shape.get("Namespace", "", name).metadata.labels
} else := {"kubernetes.io/metadata.name": name}

# Remarks of a view, each with its place and the name of its object.
located(item, remarks) := [object.union(remark, {"at": at(item, remark.path), "of": of(item)}) | some remark in remarks]

of(item) := object.filter(item, ["label", "type", "snapshot", "may_be_patch"])

# A problem that only a policy can see, in the form that shape.read gives them.
invalid(path, found, want) := {
	"code": "invalid",
	"path": path,
	"field": concat(".", path),
	"found": found,
	"want": want,
}

# What is wrong with a field, as the rest of a sentence.
complaint(problem) := $"{problem.field} is missing or empty" if {
	problem.code == "missing"
} else := $"{problem.field} is {problem.found}, but must be {problem.want}" if {
	problem.code == "invalid"
} else := $"{problem.field} is {problem.found}, which is not known until it is deployed"

# The cluster refuses the field, as opposed to its value being unknown for now.
refused(problem) if not problem.code in {"placeholder", "pending"}

# The problem that says that the field at a path is, as a whole, not known yet.
unknown_at(item, path) := [problem | some problem in item.problems; problem.path == path; not refused(problem)][0]

# A patch need not have the fields that its kind requires.
left_to_base(problem) if {
	problem.code == "missing"
	problem.of.may_be_patch
}

# The end of a message about an unknown field.
hint(remark) := $`; did you mean "{remark.want}"?` if {
	remark.want != ""
} else := ""

# The text is, or holds, a variable, an encrypted value or a value that only a live cluster knows.
not_known_yet(text) if regex.match(`\$\{|^ENC\[|<pending: `, text)
