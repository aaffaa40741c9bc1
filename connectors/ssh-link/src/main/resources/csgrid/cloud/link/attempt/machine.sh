#!/bin/sh
# What the link asks of a machine. The first argument names one of the functions below.
attempts=$HOME/.sga
snapshots=$attempts/.snapshots

remove() { rm -rf "$@" 2>/dev/null || { chmod -R u+rwx "$@" 2>/dev/null; rm -rf "$@"; }; }

make_attempt() { (umask 077 && mkdir -p "$attempts/$1"); }

free_kb() { df -Pk "$1" | { read -r _ && read -r _ _ _ kb _ && echo "$kb"; }; }

figures() {
  echo "cpus $(grep -c ^processor /proc/cpuinfo)"
  echo "load $(cat /proc/loadavg)"
  grep ^Mem /proc/meminfo
}

# FOLDER. Prints the most that it could hold. A stock image's login can write to / only by sudo.
make_root() {
  { mkdir -p "$1" 2>/dev/null && [ -w "$1" ]; } ||
    { sudo -n mkdir -p "$1" && sudo -n chown "$(id -u)" "$1"; } || exit
  used=$(du -sk "$1" 2>/dev/null | cut -f 1)
  echo $(($(free_kb "$1") + ${used:-0}))
}

make_folder() { mkdir -p "$1"; }

# KEY TREE keep|take
copy_snapshot() {
  copy=$attempts/$1/project tree=$snapshots/$2
  make_attempt "$1" || exit
  [ -e "$attempts/$1/claimed" ] && return
  remove "$copy"
  [ "$3" = take ] && mv "$tree" "$copy" 2>/dev/null && return
  cp -a "$tree" "$copy" 2>/dev/null && return
  remove "$copy"
  for other in "$snapshots"/[0-9a-f]*; do
    [ "$other" = "$tree" ] || remove "$other"
  done
  cp -a "$tree" "$copy"
}

# KEY SECRETS. The attempt's scripts come as a tar on the input.
start() {
  make_attempt "$1" && cd "$attempts/$1" || exit
  if [ -e claimed ]; then cat >/dev/null; else tar -xmof - || exit; fi
  printf %s "$2" | sh "$attempts/$1/attempt" start
}

# KEY WISH SECONDS. Each attempt is followed by the script that started it.
follow() {
  [ -e "$attempts/$1/claimed" ] && exec sh "$attempts/$1/attempt" follow "$2" "$3"
  echo state absent
}

nudge() { : >"$attempts/$1/nudge"; }

# KEY [FOLDER]
discard() {
  key=$1
  shift
  remove "$@" "$attempts/$key"
}

"$@"
