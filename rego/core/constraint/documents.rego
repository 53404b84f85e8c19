# METADATA
# description: The documents that hold constraints, and the grammar in which each constraint is read.
package audit.core.constraint.documents

listed := constraint.documents()

by_id := {document.id: document | some document in listed}

overlays := [document | some document in listed; document.kind == "RecipeMetadata"]

snapshots := snapshot.list()

is_aicr(document) if startswith(document.kind, "Recipe")

# AICR v0.20 and earlier: its node sets have a narrower grammar and know only GKE's label for GPU nodes.
is_strict(document) if {
	is_aicr(document)
	contains(document.api_version, "alpha")
} else := false

node_set_path := "NodeTopology.gpu-nodes.label"

# Syntax alone chooses the grammar. Trying one and then the other would let a typo pass in the wrong one.
grammar(entry) := "node-set" if {
	entry.name == node_set_path
} else := "helm" if {
	by_id[entry.document].kind == "Chart"
} else := "range" if {
	constraint.is_range(entry.value)
} else := "expression"

# Of a profile, only the default value is deployed.
in_force(entry) if entry.list != "profile"

in_force(entry) if entry.profile_value == by_id[entry.document].profile["default"]

severity(entry) := lower(trim_space(entry.severity))

# The place of a field of a document.
at(document, path) := {"object": document.id, "path": path}

# A reading can list thousands of nodes, and a message stays one line.
quoted(text) := sprintf("%q", [text]) if {
	count(text) <= 120
} else := sprintf("%q", [concat("", [substring(text, 0, 120), "..."])])
