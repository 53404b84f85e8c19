# What shows, among the inputs or snapshots, that a cluster changes objects as they are created. In a type, * is any text.

# They may fill in the fields that the level `restricted` demands. A MutatingWebhookConfiguration is no sign: most belong
# to meshes and operators.
mutators:
  kyverno_rule: mutate
  types:
    - admissionregistration.k8s.io/MutatingAdmissionPolicy
    - mutations.gatekeeper.sh/*
    - policies.kyverno.io/MutatingPolicy
    - policies.kyverno.io/NamespacedMutatingPolicy

# They may add ServiceAccounts to a new namespace.
generators:
  kyverno_rule: generate
  types: [policies.kyverno.io/GeneratingPolicy]

# The kinds in which a `kyverno_rule` is looked for.
kyverno_policies: [kyverno.io/ClusterPolicy, kyverno.io/Policy]

# OpenShift does both. The annotation is the start of a key on a Namespace.
openshift:
  types: ["*.openshift.io/*"]
  annotation: openshift.io/sa.scc.
