# The settings of Argo CD, on lineages as update.provenance gives them.
package audit.rules.update.argocd_test

import data.audit.core.update.argocd
import data.audit.core.update.deployer
import data.audit.core.update.pruning

_finalizer := "resources-finalizer.argocd.argoproj.io"

_prunes := {"automated": {"prune": true}}

_link(type, annotations) := {
	"type": type, "namespace": "shop", "name": "data",
	"metadata": {"annotations": annotations}, "tools": {"argocd"},
}

_claim(options) := _link("PersistentVolumeClaim", {"argocd.argoproj.io/sync-options": options})

_owner(type, policy, finalizers) := object.union(_link(type, {}), {
	"metadata": {"finalizers": finalizers},
	"spec": {"syncPolicy": policy},
})

_app(policy, finalizers) := _owner(deployer.application, policy, finalizers)

_staying(link) := object.union(link, {"later": link})

_with(options) := object.union(_prunes, {"syncOptions": options})

_kept := _link("PersistentVolumeClaim", {"helm.sh/resource-policy": "keep"})

_crd := _link("apiextensions.k8s.io/CustomResourceDefinition", {})

test_what_an_application_prunes[i] if {
	some i, [link, policy, causes] in [
		[_claim(""), _prunes, [0]],
		[_claim(""), {}, []],
		[_claim(""), {"automated": {}}, []],
		[_claim(""), {"automated": {"prune": true, "enabled": false}}, []],
		[_claim(""), {"automated": {"prune": true, "enabled": null}}, [0]],
		[_claim("Validate=false, Prune=false"), _prunes, []],
		[_claim("Delete=false"), _prunes, [0]],
		[_claim(""), _with(["Prune=confirm"]), []],
		[_claim("Prune=true"), _with(["Prune=false"]), [0]],
		[_kept, _prunes, [0]],
		[_crd, _prunes, [0]],
		[_link("PersistentVolumeClaim", {"kustomize.toolkit.fluxcd.io/prune": "disabled"}), _prunes, [0]],
		[_link("PersistentVolumeClaim", {"helm.sh/hook": "pre-install"}), _prunes, []],
	]
	pruning.causes([link, _staying(_app(policy, []))]) == causes
}

test_what_goes_with_an_application[i] if {
	some i, [link, app, causes] in [
		[_claim(""), _app(_prunes, []), []],
		[_claim(""), _app({}, [_finalizer]), [1]],
		[_claim(""), _app({}, [$"{_finalizer}/background"]), [1]],
		[_claim(""), _app({}, ["post-delete-finalizer.argocd.argoproj.io"]), []],
		[_claim("Prune=false"), _app({}, [_finalizer]), [1]],
		[_claim("Delete=confirm"), _app({}, [_finalizer]), []],
		[_claim(""), _app(_with(["Delete=false"]), [_finalizer]), []],
		[_kept, _app({}, [_finalizer]), []],
		[_crd, _app({}, [_finalizer]), []],
	]
	pruning.causes([link, app]) == causes
}

_never := {"applicationsSync": "create-update"}

test_a_removed_application_is_deleted_only_if_its_owner_does_that[i] if {
	some i, [owner, causes] in [
		[_staying(_app(_prunes, [])), [1]],
		[_staying(_app({}, [_finalizer])), []],
		[_app(_prunes, []), []],
		[_app({}, [_finalizer]), [2]],
		[_staying(_owner(deployer.application_set, {}, [])), [1]],
		[_staying(_owner(deployer.application_set, {"applicationsSync": "create-delete"}, [])), [1]],
		[_staying(_owner(deployer.application_set, _never, [])), []],
		[_owner(deployer.application_set, _never, []), [2]],
		[_owner(deployer.application_set, _never, [_finalizer]), []],
	]
	pruning.causes([_claim(""), _app({}, [_finalizer]), owner]) == causes
}

_ignores(entry, options) if argocd.may_ignore(
	object.union(_app(_with(options), []), {"spec": {"ignoreDifferences": [entry]}}),
	_link("apps/StatefulSet", {}),
)

_entry := {"group": "apps", "kind": "StatefulSet", "jsonPointers": ["/spec/volumeClaimTemplates"]}

test_ignored_differences_need_the_option if not _ignores(_entry, [])

test_what_ignored_differences_may_cover[i] if {
	some i, fields in [
		{},
		{"group": "*", "kind": "*", "name": "data", "namespace": "shop"},
		{"jsonPointers": ["/spec/replicas"]},
		{"jsonPointers": [], "managedFieldsManagers": ["resizer"]},
	]
	_ignores(object.union(_entry, fields), ["RespectIgnoreDifferences=true"])
}

test_what_ignored_differences_do_not_cover[i] if {
	some i, fields in [
		{"group": ""},
		{"kind": "Deployment"},
		{"name": "web"},
		{"namespace": "web"},
	]
	not _ignores(object.union(_entry, fields), ["RespectIgnoreDifferences=true"])
}

_force_is_idle(link, options) if argocd.ignores_force([link], [link, _app(_with(options), [])])

test_force_does_nothing_under_server_side_apply if {
	_force_is_idle(_claim(""), ["ServerSideApply=true"])
	_force_is_idle(_claim("ServerSideApply=true"), [])
	_force_is_idle(_crd, ["Replace=true"])
	not _force_is_idle(_claim(""), [])
	not _force_is_idle(_claim("Replace=true"), ["ServerSideApply=true"])
	not _force_is_idle(_claim("ServerSideApply=false"), ["ServerSideApply=true"])
}
