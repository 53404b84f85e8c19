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
  fetch:
    description: With "true", run audit fetch first, which downloads the charts, repositories and files that the manifests name.
    default: "false"
  allow-hosts:
    description: The only hosts that the fetch may contact, separated by commas, such as "github.com,*.example.com".
    default: ""
  locked:
    description: With "true", the fetch fails for a remote that .audit.lock does not pin.
    default: "false"
  cache:
    description: >-
      With "true", keep what is fetched in the repository's Actions cache. Pull requests from forks can read that, so
      switch it off where a public repository fetches private charts.
    default: "true"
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
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - if: inputs.binary == ''
      shell: bash
      working-directory: ${{ github.action_path }}
      run: CGO_ENABLED=0 go build -trimpath -o "$RUNNER_TEMP/audit-action/" ./cmd/audit
    - id: restore
      if: inputs.fetch == 'true' && inputs.cache == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/audit-cache
        key: audit-remotes-${{ hashFiles('**/.audit.lock') }}
        restore-keys: audit-remotes-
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
        AUDIT_FETCH: ${{ inputs.fetch }}
        AUDIT_FETCH_HOSTS: ${{ inputs.allow-hosts }}
        AUDIT_FETCH_LOCKED: ${{ inputs.locked }}
        AUDIT_FETCH_CACHE: ${{ inputs.cache }}
        AUDIT_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/audit-report.XXXXXX")
        args=(--format github)
        add_lines() { while IFS= read -r line; do if [ -n "$line" ]; then args+=("$line"); fi; done <<< "$1"; }

        if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ]; then
          echo "::error::On pull_request_target the checkout is the base branch, so audit would not see the change. Use pull_request."
          echo "exit-code=2" >> "$GITHUB_OUTPUT"
          exit 2
        fi

        # actions/checkout fetches one commit. If a fetch fails, audit says what is missing.
        fetch() {
          local flags=(--quiet --no-tags)
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then flags+=(--unshallow); fi
          git fetch "${flags[@]}" -- origin "$1" 2> /dev/null
        }
        fetch_branch() { fetch "+refs/heads/$1:refs/remotes/origin/$1"; }
        # Fetches the history of $base. A branch that only the remote has is then named as the remote's.
        fetch_base() {
          local name=${base%%[~^]*}
          case $name in
            HEAD) fetch "$(git rev-parse HEAD)" ;;
            origin/* | refs/remotes/origin/*) fetch_branch "${name#*origin/}" ;;
            refs/*) fetch "+$name:$name" ;;
            *)
              if fetch "+refs/tags/$name:refs/tags/$name"; then return; fi
              if fetch_branch "$name"; then base=origin/$base; return; fi
              fetch "$name" || fetch '+refs/heads/*:refs/remotes/origin/*'
              ;;
          esac
        }
        # Fetches what the submodules of this directory were at a commit.
        fetch_submodules() {
          local entry path
          git ls-tree -r -z "$1" | while IFS= read -r -d '' entry; do
            path=${entry#*$'\t'}
            if [ "${entry:0:6}" != 160000 ] || [ ! -e "$path/.git" ]; then continue; fi
            entry=${entry%%$'\t'*}
            (cd -- "$path" && { git cat-file -e "${entry##* }" 2> /dev/null || fetch "${entry##* }"; } && fetch_submodules "${entry##* }") || true
          done
        }

        base=$AUDIT_BASE
        if [ "$base" = auto ]; then base=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}; base=${base:-$AUDIT_QUEUE_BASE}; fi
        # github.event.before is all zeros on the first push of a branch.
        if [[ ! $base =~ ^(none|0*)$ ]]; then
          git merge-base --end-of-options "$base" HEAD > /dev/null 2>&1 || fetch_base || true
          args+=("--base=$base")
          if fork=$(git merge-base --end-of-options "$base" HEAD 2> /dev/null); then
            # This makes a partial clone fetch the base's files, which audit itself never does.
            git diff --shortstat "$fork" > /dev/null 2>&1 || true
            (cd "$(git rev-parse --show-toplevel)" && fetch_submodules "$fork")
          fi
        fi
        if [ -n "$AUDIT_FAIL_ON" ]; then args+=("--fail-on=$AUDIT_FAIL_ON"); fi
        if [ -n "$AUDIT_SARIF" ]; then args+=("--output=sarif=$AUDIT_SARIF"); fi
        add_lines "$AUDIT_ARGS"
        args+=(--)
        add_lines "$AUDIT_PATHS"

        audit=${AUDIT_BINARY:-$RUNNER_TEMP/audit-action/audit}
        fetch_code=0
        if [ "$AUDIT_FETCH" = true ]; then
          if [ "$AUDIT_FETCH_CACHE" = true ]; then export AUDIT_CACHE=$RUNNER_TEMP/audit-cache; fi
          AUDIT_ALLOW_HOSTS=${AUDIT_FETCH_HOSTS:-${AUDIT_ALLOW_HOSTS:-}} "$audit" fetch "--locked=$AUDIT_FETCH_LOCKED" \
            --output "markdown=$reports/fetch.md" "${args[@]}" < /dev/null || fetch_code=$?
        fi
        # After a remote that was not to be had, the rest is still audited.
        code=0
        if [ "$fetch_code" -le 1 ]; then
          "$audit" --output "markdown=$reports/summary.md" --output "text=$reports/report.txt" "${args[@]}" < /dev/null || code=$?
        fi
        code=$((fetch_code > code ? fetch_code : code))
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"
        if [ -f "$reports/summary.md" ]; then
          if [ "$fetch_code" = 1 ]; then { echo; cat "$reports/fetch.md"; } >> "$reports/summary.md"; fi
          cat "$reports/report.txt"
          cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
          echo "markdown=$reports/summary.md" >> "$GITHUB_OUTPUT"
        fi
        exit "$code"
    # The fetch has brought the lock up to date, so the key changes exactly when the remotes do.
    - if: >-
        !cancelled() && inputs.fetch == 'true' && inputs.cache == 'true' && hashFiles('**/.audit.lock') != ''
        && steps.restore.outputs.cache-matched-key != format('audit-remotes-{0}', hashFiles('**/.audit.lock'))
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/audit-cache
        key: audit-remotes-${{ hashFiles('**/.audit.lock') }}
