#!/usr/bin/env bash
# Every way of running in parallel must give the serial reference's answer.
# The cases cover every pair of option values; EVERY=N takes only every Nth case. LONG=1 takes every 23rd
# (or Nth) of all their combinations instead.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

tolerance=1e-5
compressible_mesh=sphere:12 # about the smallest mesh with low-rank blocks

# The factors, each a list of values.
modes="serialized tasks polling nonblocking"
rank_counts="1 2 3 4 5 7"
thread_counts="1 2 3"
matrices="dense compressed blas"
# An allreduce by each algorithm, and a neighbour exchange with each packing.
exchanges="library ring recursive-doubling rabenseifner datatype threads"
chunk_counts="1 3 64"
group_counts="1 2"

# list_combinations FACTOR...: prints every combination of values, one on each line.
list_combinations() {
  local value
  for value in $1; do
    if (($# == 1)); then echo "$value"; else list_combinations "${@:2}" | sed "s/^/$value /"; fi
  done
}

# list_pairwise_combinations FACTOR...: prints combinations in which every pair of values of different factors occurs.
# For a prime p, any two of the p + 1 columns j and i + k j (mod p) determine both i and j, so they
# take every pair of values as i and j run. No factor may have more than p values.
list_pairwise_combinations() {
  local p=7 factors=("$@") i j k values row
  for ((i = 0; i < p; i++)); do
    for ((j = 0; j < p; j++)); do
      row=()
      for k in "${!factors[@]}"; do
        read -ra values <<<"${factors[k]}"
        row+=("${values[(k == p ? j : (i + k * j) % p) % ${#values[@]}]}")
      done
      echo "${row[*]}"
    done
  done
}

# check_combinations FUNCTION FACTOR...
check_combinations() {
  local list_rows=list_pairwise_combinations every=1 row
  [[ -z ${LONG:-} ]] || list_rows=list_combinations every=23
  while read -ra row; do
    check "${1#test_} ${row[*]}" "$1" "${row[@]}"
  done < <($list_rows "${@:2}" | awk -v every="${EVERY:-$every}" 'NR % every == 0')
}

# set_exchange_options ALGORITHM-OR-PACKING CHUNKS GROUPS: sets $exchange and $options.
set_exchange_options() {
  case $1 in
  datatype | threads) exchange=neighbor options=(--packing "$1") ;;
  *) exchange=allreduce options=(--algorithm "$1" --chunks "$2" --groups "$3") ;;
  esac
}

# solve_case CASE RANKS THREADS REPORT OPTION...
solve_case() {
  local input acoustic=(--mesh "$root/inputs/meshes/two_cubes.msh" --wavenumber 4.5
    --source 'plane:1,0,1' --source 'point:0,3,0' --point '0.5,0.5,0.5' --point '1.2,0.5,0.5' --direction '0,1,1')
  case $1 in
  capacitance) input=("$root/inputs/two_cubes.ini") ;;
  soft) input=("$root/inputs/demo.ini" --mesh "$compressible_mesh") ;;
  screen) input=("$root/inputs/screen.ini") ;;
  hard) input=("${acoustic[@]}" --problem hard --velocity all=0.001 --impedance 'all=800,300') ;;
  transmission) input=("${acoustic[@]}" --problem transmission --inner-sound-speed 300 --inner-density 3) ;;
  tiny) input=(--mesh sphere:1) ;;
  esac
  run_with_mpi "$2" "$3" solve "${input[@]}" --refine off --tolerance $tolerance --report "$4" "${@:5}"
}

# assert_reports_match A B FACTOR: the reports' results are within FACTOR x the tolerance.
assert_reports_match() {
  run_with_timeout "$MINIBEM" compare "$1" "$2" --tolerance "$(jq -n "$3 * $tolerance")"
}

# test_baselines CASE: the reference, and the plainest run with each matrix.
test_baselines() {
  local matrix
  solve_case "$1" 1 1 "$1.json" --mode reference
  for matrix in $matrices; do
    solve_case "$1" 1 1 "$1-$matrix.json" --mode serialized --matrix "$matrix"
    assert_reports_match "$1.json" "$1-$matrix.json" 3
    assert_json "$1-$matrix.json" '.runs[].assembly_count == 1'
  done
}

# test_solve CASE MATRIX MODE RANKS THREADS EXCHANGE CHUNKS GROUPS [OPTION...]
test_solve() {
  local expected_mode=$3
  [[ $3 != tasks || $5 != 1 ]] || expected_mode=polling
  set_exchange_options "${@:6:3}"
  solve_case "$1" "$4" "$5" run.json --matrix "$2" --mode "$3" --exchange $exchange "${options[@]}" \
    "${@:9}"
  assert_json run.json ".valid, (.runs[] | .matrix == \"$2\", .mode == \"$expected_mode\", .exchange == \"$exchange\")"
  assert_json run.json ".runs[] | (.algorithm // .packing) == \"$6\""
  assert_reports_match "$1.json" run.json 3
  assert_reports_match "$1-$2.json" run.json 1
}

