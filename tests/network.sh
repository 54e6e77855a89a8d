#!/usr/bin/env bash
# Calibration, the choices that follow from one, predictions, and the count of bytes sent.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

test_calibration() {
  run_with_mpi 2 1 calibrate --report net.json >out
  grep -E '^rabenseifner +65536' out
  assert_json net.json '.hockney.latency > 0, .hockney.bandwidth > 0, has("loggp", "plogp"),
    (.collectives | (map(.algorithm) | unique | length) == 4,
      (.[] | .measured, (.predicted | .hockney, .loggp, .plogp) | . > 0))'
  assert_json net.json '.hockney.bandwidth * .loggp.gap_per_byte | near(1; 1e-6)'
  run_serial plot net.json --output page.html
  [[ $(grep -c "class='collective'" page.html) == 4 ]]
}
check "calibrate fits the models, and plot draws them" test_calibration
check "calibrate needs two ranks" assert_error 2 '2 ranks' run_serial calibrate

# test_malformed_calibration PATTERN FILTER
test_malformed_calibration() {
  jq "$2" net.json >bad.json
  assert_error 2 "bad.json.*$1" run_on_three_ranks bench --mesh sphere:2 --network bad.json
}
check "a calibration without a figure" test_malformed_calibration 'hockney.bandwidth is missing' 'del(.hockney.bandwidth)'
check "a calibration with a negative figure" test_malformed_calibration 'loggp.gap .*-1' '.loggp.gap = -1'
check "a calibration with text for a figure" test_malformed_calibration 'plogp.gap is not a number' '.plogp.gap[1] = "slow"'
check "a calibration whose sizes fall" test_malformed_calibration 'must rise' '.plogp.bytes |= reverse'
check "a file that is no calibration" test_malformed_calibration 'not a minibem report' '[]'

# write_synthetic_calibration BANDWIDTH LATENCY: a calibration in which nothing depends on this machine.
write_synthetic_calibration() {
  jq ".hockney = {bandwidth: $1, latency: $2} | .plogp |= (.interrupts = 0 | .send_overhead[] = 0 | .receive_overhead[] = 0)
    | .sum_rate = 1e10 | .read_rate = 1e10 | .faster_packing = \"threads\"" net.json >synthetic.json
}

# test_automatic_strategy BANDWIDTH LATENCY FILTER OPTION...
test_automatic_strategy() {
  write_synthetic_calibration "$1" "$2"
  run_with_mpi 2 1 solve --mesh sphere:24 --tolerance 1e-3 --network synthetic.json "${@:4}" --report run.json >out
  grep -F '(auto)' out
  assert_json run.json ".valid, (.runs[0] | $3)"
}
check "a narrow link gets the neighbour exchange" test_automatic_strategy 1e6 0 '.exchange == "neighbor", .packing == "threads"'
check "a distant link gets the fewest messages" test_automatic_strategy 1e12 1 '.exchange == "allreduce"'
check "overlap is picked where it pays" test_automatic_strategy 1e8 0 '.mode == "polling", .chunks > 2' --exchange allreduce

# Two ranks each send the whole vector, of 8 x 2048 bytes.
test_prediction() {
  write_synthetic_calibration 1e5 0.25
  run_with_mpi 2 1 bench --mesh sphere:16 --exchange allreduce --products 3 --report bench.json
  run_serial predict --network synthetic.json bench.json --report same.json >out
  grep 'Predicted, not measured' out
  assert_json same.json '.predicted, .runs[].predicted, [.runs[].mode] == ["serialized", "polling"],
    (.runs[0] | .ranks == 2,
    .bytes_per_product == 16384, (.seconds.exposed | near(0.25 + 0.16384; 0.01)))'
  run_on_three_ranks predict --network synthetic.json bench.json --bandwidth 2e5 --latency 0 --report faster.json
  assert_json faster.json '.runs[0].seconds.exposed | near(0.08192; 0.02)'
}
check "predict follows the bandwidth and the latency" test_prediction

# The latency exceeds the measured product's time in every build.
test_scaling_prediction() {
  write_synthetic_calibration 1e9 1
  run_serial predict --network synthetic.json bench.json --bandwidth 1e9 --ranks 1,2,5,4096 --mode serialized,polling \
    --exchange allreduce,neighbor --report scaling.json >out
  grep 'Predicted: serialized with exchange allreduce stops scaling' out
  assert_json scaling.json '(.runs | length) == 16, .runs[0].seconds.exposed == 0,
    (.runs[-1] | .ranks == 4096, .efficiency.parallel < 0.01)'
  run_serial plot scaling.json --output page.html
  grep -F 'serialized, allreduce, predicted' page.html
}
check "predict goes up to 4096 ranks" test_scaling_prediction

test_monotonic_prediction() {
  local bandwidth
  jq '.plogp |= (.send_overhead[] = 2e-5 | .receive_overhead[] = 2e-5) | .hockney.latency = 1e-6' net.json >costly.json
  for bandwidth in 1e7 1e8 1e9 1e10 1e12; do
    run_serial predict --network costly.json bench.json --mode serialized --ranks 64 --bandwidth $bandwidth --report /dev/stdout
  done >series.json
  assert_json series.json 'map(-.runs[0].seconds.product) | length == 5, . == sort' --slurp
}
check "more bandwidth never predicts more time" test_monotonic_prediction

test_prediction_keeps_strategy() {
  write_synthetic_calibration 1e6 0
  run_with_mpi 2 1 bench --mesh sphere:24 --tolerance 1e-3 --mode auto --network synthetic.json --products 3 --report run.json
  run_serial predict --network synthetic.json run.json --report advised.json
  assert_json advised.json '.runs[0].exchange == "neighbor"'
}
check "predict keeps what a calibration chose" test_prediction_keeps_strategy

test_prediction_from_solve() {
  run_with_mpi 2 1 solve "$root/inputs/$1" --tolerance 1e-3 "${@:2}" --report run.json
  run_serial predict --network net.json run.json --report solve.json
  assert_json solve.json '(.runs | length) == 3, .runs[0].unknowns == $run[0].runs[-1].unknowns' --slurpfile run run.json
}
check "predict starts from a refined capacitance" test_prediction_from_solve two_cubes.ini --accuracy 0.01
check "predict starts from a sweep" test_prediction_from_solve loudspeaker.ini --frequency 100,1000
check "predict refuses a prediction" assert_error 2 'no parallel product' run_serial predict --network net.json same.json

# Open MPI's own monitoring does not see persistent requests, so the emulated link counts.
test_byte_count() {
  run_with_timeout "$root/run/benchmark/traffic" 2 --mesh sphere:32 --tolerance 1e-3 --vectors 16 "$@" >bytes.json
  assert_json bytes.json '.link >= .reported, (.link / .reported | at_most(1.05))'
}
if reason=$(get_cluster_skip_reason); then
  skip "the link's count of bytes" "$reason"
else
  check "the link counts the same bytes, allreduce" test_byte_count --exchange allreduce
  check "the link counts the same bytes, neighbor" test_byte_count --exchange neighbor --packing datatype
fi
