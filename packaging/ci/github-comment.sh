#!/usr/bin/env bash
# The comment step of the GitHub Action. It posts the summary on the pull request, or edits the comment of an earlier push.
# It never fails, since the verdict is the audit's.
set -o pipefail
token=$AUDIT_COMMENT_TOKEN
unset AUDIT_COMMENT_TOKEN
# shellcheck source=packaging/ci/report.sh
. "$(dirname "$0")/report.sh"

if [ -z "$AUDIT_PULL_REQUEST" ]; then
  echo "audit: no comment is posted, since this event has no pull request."
  exit 0
fi

work=$(mktemp -d "$RUNNER_TEMP/audit-comment.XXXXXX") || exit 0
issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues

# api calls gh, which takes the token of an Enterprise Server from a variable of its own.
api() {
  GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token GH_NO_UPDATE_NOTIFIER=1 GH_TELEMETRY=false \
    gh api "$@" < /dev/null 2> "$work/error"
}

# give_up CAUSE [ADVICE] says why there is no comment.
give_up() {
  local cause
  cause=$(printf '%s' "${1:0:300}" | tr -s '\r\n%' ' ')
  echo "::warning title=audit::The comment was not written: $cause. ${2:+$2 }The report is in the job's summary."
  exit 0
}

refused() {
  if grep -q 'HTTP 40[34]' "$work/error"; then
    give_up "$(cat "$work/error")" 'The token needs "pull-requests: write", which it never has for a pull request from a fork.'
  fi
  give_up "$(cat "$work/error")"
}

command -v gh > /dev/null || give_up "gh is not installed"
[ -n "$token" ] || give_up "the token is empty"

if [ -n "$AUDIT_COMMENT_KEY" ]; then
  marker=$(comment_marker "$AUDIT_COMMENT_KEY")
  name=$AUDIT_COMMENT_KEY
else
  marker=$(comment_marker "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$AUDIT_MATRIX" "$AUDIT_DIRECTORY" "$AUDIT_PATHS" "$AUDIT_ARGS")
  name="$GITHUB_JOB ${AUDIT_MATRIX#null} ${AUDIT_DIRECTORY%.} $AUDIT_PATHS"
fi
run_url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
comment_body "$marker" "$AUDIT_MARKDOWN" "$name" "$AUDIT_COMMIT" "$run_url" > "$work/body.md"

# The REST API's /user refuses the token of a job or an app, and this query answers for every token.
account=$(api "$GITHUB_GRAPHQL_URL" --raw-field 'query={viewer{login}}' --jq .data.viewer.login) || refused
[ -n "$account" ] || give_up "the token's account is not known"

# Anybody can write a comment that has the marker, so its author counts too.
ours=$(ACCOUNT=$account MARKER=$marker api --paginate "$issues/$AUDIT_PULL_REQUEST/comments?per_page=100" \
  --jq '.[] | select(.user.login == env.ACCOUNT and (.body // "" | startswith(env.MARKER))) | .id') || refused

if [ -z "$ours" ]; then
  api --silent --method POST "$issues/$AUDIT_PULL_REQUEST/comments" --field "body=@$work/body.md" || refused
  echo "audit: posted the comment."
fi
# Two runs at once may each have posted one, and neither may go stale.
for id in $ours; do
  api --silent --method PATCH "$issues/comments/$id" --field "body=@$work/body.md" || refused
  echo "audit: updated the comment."
done
