# shellcheck shell=sh
# Becomes the program named in the arguments, at a lower priority. Where Linux shares the
# processors out by session, only the session's priority counts, so that is lowered too.
read -r _ _ _ _ _ session _ </proc/$$/stat
[ "$session" != $$ ] || { echo 5 >/proc/self/autogroup; } 2>/dev/null
exec nice -n 5 "$@"
