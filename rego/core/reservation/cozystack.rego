# METADATA
# description: The names by which Cozystack's objects are recognised.
package audit.core.reservation.cozystack

group := "apps.cozystack.io"

# The cluster stores every application as one of these, with the two labels below.
release_type := "helm.toolkit.fluxcd.io/HelmRelease"

group_label := "apps.cozystack.io/application.group"

kind_label := "apps.cozystack.io/application.kind"

definition_type := "cozystack.io/ApplicationDefinition"

instance_type := "instancetype.kubevirt.io/VirtualMachineClusterInstancetype"

export_command := "kubectl get applicationdefinitions,virtualmachineclusterinstancetypes -o yaml > cozystack.yaml"

# The same objects are plain files in Cozystack's repository.
remote_help := concat("\n", [
	"With no cluster at hand, put this under spec in .audit.yaml, with your release as the ref, and run `audit fetch`:",
	"snapshots:",
	$"  - {_packages}/*-rd/cozyrds?ref={_release}",
	$"  - {_packages}/kubevirt-instancetypes/templates/*instancetypes.yaml?ref={_release}",
])

_packages := "https://github.com/cozystack/cozystack//packages/system"

_release := "v1.6.2"

type_of(kind) := concat("/", [group, kind])

# The kind of application that a HelmRelease with these labels is.
labelled_kind(labels) := kind if {
	labels[group_label] == group
	kind := labels[kind_label]
	is_string(kind)
	kind != ""
}

# An application that is given in both forms is one, and the object wins over the release that stores it. But a snapshot
# shows the cluster before the change, so a release among the manifests replaces its object there.
replaces(release, stored) if {
	stored._audit.snapshot
	not release._audit.snapshot
}
