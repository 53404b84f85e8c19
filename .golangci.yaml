version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gochecknoglobals
    - gochecknoinits
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Reports check their writer once, when it is flushed; nothing can be done about a broken stderr.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        opa:
          files: ["!**/internal/engine/**", "!**/internal/builtins/**"]
          deny:
            - {pkg: github.com/open-policy-agent/opa, desc: only engine and builtins know OPA}
        start-up:
          files: ["!$test"]
          deny:
            - {pkg: github.com/gobuffalo/flect, desc: it reads files of the working directory at start-up; use internal/manifest/plural}
            - {pkg: k8s.io/client-go, desc: audit talks to no cluster; internal/domain/schema has a table of the built-in kinds}
            - {pkg: helm.sh/helm/v4/pkg/action, desc: it links some 700 packages; internal/walker/helm renders without it}
        offline:
          files: ["!**/internal/run/fetch/**", "!**/internal/cli/fetch.go", "!**/test/**", "!$test"]
          deny:
            - {pkg: github.com/manifest-audit/audit/internal/run/fetch, desc: only audit fetch opens a connection}
            - {pkg: oras.land/oras-go, desc: only audit fetch opens a connection}
        vocabularies:
          files: ["**/internal/manifest/*.go", "**/internal/finding/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/manifest-audit/audit/internal/manifest]
        edges:
          files: ["**/internal/engine/**", "**/internal/builtins/**", "!$test"]
          deny:
            - {pkg: github.com/manifest-audit/audit/internal/walker$, desc: the engine is handed its input}
            - {pkg: github.com/manifest-audit/audit/internal/derive, desc: the engine is handed its input}
            - {pkg: github.com/manifest-audit/audit/internal/run, desc: run calls the engine}
            - {pkg: github.com/manifest-audit/audit/internal/report, desc: the engine knows no output format}
        domains:
          files:
            - "**/internal/{derive,domain,manifest,parallel,report,walker}/**"
            - "!$test"
          deny:
            - {pkg: github.com/manifest-audit/audit/internal/engine, desc: imports go from the engine to the domains}
            - {pkg: github.com/manifest-audit/audit/internal/builtins, desc: imports go from the builtins to the domains}
            - {pkg: github.com/manifest-audit/audit/internal/run, desc: run is the top of the pipeline}
        arithmetic:
          files: ["**/internal/{domain,manifest}/**", "!$test"]
          deny:
            - {pkg: github.com/manifest-audit/audit/internal/walker, desc: the domains read no files}
            - {pkg: github.com/manifest-audit/audit/internal/derive, desc: the domains read no files}
        trees:
          files: ["**/internal/walker/**", "!$test"]
          deny:
            - {pkg: github.com/manifest-audit/audit/internal/derive, desc: imports go from the derivers to the walker}

formatters:
  enable: [gofmt]
