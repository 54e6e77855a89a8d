#!/usr/bin/env bash
# Limits on the address space, and the peak resident size.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

if [[ ${CFLAGS:-} == *sanitize* ]]; then
  skip "limits and peaks of memory" "a sanitizer needs much memory of its own"
  exit
fi

# test_address_limit KIB MATRIX: OpenBLAS gets its default number of threads, as it does from a user.
test_address_limit() {
  local status=0
  unset OPENBLAS_NUM_THREADS
  ulimit -v "$1"
  OMP_NUM_THREADS=2 TIMEOUT=60 run_with_timeout "$MINIBEM" solve "$root/inputs/demo.ini" --mesh sphere:4 \
    --source plane:1,0,0 --source plane:0,1,0 --matrix "$2" || status=$?
  ((status == 0 || (status == 3 && $1 < 1000000)))
}
for limit in 420000 560000 700000 850000 1000000; do
  for matrix in auto blas; do
    check "a solve ends under ulimit -v $limit, matrix $matrix" test_address_limit $limit $matrix
  done
done

# Each of OpenBLAS's own threads would map 128 MiB, which the limits above reveal only on many cores.
test_no_blas_threads() {
  unset OPENBLAS_NUM_THREADS
  ulimit -v 4000000
  OMP_NUM_THREADS=1 "$MINIBEM" bench --mesh sphere:8 --duration 60 >run.log &
  trap 'kill $!' EXIT
  wait_until grep -q ^Mesh run.log
  grep -zx OPENBLAS_NUM_THREADS=1 /proc/$!/environ
}
check "under a limit, OpenBLAS starts no threads" test_no_blas_threads

# Runs the program, and writes its peak resident size in KiB to peak.json.
measure_peak() {
  OMP_NUM_THREADS=2 run_with_timeout time --format %M --output peak.json "$MINIBEM" "$@" >out
}

test_many_sources() {
  local sources=() i
  for ((i = 0; i < 400; i++)); do
    sources+=(--source "plane:$((i % 20 - 10)),$((i / 20 - 10)),5")
  done
  measure_peak solve --mesh sphere:2 --problem soft --wavenumber 0.5 --refine off "${sources[@]}" --report run.json
  assert_json run.json '.runs[0] | .unknowns == 32, .vectors == 400'
  assert_json peak.json '. / 1024 | at_most(60)'
}

# write_cubes_mesh COUNT FILE: unit cubes in rows of 5 and layers of 25, with gaps of 1.
write_cubes_mesh() {
  awk -v count="$1" 'BEGIN {
    split("1 3 4 2  5 6 8 7  1 2 6 5  3 7 8 4  1 5 7 3  2 4 8 6", corners)
    for (cube = 0; cube < count; cube++) {
      for (v = 0; v < 8; v++)
        print "v", 2 * (cube % 5) + v % 2, 2 * (int(cube / 5) % 5) + int(v / 2) % 2, 2 * int(cube / 25) + int(v / 4)
      for (c = 1; c <= 24; c += 4)
        print "f", 8 * cube + corners[c], 8 * cube + corners[c + 1], 8 * cube + corners[c + 2], 8 * cube + corners[c + 3]
    } }' >"$2"
}

test_memory_estimate() {
  write_cubes_mesh 100 cubes.obj
  measure_peak check --mesh cubes.obj --refine off --report check.json
  measure_peak solve --mesh cubes.obj --refine off
  assert_json check.json '.estimate | .matrix_bytes + .other_bytes | near(1024 * $peak; 0.2)' --argjson peak "$(<peak.json)"
}

if type -P time >/dev/null; then
  check "400 sources on 32 unknowns take under 60 MiB" test_many_sources
  check "check predicts the peak for 100 conductors within 20%" test_memory_estimate
else
  skip "peaks of memory" "GNU time is not installed"
fi
