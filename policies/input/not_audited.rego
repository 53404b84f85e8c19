# METADATA
# title: Something that looks like a workload or a limit was not audited
# description: >-
#   A walk found manifests that it cannot take as they stand: under a name that kubectl or kustomize does not read,
#   behind a link or a Git LFS pointer, or in a part of the repository that is not checked out. Or an object was read,
#   and audit does not know what its kind does.
# custom:
#   level: warning
#   help: If it is not deployed, list it under spec.exclude in .audit.yaml.
#   example: |
#     version https://git-lfs.github.com/spec/v1
#     oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393
#     size 412
package audit.rules.input.not_audited
