#!/bin/sh
# launch [-n] NODE COMMAND...: the other SGAs' rsh for parallel commands, as a step of the job.
workdir=''
# shellcheck disable=SC1091
. "${SGA_HOSTFILE%/*}/job"
if [ "${1:-}" = -n ]; then
  shift
  exec </dev/null
fi
if [ $# -lt 2 ] || ! place=$(grep -nxF -e "$1" "$SGA_HOSTFILE"); then
  echo "usage: launch [-n] NODE COMMAND..., with a node that $SGA_HOSTFILE lists" >&2
  exit 255
fi
export SGA_NODE="$1" SGA_RANK=$((${place%%:*} - 1))
shift
unset SLURM_NTASKS_PER_NODE
exec srun --quiet --overlap --whole --nodes=1 --ntasks=1 --nodelist="$SGA_NODE" --chdir="$workdir" \
  /bin/sh -c "$*"
