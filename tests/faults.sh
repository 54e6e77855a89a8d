#!/usr/bin/env bash
# Failing ranks, faulty or limited libraries, and small OpenMP teams.
# LONG=1 adds many short runs, and sizes past 2^31.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

test_subcommunicator() {
  TIMEOUT=${LONG:+900} MINIBEM=$tools/tests/unit/test_api run_with_mpi 3 1
}

# test_killed_rank MODE: each rank leaves its process id in a file.
test_killed_rank() {
  echo earlier >report.json
  rm -f pid.* run.log
  local program=$MINIBEM
  # shellcheck disable=SC2016
  MINIBEM=bash TIMEOUT=60 run_with_mpi 3 2 -c 'echo $$ >pid.$$; exec "$@"' bash "$program" bench \
    --mesh sphere:8 --mode "$1" --products 1000000 --report report.json >run.log &
  wait_until grep -q ^Mesh run.log
  local pids job=$! status=0 start=$SECONDS
  mapfile -t pids < <(cat pid.*)
  kill -KILL "${pids[1]}"
  wait $job || status=$?
  ((status != 0 && SECONDS - start < 10))
  [[ $(<report.json) == earlier ]]
}

# append_random_value VALUE...
append_random_value() {
  local index=$((RANDOM % $# + 1))
  arguments+=("${!index}")
}

test_short_runs() {
  local round arguments solve=(solve "$root/inputs/demo.ini" --mesh sphere:4 --report)
  run_with_mpi 1 1 "${solve[@]}" reference.json --mode reference >/dev/null
  RANDOM=1
  for ((round = 0; round < 500; round++)); do
    arguments=()
    append_random_value 1 2 3 4 5
    append_random_value 1 2 3 4
    append_random_value --mode={serialized,tasks,polling,nonblocking}
    append_random_value --matrix={dense,compressed,blas}
    append_random_value --exchange={allreduce,neighbor}
    append_random_value --algorithm={library,ring,recursive-doubling,rabenseifner}
    append_random_value --packing={datatype,threads}
    append_random_value --chunks={1,2,7}
    echo "${arguments[*]}"
    TIMEOUT=30 run_with_mpi "${arguments[@]:0:2}" "${solve[@]}" run.json "${arguments[@]:2}" >/dev/null
    run_with_timeout "$MINIBEM" compare reference.json run.json >/dev/null
  done
}

# One rank stores over 2^31 entries, in over 2^32 bytes.
test_huge_matrix() {
  TIMEOUT=600 run_with_mpi 1 2 bench --mesh sphere:96 --matrix dense --mode polling --products 1 --report run.json
  assert_json run.json '.valid, (.runs[0] | .unknowns * .unknowns / 2 > pow(2; 31), .matrix_bytes > pow(2; 32))'
}

# run_with_preload NAME RANKS THREADS ARGUMENT...: tests/unit/NAME.c replaces functions of a library.
run_with_preload() {
  local program=$MINIBEM flags
  read -ra flags < <(pkg-config --cflags openblas || echo -I/usr/include/openblas)
  "${CC:-mpicc}" -shared -fPIC "${flags[@]}" -o "$1.so" "$root/tests/unit/$1.c"
  ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 MINIBEM=/usr/bin/env run_with_mpi "$2" "$3" \
    LD_PRELOAD="./$1.so" "$program" "${@:4}"
}

test_low_thread_level() {
  run_with_preload unthreaded 2 2 solve --mesh sphere:4 --mode tasks --report run.json 2>err
  grep -F MPI_THREAD_FUNNELED err
  assert_json run.json '.valid, .machine.threads == 1, .runs[0].mode == "polling"'
}

# test_faulty_blas COMMAND [OPTION...]
test_faulty_blas() {
  assert_exit_status 1 run_with_preload faulty_blas 2 1 "$@" --mesh sphere:4 --matrix blas --report run.json >out
  grep INVALID out
  assert_json run.json '.valid == false, (.runs[] | .assembly_count == 3, (.matrix_error | near(1e-3; 0.02)))'
}

# test_serial_openblas DIRECTORY: concurrent calls of gemm would share that build's buffers.
test_serial_openblas() {
  LD_LIBRARY_PATH=$1 run_with_mpi 1 3 bench --mesh sphere:12 --wavenumber 1 --matrix blas --vectors 4 \
    --mode serialized,tasks,polling,nonblocking --products 1 --report run.json
  assert_json run.json '.valid, (.machine.blas | contains("SINGLE_THREADED")), (.runs[].difference | at_most(1e-12))'
}

# test_caller_settings RANKS [VARIABLE=VALUE]
test_caller_settings() {
  MINIBEM=/usr/bin/env run_with_mpi "$1" 3 "${@:2}" "$tools/tests/unit/test_caller"
}

check "too low a thread level falls back to one thread" test_low_thread_level
check "a solve with a wrong matrix is INVALID" test_faulty_blas solve --refine off
check "a benchmark with a wrong matrix is INVALID" test_faulty_blas bench --products 1
if serial_openblas=$(compgen -G '/usr/lib/*/openblas-serial/libopenblas.so.0'); then
  check "three threads with a serial OpenBLAS" test_serial_openblas "${serial_openblas%/*}"
else
  skip "three threads with a serial OpenBLAS" "libopenblas0-serial is not installed"
fi
check "a caller's settings, on 2 ranks" test_caller_settings 2
for limit in OMP_MAX_ACTIVE_LEVELS=0 OMP_THREAD_LIMIT=2; do
  for rank_count in 1 2; do
    check "a caller's settings, with $limit on $rank_count ranks" test_caller_settings $rank_count $limit
  done
done
check "the library on a communicator of its own, with failing allocations" test_subcommunicator
for mode in serialized tasks; do
  check "a killed rank ends the job, $mode" test_killed_rank $mode
done
if [[ -n ${LONG:-} ]]; then
  check "500 short runs" test_short_runs
  check "sizes past 2^31" test_huge_matrix
fi
