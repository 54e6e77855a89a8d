# shellcheck shell=bash disable=SC2154
# Sourced, after env.sh, by the scripts that write a directory of results. The directory's file
# command.txt records the command that owns it, so that no other command overwrites the results.

repetition_count=${REPETITIONS:-$default_repetition_count}
require_counts "$repetition_count"
command -v jq >/dev/null || die 3 "cannot find jq, which computes the medians"

# describe_command VARIABLE-NAMES ARGUMENT...: the running script's command line, with the variables
# that affect its results, and with absolute paths for input files.
describe_command() {
  local name argument previous=
  for name in MINIBEM MPIRUN SLURM_JOB_NUM_NODES $1; do
    [[ -z ${!name:-} ]] || printf '%s=%q ' "$name" "${!name}"
  done
  printf run/%s "${0##*/}"
  for argument in "${@:2}"; do
    # A trace is an output: it exists in a second run only.
    [[ ! -f $argument || $previous == --trace ]] || argument=$(readlink -f -- "$argument")
    printf ' %q' "$argument"
    previous=$argument
  done
}

has_results() {
  local pattern
  for pattern in "${result_patterns[@]}"; do
    if (cd -- "$output_directory" && compgen -G "$pattern" >/dev/null); then return 0; fi
  done
  return 1
}

# try_reserve COMMAND: noclobber creates the file atomically, so concurrent studies are kept apart too.
try_reserve() {
  local record=$output_directory/command.txt
  mkdir -p -- "$output_directory" || exit 3
  [[ -w $output_directory ]] || die 3 "cannot write to the directory '$output_directory'"
  has_results || (set -o noclobber && echo "$1" >"$record") 2>/dev/null || true
  [[ -f $record && $(<"$record") == "$1" ]]
}

# reserve_output_directory DEFAULT-NAME RESULT-PATTERNS COMMAND: sets $output_directory to OUTPUT, or
# else to the first of DEFAULT-NAME, DEFAULT-NAME-2, ... beside the program that no other command owns.
reserve_output_directory() {
  local default=${MINIBEM%/*}/$1 suffix=1
  read -ra result_patterns <<<"$2 repetitions/*.json"
  output_directory=${OUTPUT:-$default}
  until try_reserve "$3"; do
    [[ -z ${OUTPUT:-} ]] ||
      die 2 "OUTPUT='$OUTPUT' holds the results of another command; name another directory, or remove them and command.txt"
    output_directory=$default-$((++suffix))
  done
  mkdir -p -- "$output_directory/repetitions"
  trap 'has_results || rm -f -- "$output_directory/command.txt"' EXIT
}

# get_repetition_path NAME INDEX
get_repetition_path() {
  echo "$output_directory/repetitions/$1.$2.json"
}

# query_repetitions NAME FILTER [JQ-OPTION...]: applies the filter, which may use study.jq, to the list of
# NAME's reports.
query_repetitions() {
  local index
  for ((index = 1; index <= repetition_count; index++)); do cat -- "$(get_repetition_path "$1" $index)"; done |
    jq --slurp --raw-output --compact-output -L "$root/run" "${@:3}" "include \"study\"; $2"
}
