#!/usr/bin/env bash
# `minibem predict` for another size, layout or link, from a synthetic calibration and fixed times.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

# write_calibration FILTER: by default two nodes at 1 GB/s, with no latency or overhead.
write_calibration() {
  jq -n '{format: 1, valid: true, machine: {nodes: 2}, sum_rate: 1e15, read_rate: 1e10, faster_packing: "datatype",
    hockney: {latency: 0, bandwidth: 1e9}, loggp: {latency: 0, overhead: 0, gap: 0, gap_per_byte: 1e-9},
    plogp: {latency: 0, interrupts: 0, bytes: [8, 16384], gap: [0, 16384e-9], send_overhead: [0, 0],
      receive_overhead: [0, 0]}} | '"$1" >network.json
}

# write_report FILE BENCH-OPTION...: a product of 1 s on two nodes of one core, which sends 16384 bytes.
write_report() {
  run_with_mpi 2 1 bench --mesh sphere:16 --matrix blas --exchange allreduce --products 1 --report run.json "${@:2}"
  jq '.machine += {nodes: 2, cores: 1, node_cores: 1} | .runs[].seconds += {product: 1, exposed: 0}' run.json >"$1"
}

run_predict() {
  run_serial predict --network network.json "${REPORT:-bench.json}" --report prediction.json "$@" >out
}

# assert_exposed SECONDS OPTION...
assert_exposed() {
  run_predict "${@:2}"
  assert_json prediction.json ".runs[0].seconds.exposed | near($1; 0.02)"
}

test_other_size() {
  write_calibration .
  run_predict --mesh sphere:32
  grep '^Mesh  *sphere:32: 8192 unknowns, blas' out
  assert_json prediction.json 'has("mesh") == false, (.runs[0] | .triangles == 8192, .bytes_per_product == 65536,
    (.matrix_bytes | near(8 * 8192 * 8192; 0.01)), (.seconds.product | near(16; 0.02)))'
}

test_oversized_mesh() {
  write_calibration .
  jq '.runs[].matrix_bytes = 1e18' bench.json >large.json
  assert_error 3 '8192 triangles.*memory' run_serial predict --network network.json large.json --mesh sphere:32
}

test_other_mesh_file() {
  write_calibration .
  write_plates_mesh 2 1 1 plates.obj
  assert_error 2 '16 triangles.*2048' run_serial predict --network network.json bench.json --mesh plates.obj
}

test_threads() {
  write_calibration .
  run_predict --threads 4 --mode serialized,tasks,nonblocking
  assert_json prediction.json '[.runs[].mode] == ["serialized", "tasks", "nonblocking"],
    (.runs[0, 2].seconds.product | near(1 / 4; 0.1)), (.runs[1].seconds.product | near(1 / 3; 0.1))'
}

# With one task, further threads have nothing to do.
test_compute_tasks() {
  write_calibration .
  write_report coarse.json --mode serialized --compute-tasks 1
  REPORT=coarse.json run_predict --threads 4
  assert_json prediction.json '.runs[0].seconds.product | near(1; 0.05)'
}

# Recursive doubling on 4 ranks has two steps. At 2 ranks per node, one step stays within the nodes,
# and in the other both ranks share the link.
test_ranks_per_node() {
  write_calibration .
  assert_exposed '2 * 16384 / 1e4' --bandwidth 1e4 --ranks 4
  assert_exposed '2 * 16384 / 1e4' --bandwidth 1e4 --ranks 4 --ranks-per-node 2
  assert_exposed '4 * 16384 / 1e4' --bandwidth 1e4 --ranks 8 --ranks-per-node 4
  assert_exposed '2 * 16384 / 1e9' --bandwidth 1e4 --ranks 4 --ranks-per-node 4
}

test_overheads() {
  write_calibration '.hockney.latency = 1e-6 | .plogp.send_overhead = [0.1, 0.5]'
  assert_exposed 0.5
  assert_exposed 0.5 --bandwidth 1e8 --latency 1e-5
  assert_exposed '0.1 + 0.04' --bandwidth 1e10
  assert_exposed '0.01 + 0.04' --bandwidth 1e10 --latency 1e-7
  write_calibration '.plogp.interrupts = 2'
  assert_exposed '2 * 16384 / 1e10' --bandwidth 1e10
}

test_one_node_calibration() {
  write_calibration '.machine.nodes = 1'
  assert_error 2 'calibration is of one node.*--bandwidth' run_serial predict --network network.json bench.json
  assert_exit_status 2 run_predict --ranks 2,8 --ranks-per-node 4 --latency 1e-6
  run_predict --ranks 2,4 --ranks-per-node 4
  run_predict --ranks 2,64 --bandwidth 1e9
}

test_scaling_verdict() {
  write_calibration .
  run_predict --ranks 1,2
  grep 'still scales at 2 ranks' out
  run_predict --ranks 1,2 --bandwidth 1e3
  grep 'stops scaling at 1 rank ' out
  run_predict --ranks 1,4 --bandwidth 32768
  grep 'inefficient, at 4 ranks (parallel efficiency 0.33)' out
}

test_invalid_calibration() {
  write_calibration '.valid = false'
  run_predict
  grep '^Warning .*INVALID' out
  assert_json prediction.json '.network.valid == false'
  run_with_mpi 2 1 calibrate --report measured.json >out
  assert_json measured.json '.valid == (.median_error.hockney <= 0.5), .valid == ($verdict == "VALID")' \
    --arg verdict "$(tail -n 1 out)"
}

check "predict: a report to start from" write_report bench.json --mode serialized --algorithm recursive-doubling
check "predict: a shape of another size" test_other_size
check "predict: a block list that exceeds the memory is refused" test_oversized_mesh
check "predict: a mesh file must be the timed mesh" test_other_mesh_file
check "predict: each thread has a core" test_threads
check "predict: the report's compute tasks are kept" test_compute_tasks
check "predict: the ranks of a node share its link" test_ranks_per_node
check "predict: a faster link shrinks the overheads, and a slower one keeps them" test_overheads
check "predict: several nodes need a link" test_one_node_calibration
check "predict: a low efficiency does not count as scaling" test_scaling_verdict
check "predict: an invalid calibration is reported" test_invalid_calibration
