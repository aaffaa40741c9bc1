# shellcheck shell=sh disable=SC2154
# Builds a step's view with bubblewrap, or else Apptainer. This text comes before supervisor.sh, and
# the invocation sets what both read. The server has resolved its paths in the image, which has
# no link on the way to any of them. For the links in other folders the invocation defines
# "is_clear TARGET", which must pass before bubblewrap is told to make anything at a target.

# Sets "way" to bwrap, apptainer or nothing, and readies the step's root. It runs in the project.
prepare_view() {
  way='' files=$(pwd -P) root=$scratch/root
  [ -n "$view" ] || return 0
  if has_bwrap; then
    way=bwrap
    [ -z "$image" ] || prepare_root
  elif [ -n "$image" ] && command -v apptainer >/dev/null; then
    way=apptainer
    # It makes other mount points by itself.
    mkdir -p "$image/dev" "$image/proc" "$image/sys"
  elif [ -n "$needs" ]; then
    give_up "has no bubblewrap${image:+ or Apptainer} that works, and $needs needs it"
  fi
}

# A machine that is itself a container often allows no /proc but its own, which does for an image.
has_bwrap() {
  [ -z "$contained" ] || ! bwrap --unshare-pid --ro-bind / / --proc /proc true 2>/dev/null || return 0
  [ -z "$strict" ] && bwrap --dev-bind / / true 2>/dev/null && true >"$scratch/shared-proc"
}

# Bubblewrap mounts overlays from version 0.11, on most local file systems.
prepare_root() {
  mkdir "$root" "$root-work" || give_up 'cannot write to its temporary folder'
  if ! bwrap --dev-bind / / --overlay-src "$image" --overlay "$root" "$root-work" "$root" true 2>/dev/null; then
    chmod -R u+rwx "$root-work" && rm -rf "$root-work"
    cp -a "$image/." "$root" || give_up 'cannot copy the image to its temporary folder'
  fi
}

# Follows the step's last process.
finish_view() {
  [ "$way" = bwrap ] || return 0
  # Bubblewrap's own 1 says that the program could not be started, and its message is in the log.
  [ "$code" != 1 ] || grep -qs exit-code "$scratch/status" || code=127
  [ -n "$image" ] || return 0
  each_shared collect
  chmod -R u+rwx "$root" "$root-work"
  rm -rf "$root" "$root-work"
}

refuse() {
  printf 'sga: %s\n' "$1" >&2
  exit 126
}

put() { printf '%s\0' "$@"; }

put_variable() { put --setenv "$1" "$2"; }

is_there() { [ -e "$1" ] || [ -L "$1" ]; }

is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }

# FOLDER PATH. Whether no link lies on the way there, nor at its end.
is_direct() { [ -z "$2" ] || { [ ! -L "$1$2" ] && is_direct "$1" "${2%/*}"; }; }

# FOLDER PATH SHOWN_AT TARGET. Whether that part of a folder puts no link on the way to a target.
shows_no_link() {
  case $4 in "$3" | "${3%/}"/*) is_direct "$1" "$2${4#"${3%/}"}" ;; esac
}

is_clear() { :; }

# ro|rw SOURCE TARGET
show() {
  is_clear "$3" || refuse "nothing can be shown at $3, because a link lies on the way there"
  if [ "$way" = apptainer ]; then
    case $2$3 in *[,:]*) refuse "Apptainer cannot show $3, which has a comma or a colon" ;; esac
    APPTAINER_BIND=${APPTAINER_BIND:+$APPTAINER_BIND,}$2:$3:$1
  elif [ "$1" = ro ]; then
    put --ro-bind "$2" "$3"
  else
    put --bind "$2" "$3"
  fi
}

# A folder behind a link is not made. The step follows that link itself, inside its view.
make_folder() { [ "$way" = apptainer ] || ! is_clear "$1" || put --dir "$1"; }

# NAME TARGET. A file of /etc that names the user or the machines.
show_names() {
  [ "$way" = bwrap ] && is_clear "$2" || return 0
  case $1 in
    passwd) echo "$USER:x:$(id -u):$(id -g)::$home:/bin/sh" ;;
    group) echo "$USER:x:$(id -g):" ;;
    hosts) if [ -n "$offline" ]; then echo "127.0.0.1 localhost $(uname -n)"; else cat /etc/hosts; fi ;;
    *) cat "/etc/$1" ;;
  esac >"$scratch/$1" 2>/dev/null
  case $1 in passwd | group) [ -z "$image" ] || cat "$image$2" >>"$scratch/$1" 2>/dev/null ;; esac
  show ro "$scratch/$1" "$2"
}

# PATH TARGET. A folder that the image has too is merged with it, and not hidden.
share() {
  if ! is_direct "$files" "${1%/*}" || ! is_clear "$2"; then
    printf 'sga: %s is not shown, because a link lies on the way there\n' "$1" >&2
  elif [ -n "$image" ] && [ -L "$image$2" ]; then
    printf 'sga: %s is not shown, because the image has a link there\n' "$1" >&2
  elif [ -L "$files$1" ]; then
    [ "$way" = apptainer ] || put --symlink "$(readlink "$files$1")" "$2"
  elif [ ! -e "$files$1" ]; then
    make_folder "${2%/*}/"
  elif [ "$way" = bwrap ] && [ -d "$files$1" ] && [ -n "$image" ] && [ -n "$(ls -A "$image$2/" 2>/dev/null)" ]; then
    for child in "$files$1"/* "$files$1"/.[!.]* "$files$1"/..?*; do
      ! is_there "$child" || share "$1/${child##*/}" "$2/${child##*/}"
    done
  else
    show rw "$files$1" "$2"
  fi
}

