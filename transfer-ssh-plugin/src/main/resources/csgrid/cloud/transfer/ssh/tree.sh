#!/bin/sh
# tree.sh ROOT FUNCTION ARGUMENT... What ssh-datatransfer runs on the host.
# PARENT... stands for the segments of a path's folder. No link below the root is followed.
root=$1
shift
partial='.sga-????????????????????????????????.part'
export LC_ALL=C
# Other accounts of the host must not get into the folders that hold users' files.
umask 077
# Only GNU tar reads this. Large records mean fewer system calls.
export TAR_OPTIONS='-b 256'

fail() { printf '%s\n' "$1" >&2; exit 1; }
is_there() { [ -e "$1" ] || [ -L "$1" ]; }
is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
has_gnu_tar() { tar --version 2>&1 | grep -q 'GNU tar'; }

# reach NAME PARENT...: enters the folder, and tells whether NAME is in it.
reach() {
  name=$1
  shift
  [ -e "$root" ] || return 1
  cd "$root" || exit
  for segment do
    is_folder "./$segment" || return 1
    cd "./$segment" || exit
  done
  is_there "./$name"
}

# make_folder SEGMENT...: makes the folder and enters it.
make_folder() {
  [ -d "$root" ] || mkdir -p "$root" || exit
  cd "$root" || exit
  folder=.
  for segment do
    folder=$folder/$segment
    if is_there "$folder" && ! is_folder "$folder"; then
      fail "'${folder#./}' is not a folder; remove it first"
    fi
  done
  [ -d "$folder" ] || mkdir -p "$folder" || exit
  cd "$folder" || exit
}

# exists NAME PARENT...
exists() { if reach "$@"; then echo yes; fi; }

# remove NAME PARENT...
remove() {
  reach "$@" || return 0
  rm -rf "./$name" 2>/dev/null && return
  chmod -R u+rwX "./$name" 2>/dev/null
  rm -rf "./$name"
}

# list NAME PARENT...: a record ends in two slashes, which no name holds.
list() {
  reach "$@" || return 0
  find "./$name" -name "$partial" -prune -o \( -type f -o -type l \) \
    -exec stat -c '%Y %y %n//' {} +
}

# send NAME PARENT...
send() {
  reach "$@" || fail 'it does not exist'
  # Only the pax format has times finer than a second. BusyBox lacks it.
  TAR_OPTIONS='-b 64 --sparse --no-unquote --format=posix --pax-option=delete=atime,delete=ctime'
  exec tar -cf - "./$name"
}

# check STAGED FOLDER: fails where a file would take a folder's place, or the other way round.
check() {
  for staged in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    old=$2/${staged##*/}
    if ! is_there "$old" || ! is_there "$staged"; then
      continue
    elif is_folder "$old"; then
      is_folder "$staged" || fail "'$folder${old#.}' is a folder; remove it first"
      check "$staged" "$old"
    elif is_folder "$staged"; then
      fail "'$folder${old#.}' is not a folder; remove it first"
    fi
  done
}

# place STAGED FOLDER: renames what is staged into the folder, merging where both have a folder.
place() {
  count=0
  for staged in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if is_folder "$staged" && is_folder "$2/${staged##*/}"; then
      (place "$staged" "$2/${staged##*/}") || exit
    elif is_there "$staged"; then
      set -- "$@" "$staged"
      count=$((count + 1))
      if [ "$count" = 100 ]; then
        move "$@"
        set -- "$1" "$2"
        count=0
      fi
    fi
  done
  [ "$count" = 0 ] || move "$@"
}

# move IGNORED FOLDER FILE...
move() {
  into=$2
  shift 2
  mv -f "$@" "$into/" || exit
}

# receive STAGE KIND PARENT...: the tar holds new/ and, last, a file named whole. Unpacking in
# place would not do: on a full disk tar leaves a short file that bears the original's time.
receive() {
  stage=./$1
  kind=$2
  shift 2
  make_folder "$@"
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 1' HUP PIPE TERM
  mkdir "$stage" && tar -xpof - -C "$stage" || exit
  if [ "$kind" = folder ]; then
    find "$stage" -type d ! -perm -700 -exec chmod u+rwx {} \; || exit
  fi
  [ -f "$stage/whole" ] || fail 'the files did not all arrive'
  check "$stage/new" .
  place "$stage/new" .
}

"$@"
