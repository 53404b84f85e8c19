name: audit
description: Tell what a change to Kubernetes manifests will really do, before merge and with no cluster
inputs:
  paths:
    description: Files or directories, one per line. By default the targets of .audit.yaml, or else the working directory.
    default: ""
  base:
    description: >-
      The git revision to compare with, so that only new and worse findings fail. "auto" is the branch that a pull
      request or merge queue goes into, and nothing on other events. "none" compares with nothing.
    default: auto
  fail-on:
    description: The lowest level that fails the step (error, warning, note or never). By default as in .audit.yaml.
    default: ""
  sarif:
    description: A file to write SARIF to, for github/codeql-action/upload-sarif.
    default: ""
  args:
    description: More arguments, one per line, such as --snapshot=nodes.yaml.
    default: ""
  working-directory:
    description: Where to run.
    default: .
  binary:
    description: An audit that is installed already. By default the action builds its own.
    default: ""
outputs:
  exit-code:
    description: 0 for a pass, 1 for findings, 2 if the audit could not run.
    value: ${{ steps.audit.outputs.exit-code }}
  markdown:
    description: The path of the Markdown summary, for a pull request comment.
    value: ${{ steps.audit.outputs.markdown }}
runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false
    - if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: CGO_ENABLED=0 go build -trimpath -o "$RUNNER_TEMP/audit-action/" ./cmd/audit
    - id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AUDIT_PATHS: ${{ inputs.paths }}
        AUDIT_BASE: ${{ inputs.base }}
        AUDIT_FAIL_ON: ${{ inputs.fail-on }}
        AUDIT_SARIF: ${{ inputs.sarif }}
        AUDIT_ARGS: ${{ inputs.args }}
        AUDIT_BINARY: ${{ inputs.binary }}
        AUDIT_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/audit-report.XXXXXX")
        args=(--format github --output "markdown=$reports/summary.md" --output "text=$reports/report.txt")
        add_lines() { while IFS= read -r line; do if [ -n "$line" ]; then args+=("$line"); fi; done <<< "$1"; }

        base=$AUDIT_BASE
        if [ "$base" = auto ]; then base=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}; base=${base:-$AUDIT_QUEUE_BASE}; fi
        if [ -n "$base" ] && [ "$base" != none ]; then
          args+=("--base=$base")
          # actions/checkout fetches one commit. If this fetch fails, audit says what is missing.
          if ! git merge-base --end-of-options "$base" HEAD > /dev/null 2>&1; then
            fetch=(git fetch --quiet --no-tags)
            if [ "$(git rev-parse --is-shallow-repository)" = true ]; then fetch+=(--unshallow); fi
            case $base in
              HEAD*) wanted=HEAD ;;
              origin/*) wanted=+refs/heads/${base#origin/}:refs/remotes/$base ;;
              *) wanted=$base ;;
            esac
            "${fetch[@]}" -- origin "$wanted" || true
          fi
          # This makes a partial clone fetch the base's files, which audit itself never does.
          git diff --shortstat --merge-base --end-of-options "$base" > /dev/null 2>&1 || true
        fi
        if [ -n "$AUDIT_FAIL_ON" ]; then args+=("--fail-on=$AUDIT_FAIL_ON"); fi
        if [ -n "$AUDIT_SARIF" ]; then args+=("--output=sarif=$AUDIT_SARIF"); fi
        add_lines "$AUDIT_ARGS"
        args+=(--)
        add_lines "$AUDIT_PATHS"

        code=0
        "${AUDIT_BINARY:-$RUNNER_TEMP/audit-action/audit}" "${args[@]}" < /dev/null || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [ -f "$reports/summary.md" ]; then
          cat "$reports/report.txt"
          cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
          echo "markdown=$reports/summary.md" >> "$GITHUB_OUTPUT"
        fi
        exit "$code"
