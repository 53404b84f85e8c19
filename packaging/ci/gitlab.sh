#!/usr/bin/env bash
# The GitLab job: it fetches and audits with the arguments given, and keeps one note on the merge request up to date.
# The note needs curl, jq and AUDIT_NOTE_TOKEN. The exit code is that of the audit or the fetch, whatever becomes of the note.
set -o pipefail
token=${AUDIT_NOTE_TOKEN:-}
unset AUDIT_NOTE_TOKEN
# shellcheck source=packaging/ci/report.sh
. "$(dirname "$0")/report.sh"

# api PATH [CURL_ARG...] gives curl the token on its input, since other processes can read its arguments.
api() {
  curl --silent --show-error --fail --max-time 60 --header @- "${@:2}" "$CI_API_V4_URL/$1" <<< "PRIVATE-TOKEN: $token"
}

# our_notes NOTES MARKER prints the ids of the notes that the token's account wrote, and that start with the marker.
our_notes() {
  local account page listed
  account=$(api user | jq -e .id) || return
  for ((page = 1; ; page++)); do
    listed=$(api "$1?sort=asc&per_page=100&page=$page") || return
    jq --argjson account "$account" --arg marker "$2" \
      '.[] | select(.author.id == $account and (.body // "" | startswith($marker))) | .id' <<< "$listed" || return
    if ! jq -e 'length == 100' <<< "$listed" > /dev/null; then return 0; fi
  done
}

# write_note SUMMARY [ARG...] posts or edits the note of this job and these arguments.
write_note() {
  local notes=projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes marker ours id
  marker=$(comment_marker "$CI_JOB_NAME" "${@:2}")
  comment_body "$marker" "$1" "$CI_JOB_NAME ${*:2}" "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}" "$CI_JOB_URL" > "$reports/note.md"
  ours=$(our_notes "$notes" "$marker") || return
  if [ -z "$ours" ]; then
    api "$notes" --data-urlencode "body@$reports/note.md" > /dev/null || return
    echo "audit: posted the note."
  fi
  # Two pipelines at once may each have posted one, and neither may go stale.
  for id in $ours; do
    api "$notes/$id" --request PUT --data-urlencode "body@$reports/note.md" > /dev/null || return
    echo "audit: updated the note."
  done
}

reports=$(mktemp -d) || exit 2
trap 'rm -rf "$reports"' EXIT

# The first is set only in a merged-results pipeline or a merge train. There the second is older than what the merge
# went into, and would mix the changes of others with this one.
base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
args=(${base:+"--base=$base"} "$@")

fetch_code=0
audit fetch --output "markdown=$reports/fetch.md" "${args[@]}" < /dev/null || fetch_code=$?
code=0
audit_after_fetch "$fetch_code" "$reports" audit --output gitlab=audit-quality.json --output junit=audit-junit.xml "${args[@]}" || code=$?

if [ -z "${CI_MERGE_REQUEST_IID:-}" ]; then
  echo "audit: no note is posted, since this pipeline has no merge request."
elif [ -z "$token" ]; then
  echo "audit: no note is posted, since AUDIT_NOTE_TOKEN is not set. A pipeline in a fork never has it."
elif ! write_note "$reports/summary.md" "$@"; then
  echo "audit: the note was not written. It needs curl, jq, and a token with the scope api and the role Reporter."
fi
exit "$code"