# PATH TARGET. Takes what the step has made there in its own root, where nothing was mounted.
collect() {
  is_direct "$root" "${2%/*}" && is_direct "$files" "${1%/*}" && is_there "$root$2" || return 0
  if is_folder "$root$2" && is_folder "$image$2"; then
    for child in "$root$2"/* "$root$2"/.[!.]* "$root$2"/..?*; do
      ! is_there "$child" || collect "$1/${child##*/}" "$2/${child##*/}"
    done
  elif is_there "$files$1"; then
    return 0
  elif ! is_there "$image$2" || { [ -f "$root$2" ] && [ ! -L "$root$2" ] && ! cmp -s "$root$2" "$image$2"; }; then
    mkdir -p "$files${1%/*}" && mv "$root$2" "$files$1"
  fi
}

# Prints the folder that must be built anew to make room for a mount at a path, if one must.
blocking_folder() {
  [ ! -d "$1" ] || return 0
  while [ -n "$1" ] && [ ! -d "$1" ]; do set -- "${1%/*}"; done
  [ -z "$1" ] || (cd -P "$1" && pwd)
}

# OPTION FOLDER. Shows each thing in it apart, so that others can be put beside them.
show_entries() {
  option=$1
  set -- "$2"/* "$2"/.[!.]*
  if [ $# -gt 1000 ]; then
    # Bubblewrap cannot take so many, so only the one that holds the account's home stays.
    entry=${HOME#"${1%/*}"/}
    set -- "${1%/*}/${entry%%/*}"
    [ "$entry" != "$HOME" ] || return 0
  fi
  for entry; do
    if [ -L "$entry" ]; then put --symlink "$(readlink "$entry")" "$entry"; else put "$option" "$entry" "$entry"; fi
  done
}

# The machine's files, whole or only its programs. No mount point is made among the real ones.
show_machine() {
  if [ -z "$contained" ]; then
    option=--dev-bind-try
    show_entries "$option" ''
  else
    option=--ro-bind-try
    for entry in $system; do
      if [ -L "$entry" ]; then put --symlink "$(readlink "$entry")" "$entry"; else put "$option" "$entry" "$entry"; fi
    done
    # shellcheck disable=SC2086 # They are patterns.
    (cd /etc && for entry in $etc; do put "$option" "/etc/$entry" "/etc/$entry"; done)
    mkdir -p "$scratch/home" && put --bind "$scratch/home" "$home"
  fi
  each_target blocking_folder | LC_ALL=C sort -u | while IFS= read -r blocking; do
    case $contained:$blocking in
      :* | *:/usr | *:/usr/* | *:/opt | *:/opt/*) put --tmpfs "$blocking" && show_entries "$option" "$blocking" ;;
    esac
  done
}

# Where a path of the machine's leads, which need not exist. Bubblewrap cannot follow its links.
on_machine() {
  if [ -n "$contained" ] || [ -z "$1" ]; then
    printf %s "$1"
  elif [ -d "$1" ]; then
    (cd -P "$1" && pwd)
  else
    printf %s/%s "$(on_machine "${1%/*}")" "${1##*/}"
  fi
}

