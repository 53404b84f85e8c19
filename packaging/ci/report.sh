# shellcheck shell=bash
# What the GitHub Action and the GitLab job share: the Markdown summary of a run, and the comment that is made of it.

# audit_after_fetch FETCH_CODE DIR AUDIT [ARG...] runs the audit, and returns the higher of the two exit codes.
# DIR holds the fetch's fetch.md. It gets summary.md, unless the fetch or the audit could not run.
audit_after_fetch() {
  local fetch_code=$1 reports=$2 audit=$3 code=0
  shift 3
  # After a remote that was not to be had, the rest is still audited.
  if [ "$fetch_code" -gt 1 ]; then return "$fetch_code"; fi
  "$audit" --suggest --output "markdown=$reports/audit.md" "$@" < /dev/null || code=$?
  if [ "$code" -gt 1 ]; then return "$code"; fi
  if [ "$fetch_code" = 0 ]; then
    mv "$reports/audit.md" "$reports/summary.md" || return 2
    return "$code"
  fi
  # The audit's own heading may say "no errors", so the reason for the failure goes above it.
  {
    printf '## ❌ audit fetch: a remote could not be fetched\n\n'
    printf 'The audit below is of the rest. The causes are at the end, and in the log.\n\n'
    cat "$reports/audit.md"
    printf '\n## ❌ Not fetched\n'
    tail -n +2 "$reports/fetch.md"
  } > "$reports/summary.md"
  return 1
}

# comment_marker PART... prints the hidden first line of a comment, which is the same for the same parts.
comment_marker() {
  printf '<!-- audit comment %s -->\n' "$(printf '%s\0' "$@" | cksum | tr -s ' \t' -)"
}

# comment_body MARKER SUMMARY NAME COMMIT URL prints a comment. SUMMARY is a file, which is missing if the audit could not run.
# NAME tells a reader which job wrote it, and URL leads to that job.
comment_body() {
  local marker=$1 summary=$2 name commit=${4:0:8} url=$5
  name=$(printf '%s' "$3" | LC_ALL=C tr -cs 'A-Za-z0-9_./:=,-' ' ')
  name=${name% }
  printf '%s\n' "$marker"
  if [ -f "$summary" ]; then
    # GitHub takes 65,536 characters. Bytes are never fewer. A report has at most 65,000, and the rest is for the lines around it.
    fit_markdown 65000 < "$summary"
  else
    printf '## ❌ audit: could not run\n\nThis commit was not audited. The log of the job says why.\n'
  fi
  # shellcheck disable=SC2016 # The backticks are Markdown.
  printf '\n<sub>`%s` at %s ([log](%s))</sub>\n' "${name:0:120}" "$commit" "$url"
}

# fit_markdown BYTES copies as much of its input as fits. It cuts between lines and never within a code block, so that no
# half of a patch is shown, and closes the folds that are open there.
fit_markdown() {
  LC_ALL=C awk -v room="$1" '
    is_cut { next }
    {
      match($0, /^[ >]*`*/)
      ticks = substr($0, 1, RLENGTH)
      rest = substr($0, RLENGTH + 1)
      gsub(/[ >]/, "", ticks)
      opened = 0
      if (fence) {
        if (length(ticks) >= fence && rest == "") fence = 0
      } else if (length(ticks) >= 3 && rest !~ /`/) {
        fence = length(ticks)
      } else {
        opened = gsub(/<details/, "&") - gsub(/<\/details>/, "&")
        # GitLab would run a line such as /merge as a quick action.
        if (/^\//) $0 = "\\" $0
      }
      block = block $0 "\n"
      if (length(block) > room) { is_cut = 1; next }
      if (fence) next
      printf "%s", block
      room -= length(block)
      folds += opened
      block = ""
    }
    END {
      if (!is_cut) { printf "%s", block; exit }
      while (folds-- > 0) print "\n</details>"
      print "\n_The rest is too long for a comment. The job has the whole report._"
    }
  '
}
