capabilities:
  from:
    file: rego/capabilities.json

rules:
  bugs:
    # The engine's field of `input` is named _audit so that no manifest has one like it.
    leaked-internal-reference:
      level: ignore
    # An else chain needs a body for its first choice, and "this exists" is the plainest one.
    redundant-existence-check:
      level: ignore
  idiomatic:
    # Packages start with `audit.`, which the folders do not repeat; a Go test holds each package to its path.
    directory-package-mismatch:
      level: ignore
    # The engine finds its entry points by their names.
    no-defined-entrypoint:
      level: ignore
    # A comprehension is evaluated once and then cached; OPA evaluates a partial rule again for each key looked up.
    prefer-set-or-object-rule:
      level: ignore
  imports:
    # The engine loads the catalogs as data.
    unresolved-import:
      level: error
      except-imports: [data.audit.catalog.**]
    unresolved-reference:
      level: error
      except-paths: [data.audit.catalog.**]
  style:
    # An else chain reads from the first choice to the last resort.
    default-over-else:
      level: ignore
    # Library functions read the evaluation's shared rules on purpose: each of those is computed once.
    external-reference:
      level: ignore