# test_product KERNEL-MATRIX RANKS THREADS EXCHANGE CHUNKS GROUPS
test_product() {
  local wave=()
  [[ $1 != helmholtz-* ]] || wave=(--wavenumber 2)
  set_exchange_options "${@:4}"
  run_with_mpi "$2" "$3" bench --mesh $compressible_mesh "${wave[@]}" --matrix "${1#*-}" --mode "${modes// /,}" \
    --exchange $exchange "${options[@]}" --vectors 3 --products 2 \
    --tolerance $tolerance --report run.json
  assert_json run.json "(.runs | length == 4), (.runs[] | .assembly_count == 1, (.difference | at_most($tolerance / 10)))"
}

# test_matrix_error TOLERANCE MATRIX [OPTION...]
test_matrix_error() {
  run_with_mpi 2 1 bench --mesh $compressible_mesh --mode serialized --products 1 --tolerance "$1" --matrix "$2" \
    --report run.json "${@:3}"
  assert_json run.json ".runs[] | .assembly_count == 1, (.matrix_error | at_most($1))"
}

# On this mesh low-rank factors span several panels, which 5 and 7 ranks cut apart.
test_both_exchanges() {
  run_with_mpi "$1" 1 bench --mesh sphere:48 --tolerance 1e-3 --exchange allreduce,neighbor \
    --mode serialized,polling --packing "$2" --vectors 2 --products 1 --report run.json
  assert_json run.json '(.runs[].difference | at_most(1e-4)),
    .runs[1].bytes_per_product < .runs[0].bytes_per_product / 3'
}

# test_operator OPERATOR MATRIX WAVENUMBER
test_operator() {
  run_with_mpi 3 1 bench --mesh sphere:8 --operator "$1" --matrix "$2" --wavenumber "$3" \
    --mode polling,reference --exchange neighbor --products 1 --report run.json
  assert_json run.json ".runs[].assembly_count == 1, (.runs[1].difference | at_most($tolerance))"
}

test_reference_on_three_ranks() {
  solve_case tiny 3 2 run.json --mode reference
  assert_reports_match tiny.json run.json 1e-6
}

for case in capacitance soft hard transmission screen tiny; do
  check "baselines $case" test_baselines $case
done
# shellcheck disable=SC2016
check "the compressed matrix is the smaller" assert_json soft-compressed.json \
  '.runs[0].matrix_bytes < $dense[0].runs[0].matrix_bytes' --slurpfile dense soft-dense.json
check "the reference is the same on 3 ranks" test_reference_on_three_ranks

strategies=("$rank_counts" "$thread_counts" "$exchanges" "$chunk_counts" "$group_counts")
check_combinations test_solve "capacitance soft hard transmission" "$matrices" "$modes" "${strategies[@]}"
check_combinations test_product "$(echo {laplace,helmholtz}-{dense,compressed,blas})" \
  "${strategies[@]}"

# Eight unknowns: more ranks than blocks, more chunks than rows, and more groups than vectors.
while read -r matrix mode algorithm; do
  check "more ranks than blocks: $matrix $mode $algorithm" \
    test_solve tiny "$matrix" "$mode" 7 2 "$algorithm" 64 2
done < <(list_combinations "$matrices" "$modes" "$exchanges" | awk -v long="${LONG:-}" 'long || NR % 3 == 1')

check "both exchanges agree on 5 ranks" test_both_exchanges 5 datatype
check "both exchanges agree on 7 ranks" test_both_exchanges 7 threads
for operator in K D calderon; do
  check "Laplace $operator matches the reference" test_operator $operator dense 0
  check "Helmholtz $operator matches the reference" test_operator $operator compressed 3
done

for matrix in $matrices; do
  check "an open screen, $matrix" test_solve screen "$matrix" tasks 3 2 ring 3 1
  check "no preconditioner, $matrix" test_solve soft "$matrix" polling 2 2 library 3 2 \
    --preconditioner none
  for accuracy in 1e-2 1e-4 1e-6 1e-8 1e-10; do
    check "Laplace matrix_error within $accuracy, $matrix" test_matrix_error $accuracy "$matrix"
    check "Helmholtz matrix_error within $accuracy, $matrix" test_matrix_error $accuracy "$matrix" \
      --wavenumber 2
  done
done
