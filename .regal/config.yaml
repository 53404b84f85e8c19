capabilities:
  from:
    file: rego/capabilities.json

rules:
  idiomatic:
    # Packages start with `audit.`, which the folders do not repeat; a Go test holds each package to its path.
    directory-package-mismatch:
      level: ignore
    # The engine finds its entry points by their names.
    no-defined-entrypoint:
      level: ignore
  imports:
    # The engine loads the catalogs as data.
    unresolved-reference:
      level: error
      except-paths:
        - data.audit.catalog.*
  style:
    # Library functions read the evaluation's shared rules on purpose: OPA computes each of those once.
    external-reference:
      level: ignore
