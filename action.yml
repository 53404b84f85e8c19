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
  comment:
    description: >-
      With "true", post the summary on the pull request, and edit that comment on later pushes. It needs gh, and the
      permission "pull-requests: write". Without them the step warns and does not fail.
    default: "false"
  comment-key:
    description: >-
      What tells this comment from those of other audits of the pull request. By default the workflow, the job, its
      matrix entry, working-directory, paths and args.
    default: ""
  token:
    description: The token that writes the comment. The fetch and the audit do not get it.
    default: ${{ github.token }}
  fetch:
    description: >-
      Run audit fetch first, which downloads the charts, repositories and files that the manifests name. A remote that
      cannot be had fails the step. With "false", what is remote stays uncounted.
    default: "true"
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
    description: The path of the Markdown summary. Empty if the audit could not run.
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
      run: bash "$GITHUB_ACTION_PATH/packaging/ci/action.sh"
    # Only this step has the token. It also runs after a failure or a timeout, so that an earlier push's verdict does not stay.
    - if: always() && inputs.comment == 'true'
      shell: bash
      env:
        AUDIT_COMMENT_TOKEN: ${{ inputs.token }}
        AUDIT_COMMENT_KEY: ${{ inputs.comment-key }}
        AUDIT_PULL_REQUEST: ${{ github.event.pull_request.number }}
        AUDIT_COMMIT: ${{ github.event.pull_request.head.sha }}
        AUDIT_MARKDOWN: ${{ steps.audit.outputs.markdown }}
        AUDIT_MATRIX: ${{ toJSON(matrix) }}
        AUDIT_DIRECTORY: ${{ inputs.working-directory }}
        AUDIT_PATHS: ${{ inputs.paths }}
        AUDIT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/packaging/ci/github-comment.sh"
    # The fetch has brought the lock up to date, so the key changes exactly when the remotes do.
    - if: >-
        !cancelled() && inputs.fetch == 'true' && inputs.cache == 'true' && hashFiles('**/.audit.lock') != ''
        && steps.restore.outputs.cache-matched-key != format('audit-remotes-{0}', hashFiles('**/.audit.lock'))
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/audit-cache
        key: audit-remotes-${{ hashFiles('**/.audit.lock') }}
