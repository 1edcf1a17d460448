# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# What every script needs: the checkout, the cache, messages and locks.

set -euo pipefail
shopt -s nullglob inherit_errexit

root=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
cache=${ARMPMU_CACHE:-${XDG_CACHE_HOME:-~/.cache}/armpmu}
[[ $cache == /* ]] || cache=$PWD/$cache
# shellcheck disable=SC2034
readonly root cache

# Progress goes to a terminal only, so that captured output is the command's own.
progress() {
  if [[ -t 2 ]]; then printf '%s: %s\n' "${0##*/}" "$*" >&2; fi
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 125
}

# Prints the comment that opens the running script.
usage() {
  sed -n '3,/^$/s/^# \{0,1\}//p' "$0"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    printf '%s\n' "$output" >&2
    return 1
  }
}

# locked FILE COMMAND...: runs the command while no other process holds FILE.
locked() {
  mkdir -p "$(dirname "$1")"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$1"
}

# cached DIRECTORY COMMAND...: unless DIRECTORY exists, makes it by running COMMAND with an empty
# directory as its last argument. Concurrent and interrupted runs never expose half a result.
cached() {
  [[ -d $1 ]] || locked "$1.lock" fill_cache_entry "$@"
}

fill_cache_entry() {
  [[ ! -d $1 ]] || return 0
  rm -rf "$1.partial"
  mkdir -p "$1.partial"
  "${@:2}" "$1.partial"
  mv "$1.partial" "$1"
}

triple_of() {
  case $1 in
    arm64) echo aarch64-linux-gnu ;;
    armhf) echo arm-linux-gnueabihf ;;
    *) die "unknown architecture '$1': choose arm64 or armhf" ;;
  esac
}
