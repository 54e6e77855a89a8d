#!/usr/bin/env bash
# The device storage. Its kernel and copies run on the host, or on a GPU with DEVICE=gpu.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"
device=${DEVICE:-emulated}

# test_products RANKS THREADS TOLERANCE OPTION...: every mode, against the serial reference.
test_products() {
  run_with_mpi "$1" "$2" bench --device "$device" --tolerance "$3" "${@:4}" --products 2 \
    --mode serialized,tasks,polling,nonblocking,reference --report run.json
  assert_json run.json ".valid, (.runs[4] | .device == \"host\", (.difference | at_most($3))),
    (.runs[:4][] | .device != \"host\", .matrix == \"dense\", .assembly_count == 1, (.matrix_error | at_most($3)))"
}

check "real, symmetric" test_products 1 2 1e-5 --mesh sphere:9
check "complex, batches of vectors" test_products 2 2 1e-5 --mesh sphere:5 --wavenumber 2 --vectors 3 --groups 2 --chunks 3
check "rectangular" test_products 3 1 1e-4 --mesh sphere:5 --wavenumber 1 --operator K --algorithm ring
check "double precision" test_products 2 2 1e-9 --mesh cube:3 --wavenumber 1 --operator calderon --vectors 2
check "more ranks than blocks" test_products 3 2 1e-5 --mesh sphere:2

test_large_tiles() {
  run_with_mpi 2 2 bench --mesh sphere:33 --device "$device" --mode tasks --products 1 --report run.json
  assert_json run.json '.valid, .runs[0].assembly_count == 1'
}
check "tiles of 512 rows, with ragged edges" test_large_tiles

# Each factor of 100 in the tolerance takes 6.6 bits.
test_bits_follow_tolerance() {
  local tolerance
  for tolerance in 1e-2 1e-4 1e-6 1e-8; do
    run_serial bench --mesh sphere:12 --device "$device" --tolerance $tolerance --mode serialized --products 1 --report run.json
    assert_json run.json ".valid, (.runs[0] | .assembly_count == 1,
      (16 * .matrix_bytes / .unknowns / .unknowns | at_most(11 - ($tolerance | log2))))"
  done
}
check "only the bits that the tolerance needs" test_bits_follow_tolerance

# test_solve MODE RANKS OPTION...
test_solve() {
  run_serial solve "${@:3}" --refine off --report host.json
  run_with_mpi "$2" 2 solve "${@:3}" --refine off --device "$device" --mode "$1" --report device.json
  assert_json device.json ".runs[0] | .device != \"host\", .mode == \"$1\""
  run_serial compare host.json device.json --tolerance 1e-5
}
fluid=(--mesh cube:3 --problem transmission --inner-sound-speed 300 --inner-density 3 --wavenumber 2
  --source 'plane:1,0,1' --source 'point:0,3,0' --point '0,0,2' --direction '0,1,1')
for mode in serialized tasks; do
  check "capacitance, $mode, 1 rank" test_solve $mode 1 "$root/inputs/two_cubes.ini"
  check "two domains, $mode, 2 ranks" test_solve $mode 2 "${fluid[@]}"
done

# One upload, and then a kernel and a download for each chunk, on tracks of the device.
test_device_tracks() {
  run_with_mpi 1 2 bench --mesh sphere:16 --device "$device" --mode serialized,tasks --chunks 3 --products 1 \
    --trace trace.json --report run.json
  # shellcheck disable=SC2016
  assert_json trace.json '.traceEvents | (map(select(.name == "thread_name") | {key: "\(.tid)", value: .args.name}) | from_entries) as $names
    | [group_by(.pid)[] | map(select(.name == "kernel" or .name == "copy") | $names["\(.tid)"]) | sort]
    == [["device", "device copies", "device copies"], [range(3) | "device"] + [range(4) | "device copies"]]'
  assert_json run.json '.runs[] | (.timeline.devices[0] | .kernel, .copy | length > 0),
    .seconds.exposed > 0, .efficiency.transfer < 1, .seconds.communication_only > 0'
  run_serial plot run.json --output page.html
  grep -q '>device<' page.html
  assert_error 2 device run_serial predict --network "$root/tests/release/calibration.json" run.json
}
check "the trace and the timeline have a device track, and copies count as transfer" test_device_tracks

without_gpu() { CUDA_VISIBLE_DEVICES='' "$@"; }
ball=(--mesh sphere:2 --device gpu)
check "no GPU" assert_error 3 GPU without_gpu run_on_three_ranks solve "${ball[@]}"
check "no GPU, in bench" assert_error 3 GPU without_gpu run_serial bench "${ball[@]}"
check "compressed storage is refused" assert_error 2 compressed run_serial solve "${ball[@]}" --matrix compressed
check "a neighbour exchange is refused" assert_error 2 neighbour run_serial bench "${ball[@]}" --exchange allreduce,neighbor
check "the reference is refused" assert_error 2 reference run_serial solve "${ball[@]}" --mode reference
if [[ ${CFLAGS:-} == *-fsanitize* ]]; then
  skip "too little device memory" "a sanitizer aborts at the trial allocation"
else
  check "too little device memory" assert_error 3 'out of memory on GPU.* GiB' \
    run_serial bench --mesh sphere:192 --wavenumber 2 --tolerance 1e-10 --device "$device" --vectors 1
fi
