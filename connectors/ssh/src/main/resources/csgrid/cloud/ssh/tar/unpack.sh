#!/bin/sh
# unpack.sh FOLDER [empty]. Unpacks the tar on its input into the folder.
case $1 in /*) folder=$1 ;; *) folder=./$1 ;; esac
mkdir -p "$folder" && cd "$folder" || exit
# BusyBox takes a tar with no entries for a damaged one.
[ -z "$2" ] || exec cat >/dev/null
# Only GNU tar reads TAR_OPTIONS. Large records mean fewer system calls.
LC_ALL=C TAR_OPTIONS='-b 256' exec tar -xpof -
