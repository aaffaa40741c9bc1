# shellcheck shell=sh disable=SC2034,SC2154 # The scripts that source this file set $dist.
# How a server's clients start. They live for a moment, so they compile little and
# load no locale. A server's collector, G1, is the only one with which Java 17 takes ready-made
# objects from an archive.

client_tuning="$compiler_tuning $brief_tuning
  -XX:+AlwaysActAsServerClassMachine -XX:ParallelGCThreads=2
  -XX:-UsePerfData -Xlog:disable
  -Dpicocli.converters.excludes=.+
  -Djava.locale.providers=SPI -Dsun.reflect.inflationThreshold=10000 -Dhttp.maxConnections=32
  -XX:Tier3InvocationThreshold=2000 -XX:Tier3MinInvocationThreshold=1000 -XX:Tier3CompileThreshold=15000
  -Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider -Dslf4j.internal.verbosity=WARN"
# Naming Linux's provider of sockets saves a search of every jar for another.
[ ! -d /proc/sys/fs/epoll ] ||
  client_tuning="$client_tuning -Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.EPollSelectorProvider"

# Java opens every jar on the class path when it looks for a service, so a client gets only these.
client_jars=
for name in sga-cli picocli sga-client sga-server jackson-databind jackson-core jackson-annotations \
  sga-settings sga-files sga-store sga-daemon sga-protocol sga-plugin-api jacorb-omgapi commons-io \
  commons-csv commons-codec failsafe slf4j-api org.eclipse.jgit; do
  for jar in "$dist/lib/sga/$name"-[0-9]*; do
    [ ! -f "$jar" ] || client_jars=${client_jars:+$client_jars:}$jar
  done
done
