#!/bin/sh
# Makes the archives of classes from which later JVMs start sooner. Nothing depends on them.
#   make-archives.sh client        from a rehearsal
#   make-archives.sh server LISTS  from the classes that a server listed in LISTS.server, and its
#                                  local cloud's executors in LISTS.executor.PID
set -eu
dist=$(readlink -f "$0")
dist=${dist%/lib/*}
# shellcheck source-path=SCRIPTDIR source=java.sh
. "$dist/lib/java.sh"
# shellcheck source-path=SCRIPTDIR source=clients.sh
. "$dist/lib/clients.sh"
find_archives "$dist"
[ -O "$archives" ]
[ "$1" = client ] || trap 'rm -f "$2".*' EXIT
umask 077
exec 9>"$archives/$1.lock"
flock -n 9
# A server that was killed has left its lists.
find "$archives" \( -name '*.server' -o -name '*.executor.*' \) -mtime +0 -delete

# Those of a build that has been replaced or removed are of no more use.
for other in "${archives%/*}"/*; do
  if [ "$other" != "$archives" ] && read -r built <"$other/dist" &&
    { [ "$built" = "$dist" ] || [ ! -d "$built" ]; }; then
    rm -rf "$other"
  fi
done

# Takes a name, a class path and a list. Its last line may be cut, and plugins' classes cannot go in.
# With G1 the archive also gets ready-made objects, which other collectors ignore.
dump() {
  [ ! -f "$archives/$1.jsa" ] && [ -s "$3" ] || return 0
  sed -e '$d' -e '/ source: /d' "$3" >"$archives/$1.list"
  "$java" -XX:+UseG1GC -Xshare:dump -XX:SharedClassListFile="$archives/$1.list" \
    -XX:SharedArchiveFile="$archives/$1.draft" -cp "$2"
  # Java does not notice an archive that a power failure has cut.
  sync "$archives/$1.draft"
  mv -f "$archives/$1.draft" "$archives/$1.jsa"
}

if [ "$1" = client ]; then
  set -f
  # shellcheck disable=SC2086 # The options are meant to be split into words.
  "$java" $client_tuning -XX:DumpLoadedClassList="$archives/rehearsal" -cp "$client_jars" \
    csgrid.cloud.cli.ClientRehearsal
  dump client "$client_jars" "$archives/rehearsal"
else
  longest=$(stat -c '%s %n' "$2".executor.* | sort -n | tail -n 1)
  dump executor "$dist/lib/executor/*" "${longest#* }" &
  dump server "$dist/lib/sga/*" "$2.server"
  wait
fi
