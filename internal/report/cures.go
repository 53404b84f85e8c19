package report

// A cure words the reason of a gap for the closing line. Both parts are plain text in every format.
type cure struct{ cause, action string }

// unrenderedChart is the part of unread-input that is a chart which a walk found.
const unrenderedChart = "unrendered-chart"

// remedies holds a cure for the reason of every gap.
func remedies() map[string]cure {
	const (
		fixFinding = "fix the finding that reports it"
		leaveRoom  = "leave room for that in the quota"
	)
	placeholder := cure{"a placeholder where a figure belongs", "pass Flux's variables with --snapshot, or substitute them first"}
	pending := cure{"a value that only a live cluster knows", "pass the objects that it comes from with --snapshot, or leave room for it"}
	return map[string]cure{
		// What was not read.
		"not-fetched":       {"a remote that is not fetched", "run audit fetch, or name a local copy with --source"},
		"not-followed":      {"an object of Flux or Argo CD that could not be followed", "do as its note says (-v shows notes)"},
		"unseen-values":     {"a chart with values that are encrypted or made elsewhere", "pass their ConfigMap or Secret with --snapshot, or leave room for them"},
		"build-failed":      {"a build or a chart that failed", fixFinding},
		"unrendered":        {"a plugin or a helmfile, which audit does not run", "render it yourself, and pipe the result into audit"},
		unrenderedChart:     {"a Helm chart that is not rendered", "list it under a target's charts, as audit init does"},
		"generated-secrets": {"Secrets that a plugin decrypts", leaveRoom},
		"unread-input":      {"input that could not be read", fixFinding},
		"cluster-selector":  {"an object that Config Sync applies only in some clusters", "audit what nomos hydrate writes for the cluster"},
		"not-audited":       {"input that cannot be audited as it stands", "do as its warning says, or exclude it"},

		// What the cluster adds.
		"daemonset-without-nodes": {"a DaemonSet with no Nodes to count", "pass the Nodes with --snapshot, or declare nodePools"},
		"unknown-runtime-class":   {"a RuntimeClass that is not among the inputs", "pass it with --snapshot"},
		"unknown-storage-class":   {"a claim whose storage class is not known", "pass the StorageClasses with --snapshot"},
		"missing-reference":       {"a reference to an object that is not among the inputs", "add it, or pass it with --snapshot"},
		"pod-making-kind":         {"an object whose pods a controller makes", "describe its kind in a Reservation, or leave room for those pods in the quota"},
		"unmodelled-kind":         {"a kind with containers that audit does not know", "describe it in a Reservation, or pass an export of its pods with --snapshot"},
		"mesh-injection":          {"an injection template of Istio's that cannot be sized", leaveRoom},
		"vertical-autoscaler":     {"a VerticalPodAutoscaler that changes requests", leaveRoom},

		// Mistakes.
		"refused":              {"a misspelt field, kind or namespace", fixFinding},
		"invalid-field":        {"a field that cannot be read", fixFinding},
		"invalid-policy":       {"a limit that the cluster refuses", fixFinding},
		"limit-range-conflict": {"LimitRanges with different defaults", "keep the defaults in one of them"},
		"sidecar-not-sized":    {"a sidecar that could not be sized", fixFinding},
		"evaluation-failed":    {"an evaluation that failed", fixFinding},
		"unresolved-value":     placeholder,

		// kro.
		"pending-value":      pending,
		"failed-expansion":   {"a kro graph that could not be expanded", fixFinding},
		"partial-selection":  {"a kro selector that may match more in the cluster", "leave room for what those would create"},
		"unapplied-patch":    {"a kro Graph that patches a size or a limit", "write the value in the object itself"},
		"missing-definition": {"a kro instance without its definition", "add the definition, or pass it with --snapshot"},

		// Applications.
		"no-definition":         {"an application without its schema", "add the definitions under snapshots, as its error shows"},
		"no-declaration":        {"an application of a kind that has no declaration", "write a Reservation for that kind"},
		"invalid-declaration":   {"an invalid declaration of what a kind reserves", fixFinding},
		"invalid-values":        {"an application whose values do not fit its schema", "correct the values"},
		"invalid-instance-type": {"an invalid instance type", fixFinding},
		"unknown-instance-type": {"an instance type that is not among the inputs", "correct its name, or pass it with --snapshot"},
		"unknown-preset":        {"a preset that does not exist", "correct its name"},
		"unresolved":            placeholder,
		"pending":               pending,
	}
}
