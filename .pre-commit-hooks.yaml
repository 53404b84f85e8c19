# A sum over only the staged files would be wrong, so the hooks pass no file names. They name no path either, which
# would add the targets of .audit.yaml together.
- id: audit
  name: audit
  description: Audit Kubernetes manifests. pre-commit builds the program with Go.
  entry: audit
  language: golang
  pass_filenames: false
  files: '(\.(ya?ml|json|rego|tpl)|(^|/)Kustomization)$'
- id: audit-system
  name: audit (installed)
  description: Audit Kubernetes manifests with the audit that is on PATH.
  entry: audit
  language: system
  pass_filenames: false
  files: '(\.(ya?ml|json|rego|tpl)|(^|/)Kustomization)$'
