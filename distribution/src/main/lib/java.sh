# shellcheck shell=sh
# Sourced by the scripts in bin/. Sets $java, $java_tuning, and a locale with UTF-8 file names.

java_missing() {
  echo "${0##*/}: $1. Install Java 17 or later (on Debian or Ubuntu:" \
    "sudo apt-get install openjdk-17-jdk-headless), or point JAVA_HOME at one." >&2
  exit 127
}

if [ -n "${JAVA_HOME:-}" ]; then
  java=$JAVA_HOME/bin/java
  [ -x "$java" ] || java_missing "JAVA_HOME is $JAVA_HOME, which has no bin/java"
else
  java=$(command -v java) || java_missing "there is no java on the PATH"
fi

# Reading the release file saves starting a JVM only to ask for its version.
java_release=$(readlink -f "$java")
java_release=${java_release%/bin/java}/release
if [ -r "$java_release" ]; then
  java_version=
  while IFS='="' read -r key _ value _; do
    [ "$key" != JAVA_VERSION ] || java_version=$value
  done <"$java_release"
else
  java_version=$("$java" -version 2>&1 | sed -n 's/^[a-z]* version "\([^"]*\)".*/\1/p')
fi
java_major=${java_version%%[!0-9]*}
[ "${java_major:-0}" -ge 17 ] || java_missing "$java is version ${java_version:-unknown}"

if [ "$(locale charmap 2>/dev/null)" != UTF-8 ]; then
  export LC_ALL=C.UTF-8
fi

# The optimising compiler is kept for the very hottest code, and for ciphers. At its usual
# thresholds it takes a quarter of the CPU time of a start, and without it SHA-256 and AES are eight
# times slower. The quick compiler's code keeps no profiles, which makes it quicker.
compiler_tuning="-XX:Tier4InvocationThreshold=150000 -XX:Tier4MinInvocationThreshold=20000
  -XX:Tier4CompileThreshold=400000 -XX:Tier4BackEdgeThreshold=1000000 -XX:-C1UpdateMethodData
  -XX:CompileCommand=quiet
  -XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.*::*,0.01"

# shellcheck disable=SC2034 # The scripts that source this file use it.
java_tuning="$compiler_tuning -XX:+UseSerialGC -XX:-UsePerfData -XX:MetaspaceSize=128m
  -Dpicocli.converters.excludes=java.sql..+,java.time..+"

# Code that runs once for each batch of commands would stay interpreted through the first few
# thousand of them, so a JVM that lasts compiles sooner than usual. That would only slow a brief one.
# shellcheck disable=SC2034
compile_soon="-XX:Tier3InvocationThreshold=40 -XX:Tier3MinInvocationThreshold=20
  -XX:Tier3CompileThreshold=500 -XX:Tier0InvokeNotifyFreqLog=4"

# For a JVM that ends soon and serves nobody else. It does not move its archive to a random address.
# shellcheck disable=SC2034
brief_tuning="-XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0
  -Dpicocli.disable.closures=true"

# A JVM starts sooner from an archive of its classes, which suits only one Java and one set of jars.
# Sets $archives to the folder for this pair. It is in the user's cache, as $1 may be read-only.
find_archives() {
  archives=$(stat -L -c '%n %s %Y' "$java" "$1"/lib/*/*.jar 2>&1 | cksum)
  archives=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/csgrid-cloud/classes/${archives%% *}
}
