# shellcheck shell=bash
# Sourced by every test script. It provides $root (the source tree), $MINIBEM (the program),
# $scratch (a directory that is removed on exit) and the functions below.
set -euo pipefail
# shellcheck source=run/env.sh
. "$(dirname "${BASH_SOURCE[0]}")/../run/env.sh"

scratch=$(mktemp -d)
failures=0
at_exit() { :; } # for a script to redefine
trap 'status=$?; at_exit; rm -rf "$scratch"; exit $((status ? status : failures > 0))' EXIT

# Tests run more threads than there are cores, so a waiting thread must sleep.
export OMP_WAIT_POLICY=passive
# Not probing for network cards and accelerators cuts Open MPI's start-up to a third, and a failed
# job need not wait a second before it ends.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_ess_singleton_isolated=1 \
  OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_PLUGINS_PATH=$scratch/no-plugins
# Concurrent jobs would race to create and remove Open MPI's session directory.
export OMPI_MCA_orte_tmpdir_base=$scratch

# run_with_timeout COMMAND...: runs it with no input; status 124 means that it took over $TIMEOUT seconds.
run_with_timeout() {
  timeout --foreground --kill-after 5 "${TIMEOUT:-120}" "$@" </dev/null
}

# run_with_mpi RANKS THREADS ARGUMENT...: runs the program under mpirun, which adds no output of its own.
run_with_mpi() {
  OMP_NUM_THREADS=$2 OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_mpi_yield_when_idle=1 \
    run_with_timeout "${mpirun[@]}" -n "$1" "$MINIBEM" "${@:3}"
}
find_mpirun

# wait_until COMMAND...: waits up to a minute for the command to succeed.
wait_until() {
  local end=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || die 1 "gave up waiting for: $*"
    sleep 0.1
  done
}

# check NAME COMMAND...: one test. The command runs in a subshell, where a function fails at its
# first failing statement (`! command` never counts as one). Its output is shown if it fails.
check() {
  local name=$1 output status
  shift
  output=$(mktemp "$scratch/check.XXXXXX")
  set +e
  (
    set -e
    "$@"
  ) >"$output" 2>&1
  status=$?
  set -e
  if ((status == 0)); then
    echo "ok      $name"
  else
    failures=$((failures + 1))
    echo "FAILED  $name (status $status)"
    awk '{ print "        " $0 }' "$output"
  fi
}

# skip NAME REASON
skip() {
  echo "skipped $1: $2"
}

# assert_exit_status STATUS COMMAND...: succeeds if the command ends with that status.
assert_exit_status() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) && return
  echo "expected status $1, got $status" >&2
  return 1
}

# assert_json FILE FILTER [JQ-OPTION...]: succeeds if the jq filter yields `true`, at least once, and
# nothing else. jq sorts null below every number, so a missing key passes `.key < 1`. The filters
# `at_most(LIMIT)` and `near(VALUE; RELATIVE)` accept numbers only, and print one that fails.
assert_json() {
  local verdict
  # shellcheck disable=SC2016
  verdict=$(jq -c "${@:3}" '
    def number_with(test): if type == "number" and (isnan | not) and test then true else [.] end;
    def at_most($limit): number_with(. <= $limit);
    def near($value; $relative): number_with((. - $value | fabs) <= $relative * ($value | fabs));
    '"[$2]"' | if length > 0 and all(. == true) then true else . end' "$1") || return
  [[ $verdict == true ]] && return
  echo "$1: $2 gave ${verdict:-nothing}" >&2
  return 1
}

run_serial() { OMP_NUM_THREADS=1 run_with_timeout "$MINIBEM" "$@"; }
run_on_three_ranks() { run_with_mpi 3 1 "$@"; }

# assert_error STATUS PATTERN COMMAND...: standard error is one message, which matches the pattern.
assert_error() {
  TIMEOUT=30 assert_exit_status "$1" "${@:3}" >out 2>err || { cat err && return 1; }
  cat err
  sed -i '/^\[warn\] Epoll /d' err # libevent in mpirun sometimes prints this when a job fails
  [[ $(wc -l <err) == 1 ]]
  grep -qE "^minibem: .*$2" err
}

# write_plates_mesh N POWER GAP FILE: two unit squares of N x N cells, graded by POWER toward one corner.
write_plates_mesh() {
  awk -v n="$1" -v power="$2" -v gap="$3" 'BEGIN {
    for (z = 0; z < 2; z++) for (i = 0; i <= n; i++) for (j = 0; j <= n; j++)
      printf "v %.17g %.17g %.17g\n", (i / n) ^ power, (j / n) ^ power, z * gap
    for (z = 0; z < 2; z++) for (i = 0; i < n; i++) for (j = 0; j < n; j++) {
      v = (z * (n + 1) + i) * (n + 1) + j + 1
      print "f", v, v + n + 1, v + n + 2, v + 1
    } }' >"$4"
}

# with_meshio NAME FUNCTION: a check that reads VTU files with `read_vtu FILE`, which prints the
# points, the triangles and the arrays as JSON.
with_meshio() {
  if /usr/bin/python3 -c 'import meshio' 2>/dev/null; then check "$@"; else skip "$1" "no meshio"; fi
}

read_vtu() {
  /usr/bin/python3 -c 'import json, meshio, sys
m = meshio.read(sys.argv[1])
arrays = {**m.point_data, **m.field_data, **{name: cells[0] for name, cells in m.cell_data.items()}}
json.dump({"points": m.points, "triangles": m.cells_dict["triangle"], **arrays}, sys.stdout,
          default=lambda array: array.tolist())' "$1"
}

# Succeeds, with the reason, if this system cannot emulate a network.
get_cluster_skip_reason() {
  local reason
  reason=$(MINIBEM=$(type -P true) assert_exit_status 77 run_with_timeout "$root/run/cluster" 1 1gbit probe 2>&1) &&
    echo "${reason##*$'\n'}"
}

# extract_code_blocks LANGUAGE PAGE: the lines of a Markdown page's blocks in that language.
extract_code_blocks() {
  awk -v opening="\`\`\`$1" '/^```/ { inside = $0 == opening; next } inside' "$2"
}

# create_stub NAME BODY: puts a shell script of that name first on PATH, until the current check ends.
create_stub() {
  local directory
  directory=$(mktemp -d "$scratch/stub.XXXXXX")
  printf '#!/bin/sh\n%s\n' "$2" >"$directory/$1"
  chmod +x "$directory/$1"
  PATH=$directory:$PATH
}

# assert_lines EXPECTED COMMAND...: the command succeeds, and EXPECTED is its lines, sorted and joined by "|".
assert_lines() {
  local output
  output=$("${@:2}" | sort | paste -sd'|')
  [[ $output == "$1" ]] || die 1 "expected '$1', got '$output'"
}
