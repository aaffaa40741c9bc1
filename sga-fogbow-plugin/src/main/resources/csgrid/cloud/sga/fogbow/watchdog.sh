#!/bin/sh
# Powers a VM off once it has no work and no server. It travels as user data, which holds 3 KB.
# Arguments: boot|renew|now, the server's boot id, the seconds to wait, the login.
action=$1 server=$2 wait=$3 login=$4

# The server's own computer is never powered off, whatever claims to be a VM there.
read -r boot </proc/sys/kernel/random/boot_id || exit 0
[ -n "$boot" ] && [ "$boot" != "$server" ] || exit 0

# The program is found once, so that no later change of the PATH's folders can put another first.
PATH=$PATH:/usr/sbin:/sbin
if [ "$(id -u)" = 0 ]; then set -- "$(command -v poweroff)"; else set -- "$(command -v sudo)" -n poweroff; fi
allowed() { [ -n "$1" ] && { [ $# = 1 ] || "$1" -n -l poweroff >/dev/null; }; }

home=$HOME
[ "$action" != boot ] || eval "home=~$login"
state=$home/.sga/.watchdog

# Results that nobody has fetched are kept for as long as they took to make, up to a day.
watch() {
  quiet=0 worked=0 seen='' step=1
  while [ "$quiet" -le $((wait + worked)) ]; do
    sleep "$step"
    quiet=$((quiet + step))
    if read -r seconds stamp <"$state/lease" && [ "$stamp" != "$seen" ]; then
      case $seconds in '' | 0* | *[!0-9]*) continue ;; esac
      quiet=0 seen=$stamp wait=$seconds step=$((seconds < 50 ? 1 : 5))
    fi
    if grep -qs '/[.]sga/[^./][^/]*/' /proc/[0-9]*/cmdline; then
      quiet=0 worked=$((worked < 86400 ? worked + step : worked))
    elif [ -z "$(ls "$home/.sga")" ]; then
      worked=0
    fi
  done
  exec "$@"
}

trap '' HUP
case $action in
  now) exec "$@" ;;
  boot)
    # Cloud-init runs user data only once, but what lies here at every boot.
    again=/var/lib/cloud/scripts/per-boot
    [ ! -d $again ] || cp "$0" $again/sga-watchdog 2>/dev/null
    # As root it needs no sudo, and neither a command nor a lack of memory kills it.
    (exec </dev/null >/dev/null 2>&1 && echo -1000 >/proc/self/oom_score_adj; watch "$@") &
    ;;
  renew)
    # In place, which a full disk allows.
    mkdir -p "$state" && echo "$wait $(cat /proc/uptime)" 1<>"$state/lease" || exit
    read -r pid since 2>/dev/null <"$state/pid" && [ "$since" = "$boot" ] && [ -d "/proc/$pid" ] && exit 0
    allowed "$@" || { echo 'its login may not run poweroff through sudo' >&2 && exit 1; }
    (exec </dev/null >/dev/null 2>&1 && watch "$@") &
    echo "$! $boot" >"$state/pid"
    ;;
esac
