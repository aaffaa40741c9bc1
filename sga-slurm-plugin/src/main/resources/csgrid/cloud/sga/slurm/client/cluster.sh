# shellcheck shell=sh disable=SC2154
# What the SGA does where Slurm's commands are. It sets $state, $limit, $bin, $conf and $passed,
# sends this text, and then calls one function.
cd / || exit
[ -z "$bin" ] || export PATH="$bin:$PATH"
[ -z "$conf" ] || export SLURM_CONF="$conf"

# A job inherits sbatch's environment, and the server's may hold secrets.
with_clean_env() (
  for name in PATH HOME USER LOGNAME LANG LC_ALL TZ LD_LIBRARY_PATH SLURM_CONF SLURM_CONF_SERVER \
    SBATCH_ACCOUNT SBATCH_PARTITION SBATCH_QOS $passed; do
    eval "[ -z \"\${$name+set}\" ] || set -- \"$name=\$$name\" \"\$@\""
  done
  exec env -i "$@"
)

slurm() { with_clean_env timeout -k 1 "$limit" "$@"; }

fail() {
  echo "$1" >&2
  exit 1
}

queue() {
  slurm squeue --me --all --noheader --states=all "$@" \
    --Format='JobID:|,State:|,TimeUsed:|,NodeList:|,exit_code:|,PreemptTime:|,Name:|,Reason:|'
}

# Checks that Slurm answers, and prints the keys that have a folder.
prepare() {
  for program in sbatch squeue scancel scontrol sinfo timeout; do
    command -v $program >/dev/null ||
      fail "$program is not on the PATH. Install it, or set slurm_bin_path to its folder"
  done
  (umask 077 && mkdir -p "$state/news" && chmod 700 "$state") ||
    fail 'Set slurm_state_path to a folder that can be written'
  queue >/dev/null || fail 'Check that squeue works for this account, or set slurm_conf_path'
  for folder in "$state"/*-*; do
    [ ! -d "$folder" ] || echo "${folder##*/}"
  done
}

# Takes a server's name and the seconds that a lease lasts. Prints the name of another that has it.
# A folder that cannot be written is for "prepare" to report.
claim_lease() {
  now=$(date +%s)
  if read -r since holder 2>/dev/null <"$state.lease" && [ "$holder" != "$1" ] &&
    [ "$since" -gt $((now - $2)) ] 2>/dev/null; then
    printf '%s\n' "$holder"
  else
    umask 077
    draft=$state.lease.$$
    { mkdir -p "${state%/*}" && printf '%s %s\n' "$now" "$1" >"$draft" && mv "$draft" "$state.lease"; } ||
      rm -f "$draft" || true
  fi
}

release_lease() {
  if read -r _ holder 2>/dev/null <"$state.lease" && [ "$holder" = "$1" ]; then rm -f "$state.lease"; fi
}

show_config() { slurm scontrol show config 2>/dev/null || true; }

# Takes sbatch's options. Prints what it said, and then its exit code.
try_options() {
  slurm sbatch --test-only "$@" --wrap=true 2>&1
  echo "$?"
}

# Takes a key, and pairs of a file's name and text.
make_folder() (
  umask 077
  mkdir -p "$state/$1/bin" "$state/news" && cd "$state/$1" || exit
  shift
  while [ $# -gt 0 ]; do
    printf %s "$2" >"$1.$$" && chmod u+x "$1.$$" && mv "$1.$$" "$1" || exit
    shift 2
  done
)

# Takes a key, the batch script and sbatch's options. Prints what sbatch said, and its exit code.
# Each try has a file, which receives the job's id. When the controller is full, sbatch sleeps and
# retries for minutes, so it is ended in its first sleep.
submit() {
  folder=$state/$1 script=$2 try=1
  shift 2
  while [ -e "$folder/try.$try" ]; do try=$((try + 1)); done
  (umask 077 && set -C && true >"$folder/try.$try") || exit
  {
    # shellcheck disable=SC2016
    printf %s "$script" | slurm sh -c 'echo $$ >&2 && exec sbatch "$@"' sh \
      --parsable "$@" /dev/stdin "$folder" 2>&1 >>"$folder/try.$try"
    echo "$?"
  } | {
    read -r pid
    while read -r said; do
      printf '%s\n' "$said"
      case $said in *'sleeping and retrying'*) kill "$pid" ;; esac
    done
  }
}

