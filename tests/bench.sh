#!/usr/bin/env bash
# `minibem bench` checks and counts every timed product, sizes its problem, and says what ran where.
# shellcheck disable=SC2016
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

small=(bench --mesh sphere:4 --report run.json)

# run_with_fault FAULT INDEX OPTION...: see tests/unit/faulty_mpi.c. The mesh has 128 unknowns.
run_with_fault() {
  local program=$MINIBEM
  ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 MINIBEM=/usr/bin/env run_with_mpi 2 "${THREADS:-1}" \
    LD_PRELOAD=./faulty_mpi.so FAULT="$1" FAULT_INDEX="$2" FAULT_LENGTH=128 "$program" "${small[@]}" \
    --exchange allreduce --algorithm library --chunks 1 "${@:3}" >out
}

# test_corruption FAULT MODE COUNT-OPTION
test_corruption() {
  local thread_count=1
  [[ $2 != tasks ]] || thread_count=2
  THREADS=$thread_count assert_exit_status 1 run_with_fault "$1" 600 --mode "$2" "$3" 1000
  tail -n 1 out | grep '^INVALID rating'
  assert_json run.json '.valid == false, (.runs[0] | .mode == $mode, (.failure | test("timed product")))' --arg mode "$2"
}

test_no_fault() {
  run_with_fault none 600 --mode serialized,polling "$1" 1000
  tail -n 1 out | grep -E '^VALID rating [0-9.e+-]+ GFLOP/s'
}

# The delays alone add 244 x 2 ms to 500 products.
test_late_slowdown() {
  run_with_fault delay 256 --mode serialized --products 500
  assert_json run.json '.runs[0] | .product_count == 500, (.rating | at_most(2e-9 * 128 * 128 * 500 / 0.488)),
    (.rating * .seconds.product_mean | near(2e-9 * 128 * 128; 1e-9))'
}

test_slow_rank() {
  run_with_fault slow_rank 0 --matrix blas --mode serialized --products 8
  grep "^Slowest   rank 1 on $(jq -r '.machine.hosts[0]' run.json) " out
  assert_json run.json '.runs[0].rank_compute_seconds | length == 2, .[1] >= 2e-3'
}

check "compiles the fault injector" \
  "${CC:-mpicc}" -D_GNU_SOURCE -shared -fPIC -o faulty_mpi.so "$root/tests/unit/faulty_mpi.c" -ldl
for count_option in --products --iterations; do
  check "$count_option without a fault is valid" test_no_fault $count_option
  for combination in {nan,error,skip}:serialized error:tasks skip:polling nan:nonblocking; do
    check "$count_option with one fault in 1000, $combination" \
      test_corruption "${combination%:*}" "${combination#*:}" $count_option
  done
done
check "a fault in communication_only" test_corruption unprofiled_skip serialized --products
check "a slowdown after product 256 lowers the rating" test_late_slowdown
check "the text names a slow rank and its host" test_slow_rank

# test_iterations OPERATOR MATRIX TOLERANCE OPTION...: these systems converge within 40 iterations.
test_iterations() {
  run_with_mpi 2 1 "${small[@]}" --operator "$1" --matrix "$2" --tolerance "$3" "${@:4}" --iterations 80 \
    --mode polling --exchange allreduce,neighbor
  assert_json run.json '.runs[] | .iterations == 80, .product_count > 80, (.residual | at_most(1e-5)),
    .seconds.solve > .product_count * .seconds.product_mean, (.efficiency.parallel | at_most(1))'
}
check "--iterations, V" test_iterations V compressed 1e-2
check "--iterations, D" test_iterations D dense 1e-5 --vectors 2
check "--iterations, calderon" test_iterations calderon blas 1e-10 --wavenumber 2
check "--iterations refuses K" assert_error 2 square run_serial "${small[@]}" --operator K --iterations 2
check "--iterations refuses the reference on several ranks" \
  assert_error 2 'one rank' run_on_three_ranks "${small[@]}" --mode reference --iterations 2

test_duration() {
  run_with_mpi 2 1 "${small[@]}" --duration 0.05
  assert_json run.json '(.options | has("products") | not), (.runs[] | .product_count * .seconds.product_mean >= 0.04999)'
}
check "--duration" test_duration

