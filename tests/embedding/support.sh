#!/usr/bin/env bash
# What the shell tests share. Each runs in a folder of its own, which is removed afterwards.
set -euo pipefail

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# has_pixel FILE WIDTH X Y "R G B" [TOLERANCE], of raw RGBA frames; Y counts on through them.
has_pixel() {
  local got wanted i difference
  read -ra got < <(od -An -tu1 -N3 -j $((4 * ($4 * $2 + $3))) "$1") || return 1
  read -ra wanted <<<"$5"
  seen=${got[*]}
  for i in 0 1 2; do
    difference=$((got[i] - wanted[i]))
    ((${difference#-} <= ${6:-0})) || return 1
  done
}

expect_pixel() { has_pixel "$@" || fail "$1 has ${seen:-nothing} at $3,$4, not $5"; }

# expect_output TEXT COMMAND...: its output or its errors hold the text.
expect_output() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$1"* ]] || fail "\"$1\" is not in the output of ${*:2}: $output"
}
