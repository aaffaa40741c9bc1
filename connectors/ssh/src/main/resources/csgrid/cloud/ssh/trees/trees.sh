#!/bin/sh
# trees.sh FOLDER FUNCTION ARGUMENT...
# Keeps unpacked trees in a folder, which may be relative to the home. Nothing changes one once it
# has its name, so they may share files.
case $1 in /*) ;; *) cd || exit ;; esac
(umask 077 && mkdir -p "$1") && cd "$1" && shift || exit

remove() { rm -rf "$@" 2>/dev/null || { chmod -R u+rwx "$@" 2>/dev/null; rm -rf "$@"; }; }

free_kb() { df -Pk . | { read -r _ && read -r _ _ _ kb _ && echo "$kb"; }; }

tar_form() { case $(tar --version 2>&1) in *'GNU tar'*) echo sparse ;; *) echo dense ;; esac }

# NAME KB [SPARE]. Unless the tree is here, prints how it may be sent, the room and the place.
# With SPARE, other projects go if their room is needed.
offer() {
  [ ! -d "$1" ] || exec touch "$1"
  remove part.*
  [ -z "$3" ] || [ "$(free_kb)" -ge "$2" ] || remove [0-9a-f]*
  tar_form
  free_kb
  echo "$(pwd)/part.$$"
}

# BASE PART PATH... Makes a part of a tree's files, less these.
derive() {
  cp -al "$1" "$2" && cd "$2" && shift 2 && rm -rf "$@"
}

# PART NAME. A part becomes the tree only here, once the server knows that it is whole.
name() { mv "$1" "$2" && touch "$2"; }

# COUNT NAME... Keeps these trees, and that many of those that were used last.
keep_only() {
  count=$1
  shift
  # shellcheck disable=SC2012 # The names are hashes.
  ls -t | tail -n "+$((count + 1))" | while read -r tree; do
    case " $* " in *" $tree "*) ;; *) mv "$tree" "part.$tree" && remove "part.$tree" ;; esac
  done
}

"$@"
