# shellcheck shell=sh disable=SC2154
# What the SGA does where Slurm's commands are. It defines $state, $limit and "with_clean_env",
# sends this text, and then calls one function.
cd / || exit

slurm() { with_clean_env timeout -k 1 "$limit" "$@"; }

fail() {
  echo "$1" >&2
  exit 1
}

# Takes the keys that are in use, and removes the folders of all others.
prepare() {
  for program in sbatch squeue scancel scontrol sinfo timeout; do
    command -v $program >/dev/null ||
      fail "$program is not on the PATH. Install it, or set slurm_bin_path to its folder"
  done
  (umask 077 && mkdir -p "$state/news") || fail 'Set slurm_state_path to a folder that can be written'
  for folder in "$state"/*-*; do
    case " $* " in *" ${folder##*/} "*) ;; *) rm -rf "$folder" ;; esac
  done
}

# Takes sbatch's options. Prints its exit code and what it said.
try_options() {
  said=$(slurm sbatch --test-only "$@" --wrap=true 2>&1)
  printf '%s\n' "$?" "$said"
}

# Takes a key, the number of the try, the terms, the batch script and sbatch's options.
# A try's file is made only once and receives the job's id, so no try reaches sbatch twice.
submit() {
  folder=$state/$1 receipt=$state/$1/try.$2 terms=$3 script=$4
  shift 4
  [ -e "$receipt" ] && echo 0 && return
  (
    umask 077
    mkdir -p "$folder" "$state/news" && printf %s "$terms" >"$folder/terms.$$" &&
      mv "$folder/terms.$$" "$folder/terms" && set -C && true >"$receipt"
  ) || exit
  said=$(printf %s "$script" | slurm sbatch --parsable "$@" /dev/stdin "$folder" 2>&1 >>"$receipt")
  printf '%s\n' "$?" "$said"
}

has_news() {
  set -- "$state"/news/*
  [ -e "$1" ]
}

describe_folder() {
  folder=$state/$1
  echo "key $1"
  for receipt in "$folder"/try.*; do
    [ -e "$receipt" ] || continue
    read -r said <"$receipt"
    printf 'try %s\n' "$said"
  done
  read -r job said 2>/dev/null <"$folder/claimed" || return 0
  printf 'claimed %s %s\n' "$job" "$said"
  read -r said 2>/dev/null <"$folder/ended" && printf 'ended %s\n' "$said" && return
  while read -r said; do
    case $said in *'*** JOB '*' CANCELLED AT '*) printf 'cause %s\n' "$said" ;; esac
  done 2>/dev/null <"$folder/slurm-$job.log"
}

# Takes keys. Their files are read first, so a job that has a receipt and no row is truly gone.
survey() {
  [ $# -eq 0 ] || [ -d "$state" ] || fail "$state is gone. Mount it, or restart the SGA to make a new one"
  has_news && rm -f "$state"/news/*
  for key; do describe_folder "$key"; done
  echo "now $(date +%s%3N)"
  slurm squeue --me --all --noheader --states=all \
    --Format='Name:|,JobID:|,State:|,TimeUsed:|,NodeList:|,exit_code:|,Reason:|' || exit
}

list_nodes() { slurm sinfo --all --Node --noheader --format='node %N|%P|%l|%T|%C|%m|%e|%O|%f'; }

# Only an operator may suspend, and anyone may stop their own job's processes. Never both: Slurm
# may then list a suspended job as STOPPED.
suspend_job() { slurm scontrol suspend "$1" 2>/dev/null || slurm scancel --full --signal=STOP "$1"; }

# Takes the output folder, the result, and the keys whose folders are done with.
publish() {
  output=$1 result=$2
  shift 2
  mkdir -p "$output" && draft=$(mktemp -u "$output/.sga-result.XXXXXX") || exit
  if ! (set -C && printf %s "$result" >"$draft") || ! mv -fT "$draft" "$output/sga-result.json"; then
    rm -f "$draft"
    exit 1
  fi
  for log in "$output/sga-stdout.log" "$output/sga-stderr.log"; do
    [ -e "$log" ] || [ -L "$log" ] || true >"$log"
  done
  cd "$state" 2>/dev/null && rm -rf "$@"
  return 0
}

# Takes a log, an offset and a length. Prints the log's size on a line, and then the bytes.
read_log() {
  [ -f "$1" ] && [ ! -L "$1" ] || return 0
  wc -c <"$1" && tail -c "+$(($2 + 1))" "$1" | head -c "$3"
}

# Takes a path and a depth, 0 for itself or 1 for its children.
list_files() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  find "$1" -mindepth "$2" -maxdepth "$2" -printf '%y\0%s\0%m\0%Ts\0%l\0%f\0'
}