# Slurm decides which of them the job may use.
show_gpus() {
  for device in /dev/nvidia* /dev/kfd /dev/dri; do put --dev-bind-try "$device" "$device"; done
  put --ro-bind-try /sys /sys
  [ -n "$image" ] || return 0
  put --tmpfs "$drivers"
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -E "^.$driver_libraries.*64" | while read -r name rest; do
    put --ro-bind-try "${rest##*=> }" "$drivers/lib/$name"
  done
  put --ro-bind-try /usr/bin/nvidia-smi "$drivers/bin/nvidia-smi"
}

layout_options() {
  if [ -d "$root-work" ]; then
    put --overlay-src "$image" --overlay "$root" "$root-work" /
  elif [ -n "$image" ]; then
    put --bind "$root" /
  else
    show_machine
  fi
  if [ -n "$contained" ]; then
    if [ -e "$scratch/shared-proc" ]; then put --ro-bind /proc /proc; else put --unshare-pid --proc /proc; fi
    put --unshare-ipc --cap-drop ALL --seccomp 6 --dev /dev
    put --ro-bind-try "$hardware" "$hardware" ${offline:+--unshare-net}
    [ -z "$gpus" ] || show_gpus
  fi
  show_files
  put --chdir "$workdir" --json-status-fd 8
}

variable_options() {
  if [ -n "$contained" ]; then
    each_default put_variable
  elif [ -n "${SLURM_JOB_ID:-}" ]; then
    # A step that srun starts is outside this view.
    put_variable SLURM_REMOTE_CWD "$files"
  fi
  each_variable put_variable
  each_odd_variable put_variable
  each_secret put_variable
}

# What a contained step gets of this environment, and in the place of the rest.
each_default() {
  "$1" PATH /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
  "$1" LANG C.UTF-8 && "$1" USER "$USER" && "$1" LOGNAME "$USER" && "$1" HOME "$home"
  "$1" TMPDIR "$home" && "$1" SGA_ATTEMPT "$key"
  [ -z "${CUDA_VISIBLE_DEVICES:-}" ] || "$1" CUDA_VISIBLE_DEVICES "$CUDA_VISIBLE_DEVICES"
  [ -z "${ROCR_VISIBLE_DEVICES:-}" ] || "$1" ROCR_VISIBLE_DEVICES "$ROCR_VISIBLE_DEVICES"
}

# The variables go through a pipe, since they hold the secrets and anyone may read arguments.
enter_bwrap() {
  rm -f "$scratch/options" && mkfifo -m 600 "$scratch/options" || exit 126
  # shellcheck disable=SC2059 # It is the filter, in octal.
  printf "$filter" >"$scratch/filter"
  layout_options >"$scratch/layout" || exit 126
  variable_options >"$scratch/options" &
  exec 5<"$scratch/layout" 7<"$scratch/options" 8>"$scratch/status"
  set -- "$(command -v bwrap)" --args 5 --args 7 -- "$@"
  [ -n "$contained" ] || exec "$@"
  exec env -i "SGA_ATTEMPT=$key" "$@" 6<"$scratch/filter"
}

pass_to_apptainer() { export "APPTAINERENV_$1=$2"; }

enter_apptainer() {
  export APPTAINER_BIND=''
  mkdir -p "$scratch/home" && show rw "$scratch/home" "$home"
  show_files
  each_default pass_to_apptainer
  each_variable pass_to_apptainer
  each_secret pass_to_apptainer
  # Apptainer sets it itself, and warns if it is given one.
  unset APPTAINERENV_HOME
  set -- --pwd "$workdir" "$image" "$@"
  [ -z "$offline" ] || set -- --net --network none "$@"
  exec apptainer --silent exec --containall --no-eval --no-umask --writable-tmpfs ${gpus:+--nv} "$@"
}

# PATH. Makes way for a stream's file in the project.
clear_stream() {
  is_direct "$files" "${1%/*}" && mkdir -p "$files${1%/*}" && rm -f "$files$1" && return
  refuse "the output cannot go to $1"
}

open_streams() {
  if [ -n "$stdin" ]; then
    if is_direct "$files" "$stdin" && [ -f "$files$stdin" ]; then
      exec <"$files$stdin"
    elif [ -n "$image" ] && is_direct "$image" "$stdin" && [ -f "$image$stdin" ]; then
      exec <"$image$stdin"
    else
      refuse "the standard input, $stdin, is not a file"
    fi
  fi
  for stream in "$stdout" "$stderr"; do
    case $stream in '' | /dev/null) ;; *) clear_stream "$stream" ;; esac
  done
  case $stdout in '') ;; /dev/null) exec >/dev/null ;; *) exec >>"$files$stdout" ;; esac
  case $stderr in '') ;; /dev/null) exec 2>/dev/null ;; *) exec 2>>"$files$stderr" ;; esac
}
