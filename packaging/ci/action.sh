#!/usr/bin/env bash
# The audit step of the GitHub Action. action.yml gives the inputs as AUDIT_ variables.
set -eo pipefail
# shellcheck source=packaging/ci/report.sh
. "$(dirname "$0")/report.sh"

if [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ]; then
  echo "::error::On pull_request_target the checkout is the base branch, so audit would not see the change. Use pull_request."
  echo "exit-code=2" >> "$GITHUB_OUTPUT"
  exit 2
fi

args=(--format github)
add_lines() { while IFS= read -r line; do if [ -n "$line" ]; then args+=("$line"); fi; done <<< "$1"; }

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
reports=$(mktemp -d "$RUNNER_TEMP/audit-report.XXXXXX")
fetch_code=0
if [ "$AUDIT_FETCH" = true ]; then
  if [ "$AUDIT_FETCH_CACHE" = true ]; then export AUDIT_CACHE=$RUNNER_TEMP/audit-cache; fi
  AUDIT_ALLOW_HOSTS=${AUDIT_FETCH_HOSTS:-${AUDIT_ALLOW_HOSTS:-}} "$audit" fetch "--locked=$AUDIT_FETCH_LOCKED" \
    --output "markdown=$reports/fetch.md" "${args[@]}" < /dev/null || fetch_code=$?
fi
if [ "$fetch_code" = 1 ]; then
  echo "::error::audit fetch could not get every remote. Correct it, log in to its host in an earlier step, or set fetch: false."
fi
code=0
audit_after_fetch "$fetch_code" "$reports" "$audit" --output "text=$reports/report.txt" "${args[@]}" || code=$?
echo "exit-code=$code" >> "$GITHUB_OUTPUT"
if [ -f "$reports/summary.md" ]; then
  cat "$reports/report.txt"
  cat "$reports/summary.md" >> "$GITHUB_STEP_SUMMARY"
  echo "markdown=$reports/summary.md" >> "$GITHUB_OUTPUT"
fi
exit "$code"
