#!/bin/sh
# logs.sh FUNCTION LOG ARGUMENT... The log may be relative to the home. A missing one prints nothing.
case $2 in /*) ;; *) cd || exit ;; esac
[ -f "$2" ] && [ ! -L "$2" ] || exit 0

# LOG LIMIT SLACK. The supervisor holds a log to its limit, but other writers need not.
whole() {
  extra=$(($(wc -c <"$1") - $2))
  [ "$extra" -gt "$3" ] || exec cat "$1"
  head -c $(($2 / 2)) "$1"
  printf '\n[sga: %s bytes cut here, because sga_command_log_limit is %s]\n' "$extra" "$2"
  tail -c $(($2 - $2 / 2)) "$1"
}

# LOG OFFSET COUNT. Prints the log's size on a line, and then the bytes. The log may go meanwhile.
piece() {
  # shellcheck disable=SC2094 # Both only read it.
  { wc -c <"$1" && tail -c "+$(($2 + 1))" | head -c "$3"; } <"$1" || true
}

"$@"
