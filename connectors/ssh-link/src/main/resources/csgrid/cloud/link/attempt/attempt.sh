#!/bin/sh
# Steers one attempt's supervisor, detached from any connection. It is called by its absolute path,
# in a folder that also holds "terms" and keeps the attempt's state as files.
here=${0%/*}

# The command passes through here, and from then on it hears signals.
if [ "$1" = enter ]; then
  shift
  echo $$ >"$here/pid"
  exec "$@"
fi

cd "$here" || exit
key='' wall_limit=0 grace=0 project='' server_boot=''
# shellcheck disable=SC1091
. ./terms

nap() { sleep "$1" 2>/dev/null || sleep 1; }

centiseconds() {
  read -r uptime _ </proc/uptime
  echo "${uptime%.*}${uptime#*.}"
}

in_own_session() {
  if command -v setsid >/dev/null; then exec setsid "$@"; fi
  exec "$@"
}

detach() { (in_own_session sh "$0" "$1") </dev/null >/dev/null 2>&1 & }

# Prints the pid, user and system ticks and resident pages of each of the command's processes.
# One that left the supervisor's session is known by its environment.
family() {
  { read -r first <pid && read -r leader <session; } 2>/dev/null || return 0
  marked=" $(LC_ALL=C grep -lsE "SGA_ATTEMPT=$key(\$|[^[:alnum:]._-])" /proc/[0-9]*/environ | tr '\n' ' ')"
  for process in /proc/[0-9]*; do
    read -r stat 2>/dev/null <"$process/stat" || continue
    # shellcheck disable=SC2086
    set -- ${stat##*) }
    case "$1:$marked" in
      Z:*) continue ;;
      *" $process/environ "*) ;;
      *) [ "$4" = "$leader" ] || [ "$process" = "/proc/$first" ] || continue ;;
    esac
    # shellcheck disable=SC3013 # Every shell has -ef.
    [ "$process/fd/9" -ef invocation ] || [ "$process/fd/9" -ef invocation.mounted ] ||
      echo "${process#/proc/} $((${12} + ${14})) $((${13} + ${15})) ${22}"
  done
}

send() { family | while read -r member _; do kill -s "$1" "$member" 2>/dev/null; done; }

# Twice, for what was forked during the first pass.
send_all() { send "$1"; send "$1"; }

# The centiseconds that the command has run, without those it was suspended.
run_time() { echo $(($(cat paused 2>/dev/null || centiseconds) - $(cat began))); }

unpause() {
  echo $(($(centiseconds) - $(run_time))) >begins && mv begins began
  rm -f paused
}

end() {
  [ -e verdict ] && return 0
  [ -e paused ] && unpause
  echo "$1" >verdict
  read -r leader <session && kill -s TERM "$leader" 2>/dev/null
  send_all STOP
  send TERM
  send CONT
  detach reap
}

# The secrets come on the input and go on that way, since sudo would log or drop a variable.
start() {
  way='' secrets=$(cat)
  [ -z "$project" ] || way=$(sh "$here/mount.sh" choose "$project" "$server_boot")
  if [ -n "$way" ]; then
    set -- "$here/mount.sh" "$way" "$project" sh "$0" supervise invocation.mounted
  else
    set -- "$0" supervise invocation
  fi
  printf %s "$secrets" | (in_own_session sh "$@") >/dev/null 2>trouble &
  while [ ! -s claimed ] && [ -d "/proc/$!" ]; do nap 0.02; done
  [ -s claimed ] || { cat trouble >&2; exit 1; }
}

# The first line of "ending" takes up a block, so the rest fits after a command has filled the disk.
supervise() {
  secrets=$(cat)
  (set -C && echo $$ >claimed) || exit
  centiseconds >began
  (export SGA_SECRETS="$secrets" && in_own_session sh "$here/supervisor.sh" run "$here/$1" "$here" sh "$0" enter) \
    3>>stdout 4>>stderr >>ending &
  leader=$!
  echo "$leader" >session
  [ "$wall_limit" -gt 0 ] && detach watch
  wait "$leader"
  code=$?
  # Any that are left have killed their supervisor.
  [ -n "$(family)" ] && send_all KILL
  printf '%s\n' "code $code" "run $(run_time)" >>ending
  mv ending ended
}

watch() {
  while [ -e terms ] && [ ! -e ended ]; do
    [ -s pid ] && [ "$(run_time)" -ge $((wall_limit * 100)) ] && end timed_out && return
    sleep 1
  done
}

reap() {
  waited=0
  while [ -e terms ] && [ ! -e ended ] && [ "$waited" -lt "$grace" ]; do
    sleep 1
    waited=$((waited + 1))
  done
  [ -z "$(family)" ] || { : >killed; send_all KILL; }
}

steer() {
  case $1 in
    WITHDRAW) echo withdrawn >verdict; send_all KILL ;;
    TERMINATE) end terminated ;;
    SUSPEND) [ -e paused ] || [ -e verdict ] || { send_all STOP; centiseconds >paused; } ;;
    RUN) [ ! -e paused ] || { unpause; send CONT; } ;;
  esac
}

is_supervised() { read -r supervisor <claimed && grep -qs "$key" "/proc/$supervisor/cmdline"; }

describe() {
  echo version 2
  if is_supervised && [ ! -e ended ]; then
    echo state running
    echo "pid $(cat pid)"
    echo "run $(run_time)"
    echo "page $(getconf PAGESIZE 2>/dev/null || echo 4096)"
    family | while read -r member; do echo "process $member"; done
  elif [ -e ended ]; then
    head -c 65536 ended
    printf '\nstate ended\n'
    [ -e verdict ] && echo "verdict $(cat verdict)"
    [ -e killed ] && echo forced yes
  else
    echo state lost
  fi
  return 0
}

# Carries out a wish, waits up to some seconds for the end or a nudge, and tells the state.
follow() {
  naps=0
  while [ ! -s pid ] && [ ! -e ended ] && [ $((naps += 1)) -le 1500 ]; do
    nap 0.02
    [ $((naps % 50)) -ne 0 ] || is_supervised || break
  done
  [ -e ended ] || ! is_supervised || steer "$1"
  naps=0
  while [ ! -e ended ] && [ ! -e nudge ] && [ "$naps" -lt $(($2 * 10)) ]; do
    nap 0.1
    naps=$((naps + 1))
    [ $((naps % 10)) -ne 0 ] || is_supervised || break
  done
  rm -f nudge
  describe
}

case $1 in
  start) [ -e claimed ] || start; follow RUN 0 ;;
  follow) follow "$2" "$3" ;;
  supervise) supervise "$2" ;;
  watch) watch ;;
  reap) reap ;;
esac