test_exclusive_options() {
  assert_error 2 'one of the two' run_serial "${small[@]}" --products 2 --duration 1
  assert_error 2 'one of the two' run_serial "${small[@]}" --products 2 --iterations 1
  assert_error 2 'one of the two' run_serial "${small[@]}" --iterations 2 --duration 1
  for name in duration iterations; do
    echo "$name = 1000" >case.ini
    run_serial "${small[@]}" case.ini --products 2
    assert_json run.json '.runs[].product_count == 2'
  done
}
check "--products, --duration and --iterations exclude each other" test_exclusive_options

# test_memory_limit SIZE BYTES OPTION...: the reported sphere fits, and the next does not.
test_memory_limit() {
  run_with_mpi 2 1 bench --mesh sphere --memory-per-rank "$1" --products 1 "${@:3}" --report sized.json
  assert_json sized.json ".options[\"memory-per-rank\"] == $2, (.runs[].rank_bytes | at_most($2))"
  local n
  n=$(jq -r '.options.mesh | ltrimstr("sphere:")' sized.json)
  assert_json sized.json ".mesh.triangles == 8 * $n * $n"
  run_with_mpi 2 1 bench --mesh sphere:$((n + 1)) --products 1 "${@:3}" --report run.json
  assert_json run.json "[.runs[].rank_bytes] | max > $2"
}
check "--memory-per-rank, blas" test_memory_limit 4MiB 4194304 --matrix blas --operator calderon
check "--memory-per-rank, dense" test_memory_limit '0.2 mb' 200000 --matrix dense --operator K --wavenumber 2
check "--memory-per-rank, compressed" \
  test_memory_limit 1M 1048576 --matrix compressed --tolerance 1e-3 --exchange allreduce,neighbor
for size in 2GiG 1,5GiB GiB -1GiB 512 1e99TB; do
  check "--memory-per-rank refuses $size" \
    assert_error 2 "memory-per-rank.*$size" run_serial bench --mesh sphere --memory-per-rank $size
done
check "--memory-per-rank refuses a given N" assert_error 2 'without :N' run_serial "${small[@]}" --memory-per-rank 1MiB
check "--memory-per-rank refuses more than there is" \
  assert_error 3 'has only' run_serial bench --mesh Sphere --memory-per-rank 500TiB

test_run_rules_case() {
  run_with_mpi 2 1 bench "$root/inputs/rating.ini" --memory-per-rank 1MiB --duration 0.01 --report run.json
  assert_json run.json '.runs[] | .matrix == "blas", (.rating * .seconds.product_mean / .unknowns / .unknowns | near(8e-9; 1e-9))'
}
check "the case file of the run rules" test_run_rules_case

test_provenance() {
  OMP_PROC_BIND=false OMP_PRIVATE=marker OMPI_MCA_private=marker SLURM_JOB_ID=42 run_serial "${small[@]}" --products 1
  assert_json run.json '(.machine | .job_id == "42", .environment.OMP_PROC_BIND == "false", (.hosts | length == 1),
    (.flags | test("-fopenmp")), (.simd | length > 0), (.date | fromdate - now | fabs | at_most(600))),
    (.runs[] | .peak_bytes > .rank_bytes), (tostring | test("marker") | not)'
}
check "provenance, with no variable outside the list" test_provenance

test_default_table() {
  run_with_mpi 2 1 "${small[@]}" --products 4 >out
  grep -E '^Mode +serialized +polling$' out
  grep -E '^Algorithm or packing +library +library$' out
  grep 'overlap is left out: too few products' out
  assert_exit_status 1 grep 'Indexed datatype' out
  assert_json run.json '.options.algorithm == "auto", (.runs[] | (has("overlap") | not), (.overlap_omitted | test("too few")),
    .seconds.compute_only > 0, .seconds.communication_only > 0, .messages_per_product >= 1)'
}
check "one thread: one polling column, and no packing table" test_default_table

test_variant_lists() {
  run_with_mpi 2 1 "${small[@]}" --products 1 --mode polling --algorithm ring,library --packing datatype,threads >out
  grep 'Indexed datatype' out
  assert_json run.json '[.runs[] | .algorithm // .packing] == ["ring", "library", "datatype", "threads"]'
}
check "lists of algorithms and packings" test_variant_lists
