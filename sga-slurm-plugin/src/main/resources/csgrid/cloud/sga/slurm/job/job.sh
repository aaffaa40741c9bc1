#!/bin/sh
# The batch script of every job. It holds no user's text: that is in the attempt's folder, where
# this script also leaves what outlasts Slurm's memory of the job.
folder=$1
workdir='' logs='' snapshot='' preemptible='' cancelled=''
# The SGA puts half of the command's secrets here. The folder has the other half.
half=''
# shellcheck disable=SC1091
. "$folder/job"

announce() { true >"${folder%/*}/news/${folder##*/}"; }

leave_result() {
  mv "$folder/result.part" "$folder/result"
  announce
  exit "$1"
}

give_up() {
  printf 'sga-exit 1\nfailure %s\ndone\n' "$1" >"$folder/result.part"
  leave_result 125
}

# With a grace time, Slurm signals only the job's steps, and writes nothing in its log.
note_preemption() {
  case $(timeout 20 squeue --noheader --jobs="$SLURM_JOB_ID" --Format=PreemptTime) in
    *[0-9]*) echo preempted >>"$folder/result.part" ;;
  esac
}

join_secrets() {
  read -r numbers <"$folder/half" && rm -f "$folder/half" || return
  # shellcheck disable=SC2086
  set -- $numbers
  for number in $half; do
    byte=$((number ^ $1))
    # shellcheck disable=SC2059
    printf "\\$((byte / 64))$((byte / 8 % 8))$((byte % 8))"
    shift
  done
}

# The list is what the SGA later compares the copy with.
copy_snapshot() {
  cp -a --reflink=auto "$snapshot" "$workdir" && sh "$folder/list.sh" >"$folder/before.part" &&
    mv "$folder/before.part" "$folder/before"
}

# A node that died wrote no cause in the log, and Slurm would give this run's exit code as the
# command's. So a job that a site has requeued writes the cause, in the form that Slurm uses.
stand_back() {
  if read -r first _ <"$folder/claimed" && [ "$first" = "$SLURM_JOB_ID" ] && [ ! -e "$folder/result" ]; then
    echo "*** JOB $first CANCELLED AT an unknown time DUE TO JOB REQUEUE ***"
  fi
  exit 1
}

# Should an attempt ever have two jobs, or one job two runs, only the first gets past this line.
(set -C && echo "$SLURM_JOB_ID $(date +%s.%N) $SLURM_JOB_NODELIST" >"$folder/claimed") || stand_back
trap : HUP INT QUIT USR1 USR2
trap cancelled=yes TERM

stdout=$logs/sga-stdout.log stderr=$logs/sga-stderr.log
{
  mkdir -p "$logs" && rm -f "$stdout" "$stderr" "$logs/sga-result.json" &&
    true >"$stdout" && true >"$stderr"
} || [ -n "$cancelled" ] || give_up "cannot write to $logs"
[ -z "$snapshot" ] || copy_snapshot || [ -n "$cancelled" ] || give_up "cannot copy the project to $workdir"
secrets=''
[ -z "$half" ] || secrets=$(join_secrets) || [ -n "$cancelled" ] || give_up 'cannot read its secrets'
[ -d "$workdir" ] || [ -n "$cancelled" ] || give_up "cannot find $workdir"
if [ -e "$folder/bin/launch" ]; then
  export SGA_HOSTFILE="$folder/hosts" SGA_LAUNCH="$folder/bin/launch" PATH="$folder/bin:$PATH"
  export SGA_NODE="$SLURMD_NODENAME" SGA_RANK="${SLURM_NODEID:-0}"
  scontrol show hostnames "$SLURM_JOB_NODELIST" >"$SGA_HOSTFILE" ||
    [ -n "$cancelled" ] || give_up 'cannot run scontrol'
fi
scratch=$(mktemp -d) || [ -n "$cancelled" ] || give_up 'cannot write to its temporary folder'
announce

code=143
[ -n "$cancelled" ] || {
  SGA_SECRETS=$secrets sh "$folder/supervisor.sh" run "$folder/invocation" "$scratch" \
    3>>"$stdout" 4>>"$stderr" >"$folder/result.part"
  code=$?
}
[ -z "$preemptible" ] || [ -n "$cancelled" ] || note_preemption
chmod -R u+rwx "$scratch"
rm -rf "$scratch"
leave_result "$code"