# Takes a key, and its claim unless a job has that. No job can then start the command.
fence() { (umask 077 && set -C && echo nobody >"$state/$1/claimed") 2>/dev/null; }

# Takes a key for which Slurm made no job, and removes its folder. It checks all the same.
withdraw() { if fence "$1"; then rm -rf "${state:?}/$1" && echo yes; fi; }

remove_folders() {
  if cd "$state" 2>/dev/null; then rm -rf "$@" || { chmod -R u+rwx "$@" && rm -rf "$@"; } || true; fi
}

# Takes the name of the trees' folder.
remove_everything() {
  [ -d "$state" ] && cd "$state" || return 0
  remove_folders ./*-* news "$1"
  cd / && rmdir "$state" 2>/dev/null
  return 0
}

check_news() {
  set -- "$state"/news/*
  if [ -e "$1" ]; then echo yes; fi
}

take_news() {
  set -- "$state"/news/*
  [ -e "$1" ] || return 0
  rm -f "$@"
  for note; do echo "news ${note##*/}"; done
}

# Takes the ids of jobs that an earlier listing left out, and asks for each by itself.
poll() {
  take_news
  echo "now $(date +%s.%N)"
  queue || exit
  for job; do
    if said=$(queue --jobs="$job" 2>&1); then
      printf '%s\n' "$said" "asked $job"
    else
      case $said in *'Invalid job id'*) echo "asked $job" ;; *) fail "$said" ;; esac
    fi
  done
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
  if [ -e "$folder/result" ]; then
    while read -r said; do printf 'result %s\n' "$said"; done <"$folder/result"
  elif read -r said 2>/dev/null <"$folder/ended"; then
    printf 'ended %s\n' "$said"
    return
  fi
  if [ "$job" = nobody ]; then set -- "$folder"/slurm-*.log; else set -- "$folder/slurm-$job.log"; fi
  for log; do
    while read -r said; do
      case $said in *'*** JOB '*' CANCELLED AT '*) printf 'cause %s\n' "$said" ;; esac
    done 2>/dev/null <"$log"
  done
}

# Takes the keys to fence as one word, and then the keys to describe.
describe() {
  [ -d "$state" ] || fail "$state is gone. Mount it, or restart the SGA to make a new one"
  for key in $1; do fence "$key"; done
  shift
  for key; do describe_folder "$key"; done
  return 0
}

# With PrivateData, a site shows its nodes only to operators.
list_nodes() {
  if said=$(slurm sinfo --all --Node --noheader --format='%N|%P|%l|%T|%C|%m|%e|%O|%f|%d' 2>&1); then
    printf '%s\n' "$said"
  else
    case $said in *'permission denied'*) ;; *) fail "$said" ;; esac
  fi
}

# Takes an action and the ids of jobs.
steer() {
  action=$1 code=0
  shift
  for job; do
    case $action in
      CANCEL) slurm scancel "$job" ;;
      # Slurm gives a suspended job no time to end.
      WAKE_AND_CANCEL) slurm scontrol resume "$job" && sleep 0.5; slurm scancel "$job" ;;
      # A plain hold by an operator could be released only by one.
      HOLD) slurm scontrol uhold "$job" ;;
      RELEASE) slurm scontrol release "$job" ;;
      # Only an operator may suspend, and anyone may stop their own job's processes. Never both:
      # Slurm may then list a suspended job as STOPPED.
      SUSPEND) slurm scontrol suspend "$job" 2>/dev/null || slurm scancel --full --signal=STOP "$job" ;;
      RESUME) slurm scontrol resume "$job" ;;
      CONTINUE) slurm scancel --full --signal=CONT "$job" ;;
      DISCARD) slurm scancel --state=PENDING "$job" ;;
    esac || code=$?
  done
  return "$code"
}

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
  remove_folders "$@"
}

# Takes a path and a depth, 0 for itself or 1 for its children.
list_files() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  find "$1" -mindepth "$2" -maxdepth "$2" -printf '%y\0%s\0%m\0%Ts\0%l\0%f\0'
}
