#!/usr/bin/env bash
# What a product does in each mode, and the figures that a report gives for it. No check depends on a time.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

# run_unit_test RANKS NAME
run_unit_test() {
  MINIBEM=$tools/tests/unit/test_$2 run_with_mpi "$1" 1
}
for rank_count in 2 3; do
  check "the order and the number of MPI calls on $rank_count ranks" run_unit_test $rank_count modes
done
check "times and efficiencies from the traces of 3 ranks" run_unit_test 3 measure

# Each run has 3 processes in the trace, and each process 2 threads. So a main thread's tid is even.
test_trace() {
  run_with_mpi 3 2 bench --mesh sphere:8 --matrix dense --mode serialized,tasks --exchange allreduce \
    --algorithm library --chunks 4 --vectors 3 --groups 1 --products 5 --trace trace.json --report modes.json
  assert_json trace.json '.traceEvents | map(select(.ph == "X" or .ph == "b")) | group_by(.pid) | length == 6,
    (.[:3][] | map(select(.name == "message")) | length == 5),
    (.[3:][] | (map(select(.name == "message")) | length == 5 * 4),
      (map(select(.name == "compute") | .tid % 2) | unique == [1]),
      (map(select(.name == "MPI") | .tid % 2) | unique == [0]))'
}
check "the trace of tasks has a message for each chunk, and no task on the main thread" test_trace

# A multiplication and an addition for each entry and vector, and four of each if they are complex.
test_flop_count() {
  assert_json modes.json '.runs[].flops_per_product == 2 * 512 * 512 * 3'
  run_serial bench --mesh sphere:3 --wavenumber 1 --matrix blas --mode serialized,reference --products 1 --report run.json
  assert_json run.json '.runs[].flops_per_product == 8 * 72 * 72'
}
check "flops_per_product is exact" test_flop_count

# Each rank sends 2 / 3 of the vectors to be summed, and as much again to be copied.
check "bytes_per_product is exact" assert_json modes.json '.runs[].bytes_per_product == 512 * 3 * 8 * 4 / 3'

# test_balance RANKS MATRIX EXCHANGE
test_balance() {
  run_with_mpi "$1" 1 bench --mesh sphere:16 --tolerance 1e-3 --matrix "$2" --exchange "$3" --mode serialized \
    --products 1 --report run.json
  assert_json run.json '.runs[] | .rank_bytes * $ranks / .matrix_bytes | . >= 1, at_most(1.15)' --argjson ranks "$1"
}
check "3 ranks hold equal parts of a dense matrix" test_balance 3 dense allreduce
check "4 ranks hold equal parts of a compressed matrix" test_balance 4 compressed allreduce
check "4 ranks hold equal parts in a neighbour exchange" test_balance 4 blas neighbor

# Every rank spends some time outside its tasks, and no two spend exactly the same time inside them.
assert_efficiencies() {
  assert_json "$1" '.runs[].efficiency | length == 7, (.[] | . > 0, at_most(1 + 1e-9)),
    (.parallel, .load_balance, .communication, .between_ranks | . < 1),
    (.parallel as $parallel | .load_balance * .communication, .between_ranks * .between_threads | near($parallel; 1e-6)),
    (.communication as $communication | .serialization * .transfer | near($communication; 1e-6))'
}
check "the efficiencies of bench are below 1, and satisfy their identities" assert_efficiencies modes.json

test_idle_ranks() {
  run_on_three_ranks solve --mesh sphere:2 --refine off --exchange neighbor --report run.json
  assert_json run.json '.runs[] | .rank_bytes == .matrix_bytes'
  assert_efficiencies run.json
}
check "likewise those of a solve in which one rank has the only block" test_idle_ranks

test_reference_efficiency() {
  run_with_mpi 2 1 "$1" --mesh sphere:2 --mode reference --report run.json >out
  assert_json run.json '.runs[] | .mode == "reference", (has("efficiency") | not)'
  assert_exit_status 1 grep -i 'balance.*[0-9]' out
}
for command in solve bench; do
  check "the reference reports no efficiency in $command" test_reference_efficiency $command
done

# test_example RANKS THREADS
test_example() {
  MINIBEM=$tools/docs/overlap_example run_with_mpi "$1" "$2" >out
  assert_lines 'serialized VALID|tasks VALID' awk '{ print $1, $NF }' out
}
for rank_count in 1 3; do
  for thread_count in 1 3; do
    check "the standalone example on $rank_count ranks of $thread_count threads" test_example $rank_count $thread_count
  done
done
