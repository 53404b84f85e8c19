# vault-k8s v1.7.6, as vault-helm v0.34.1 installs it.
# https://github.com/hashicorp/vault-k8s/tree/v1.7.6/agent-inject
name: vault
title: Vault
cure: >-
  Add the Deployment of Vault's agent injector to the inputs, by rendering its chart or with --snapshot.
advice: Each annotation replaces only its own value, and an empty one unsets it.

sizes:
  - {annotation: vault.hashicorp.com/agent-requests-cpu, kind: requests, name: cpu, variable: AGENT_INJECT_CPU_REQUEST, default: 250m}
  - {annotation: vault.hashicorp.com/agent-requests-mem, kind: requests, name: memory, variable: AGENT_INJECT_MEM_REQUEST, default: 64Mi}
  - {annotation: vault.hashicorp.com/agent-requests-ephemeral, kind: requests, name: ephemeral-storage, variable: AGENT_INJECT_EPHEMERAL_REQUEST}
  - {annotation: vault.hashicorp.com/agent-limits-cpu, kind: limits, name: cpu, variable: AGENT_INJECT_CPU_LIMIT, default: 500m}
  - {annotation: vault.hashicorp.com/agent-limits-mem, kind: limits, name: memory, variable: AGENT_INJECT_MEM_LIMIT, default: 128Mi}
  - {annotation: vault.hashicorp.com/agent-limits-ephemeral, kind: limits, name: ephemeral-storage, variable: AGENT_INJECT_EPHEMERAL_LIMIT}

keys:
  inject: vault.hashicorp.com/agent-inject
  status: vault.hashicorp.com/agent-inject-status
  pre_populate: vault.hashicorp.com/agent-pre-populate
  pre_populate_only: vault.hashicorp.com/agent-pre-populate-only
  init_first: vault.hashicorp.com/agent-init-first
  patches: [vault.hashicorp.com/agent-json-patch, vault.hashicorp.com/agent-init-json-patch]

variable_prefix: AGENT_INJECT_
refused_namespaces: [kube-system, kube-public]
