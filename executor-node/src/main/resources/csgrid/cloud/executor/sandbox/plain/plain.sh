#!/bin/sh
# plain.sh FOLDER PROGRAM...
# Stands in for bubblewrap where there is none, and reports on descriptor 3 as that does.
cd "$1" || exit
shift
unset OLDPWD
trap : HUP INT QUIT TERM USR1 USR2
# The shell's own remarks, such as "Killed", do not belong in the log.
exec 4>&2 2>/dev/null
(
  # Only from here on, since a signal that came while this child still had the trap would be lost.
  echo "{ \"child-pid\": $$ }" >&3
  exec 2>&4 3>&- 4>&-
  case $1 in
    */*) ;;
    *) command -v -- "$1" >/dev/null || { printf 'sga: %s: command not found\n' "$1" >&2; exit 127; } ;;
  esac
  exec "$@"
)
echo "{ \"exit-code\": $? }" >&3
