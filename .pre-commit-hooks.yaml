# A sum over only the staged files would be wrong, so the hooks pass no file names. They name no path either, which
# would add the targets of .audit.yaml together. They always run, because pre-commit tells no hook of a deleted file.
# With --tracked, a file that was never added is as absent as it will be in the commit.
- id: audit
  name: audit
  description: Audit Kubernetes manifests. pre-commit builds the program with Go.
  entry: audit --tracked
  language: golang
  pass_filenames: false
  always_run: true
- id: audit-system
  name: audit (installed)
  description: Audit Kubernetes manifests with the audit that is on PATH.
  entry: audit --tracked
  language: system
  pass_filenames: false
  always_run: true
