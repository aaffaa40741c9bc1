#!/bin/sh
# Runs a command of sga serve on an SGA that has only CSGrid's contract, and notes beside itself
# what that contract cannot carry back.
#
#   sh /ABSOLUTE/run.sh [list] [supervise | as-administrator]
#
# list: describe the working folder in "before" and "after", which shows what was deleted.
# supervise: keep the logs and the exit record, for an SGA that does not.
# as-administrator: tells one of our own SGAs that every rule is open to this command.
own=${0%/*}
key='' folder='' mask=''
case " $* " in *' list '*) lists=yes ;; *) lists='' ;; esac
case " $* " in *' supervise '*) supervises=yes ;; *) supervises='' ;; esac
# shellcheck disable=SC2034 # They choose the only step, to run as it is.
step=1 way=''
# shellcheck disable=SC1091 # It sets the variables above, and the command as the arguments.
. "$own/command"
cd "$folder" || exit 125

# The file "source" names a copy of the project that many commands share.
if [ -f "$own/source" ] && [ ! -e "$own/before" ]; then
  cp -pPRf "$(cat "$own/source")/." . || exit 125
fi

# Only a whole list is kept. An empty file says that there is none.
list() {
  [ -n "$lists" ] && [ -d "$own" ] && [ ! -e "$own/$1" ] || return 0
  : >"$own/$1"
  find . -path "./.cmds/${own##*/}" -prune -o -printf '%y %m %i %s %T@ %C@ %P\0' \
    >"$own/list" 2>/dev/null && mv "$own/list" "$own/$1"
}

# Fails if the command has no process left.
signal() {
  found=$(grep -lszx "SGA_TASK=$key" /proc/[0-9]*/environ | cut -d / -f 3)
  [ -n "$found" ] || return
  # shellcheck disable=SC2086
  kill -s "$1" $found 2>/dev/null || :
}

# An SGA may signal this script alone. The pipe closes however it ends, and the command ends too.
supervise() {
  scratch=$(mktemp -d) && mkfifo "$scratch/alive" && mkdir -p "$own/logs" || return 125
  (
    trap '' HUP TERM
    read -r _ <"$scratch/alive"
    rounds=0
    while signal KILL && [ $((rounds += 1)) -lt 100 ]; do sleep 0.05; done
    rm -rf "$scratch"
  ) >/dev/null 2>&1 &
  exec 8>"$scratch/alive"
  stopped=''
  trap 'stopped=terminated; signal TERM' HUP INT TERM
  SGA_TASK=$key /bin/sh "$own/supervisor.sh" run "$own/command" "$scratch" \
    3>>"$own/logs/sga-stdout.log" 4>>"$own/logs/sga-stderr.log" >"$scratch/exit" 8>&- &
  supervisor=$!
  until wait "$supervisor"; code=$?; ! kill -0 "$supervisor" 2>/dev/null; do :; done
  mkdir -p "$own"
  { cat "$scratch/exit"; printf 'node %s\n%s\n' "$(uname -n)" "$stopped"; } >"$own/exit"
  return "$code"
}

# shellcheck disable=SC2317 # each_variable calls it.
export_variable() { export "$1=$2"; }

enter() {
  umask "$mask"
  each_variable export_variable
  case $1 in -*) set -- /usr/bin/env -- "$@" ;; esac
  exec "$@"
}

[ -n "$lists$supervises" ] || enter "$@"
list before
if [ -n "$supervises" ]; then
  supervise
else
  # The SGA signals every process. This shell's remarks, such as "Killed", stay out of the log.
  trap : HUP INT QUIT TERM USR1 USR2
  exec 3>&2 2>/dev/null
  (exec 2>&3 3>&- && enter "$@")
fi
code=$?
list after
exit "$code"
