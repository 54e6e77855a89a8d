#!/usr/bin/env bash
# Output files: the report's keys, failed writes, protection of other files, and interrupted sweeps.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

sphere=(--mesh sphere:2)
soft=(--problem soft --point '0,0,2')
cp "$root/inputs/meshes/plate.stl" part.stl

# ---- Output files ----

check "an unwritable report" assert_error 2 absent/r.json run_on_three_ranks solve "${sphere[@]}" --report absent/r.json
check "a full disk" assert_error 3 /dev/full run_on_three_ranks solve "${sphere[@]}" --report /dev/full
check "one file for two outputs" assert_error 2 overwrite run_serial solve "${sphere[@]}" --report a --trace ./a
check "an output that is an input" assert_error 2 overwrite run_serial solve --mesh part.stl --report ./part.stl

test_links_and_streams() {
  ln -s target.json link.json
  run_serial solve "${sphere[@]}" --report link.json --trace /dev/null
  [[ -L link.json && -c /dev/null ]]
  assert_json target.json .valid
  run_serial solve "${sphere[@]}" --report /dev/stdout >piped.json
  assert_json piped.json .valid
}
check "links and devices are written through" test_links_and_streams

test_failed_write() {
  mkdir kept
  echo earlier >kept/page.html
  ulimit -f 1
  assert_error 3 page.html run_serial plot target.json --output kept/page.html
  [[ $(ls -A kept) == page.html && $(<kept/page.html) == earlier ]]
}
check "a failed write leaves the earlier file whole" test_failed_write

test_non_utf8_name() {
  cp "$root/inputs/meshes/plate.stl" $'caf\xe9\e"é.stl'
  run_serial solve --mesh $'caf\xe9\e"é.stl' --report name.json >out
  grep -F 'caf\xe9\x1b"é.stl' out
  assert_json name.json '.options.mesh == "caf\\xe9\\x1b\"é.stl"'
}
check "a file name that is not UTF-8 stays text" test_non_utf8_name

# ---- Reports ----

common_keys='.format == 1, .valid, .mesh.triangles == 128, .mesh.bodies == 1,
  (.machine | has("ranks", "nodes", "threads", "cores", "binding", "compiler", "mpi", "blas", "version")),
  (.runs[] | has("triangles", "valid", "mode", "exchange", "matrix", "unknowns", "vectors", "algorithm",
      "chunks", "groups", "matrix_bytes", "rank_bytes", "matrix_error", "bytes_per_product"),
    (.seconds | has("assembly", "verification", "total", "product", "product_low", "exposed")),
    (.efficiency | .parallel, .load_balance, .communication, .serialization, .transfer,
      .between_ranks, .between_threads | at_most(1)),
    (.timeline | (.threads | length > 0), ([.threads[].compute[][]] | max) <= .seconds))'

test_solve_report() {
  run_with_mpi 2 1 solve --mesh sphere:4 --mode tasks --report solve.json >out
  grep 'tasks ran as polling' out
  [[ $(tail -n 1 out) == VALID ]]
  assert_json solve.json "$common_keys"', .command == "solve", .options.mode == "tasks",
    (.runs[0] | .mode == "polling", (.history | length) == .iterations + 1, (has("frequency") | not),
      (.capacitance.farads[0][0] | near(1.1127e-10; 0.05)))'
}
check "the report of solve" test_solve_report

test_bench_report() {
  run_with_mpi 2 2 bench "$root/inputs/demo.ini" --mesh sphere:4 --products 3 --vectors 2 \
    --report bench.json --trace trace.json >out
  grep 'does not use .*source' out
  grep 'limits this run' out
  assert_json bench.json "$common_keys"', [.runs[].mode] == ["serialized", "tasks", "polling"],
    (.runs[] | .frequency == 100, (has("iterations") | not)), (.runs[1].difference | at_most(1e-6))'
  assert_json trace.json '.traceEvents | (map(select(.ph == "X").pid) | unique | length) == 6,
    map(select(.ph == "b").id2) == map(select(.ph == "e").id2), any(.ph == "b")'
}
check "the report and the trace of bench" test_bench_report

# ---- Failed outputs ----

# run_with_closed_pipe ARGUMENT...: standard output is a pipe whose reader has exited.
run_with_closed_pipe() {
  local pipe
  exec {pipe}> >(:)
  wait $!
  run_serial "$@" >&"$pipe"
}

test_closed_pipe() {
  local command
  for command in solve bench check; do
    run_with_closed_pipe $command "${sphere[@]}" --report "pipe-$command.json"
    assert_json "pipe-$command.json" .valid
  done
}
check "a closed pipe, as after | head, loses no report" test_closed_pipe

test_full_standard_output() {
  local command
  for command in solve check; do
    assert_exit_status 3 run_serial $command "${sphere[@]}" --report "full-$command.json" >/dev/full
    assert_json "full-$command.json" '.valid == false'
  done
}
check "a full standard output loses no report" test_full_standard_output

# test_failed_output FILE: of a sweep's outputs, this one is on a full disk.
test_failed_output() {
  cd "$(mktemp -d -p .)"
  ln -s /dev/full "$1"
  assert_error 3 "$1" run_serial solve "${sphere[@]}" "${soft[@]}" --frequency 10,20 \
    --report r.json --csv r.csv --vtu s.vtu --trace t.json
  local file
  for file in r.json r.csv s_0.vtu s_1.vtu s.pvd t.json; do
    [[ $file == "$1" || -s $file ]]
  done
  [[ $1 == r.json ]] || assert_json r.json '.complete, .valid == false, [.runs[].valid] == [true, true]'
}
for file in r.json r.csv s_0.vtu s.pvd t.json; do
  check "a failure of $file discards no other output" test_failed_output $file
done

# ---- Other files ----

# assert_protected FILE ARGUMENT...: the command is refused, and FILE does not change.
assert_protected() {
  cp "$1" expected
  assert_error 2 "would overwrite" run_serial "${@:2}"
  cmp "$1" expected
}

test_case_file_outputs() {
  printf '%s\n' 'mesh = sphere:2' 'report = case.json' 'trace = case-trace.json' >case.ini
  run_serial check case.ini
  run_serial solve case.ini
  cat case.json case-trace.json >expected
  run_serial check case.ini | grep 'does not use .*report'
  run_serial bench case.ini --products 1 | grep 'does not use .*report, trace'
  cat case.json case-trace.json | cmp - expected
  run_serial bench case.ini --products 1 --report=case.json
  run_serial bench case.ini --products 2
  assert_json case.json '.command == "bench", .options.products == 2'
}
check "check and bench keep the outputs of a case file's solve" test_case_file_outputs

test_other_types() {
  run_with_mpi 1 1 solve --mesh part.stl --refine off --report part.json
  printf '%s\n' x,y,z 1,2,3 >microphones.csv
  echo '{"format": 1, "command": "calibrate"}' >network.json
  echo remarks >notes.txt
  ln -s notes.txt notes.json
  assert_protected part.json plot --output part.json solve.json
  assert_protected part.json solve "${sphere[@]}" --trace part.json
  assert_protected part.json check "${sphere[@]}" --report part.json
  assert_protected part.stl solve "${sphere[@]}" --report part.stl
  assert_protected part.stl predict --network network.json part.json --report part.stl
  assert_protected network.json bench "${sphere[@]}" --report network.json
  assert_protected microphones.csv solve "${sphere[@]}" --csv microphones.csv
  assert_protected notes.txt solve "${sphere[@]}" --report notes.json
}
check "an output replaces no file of another type" test_other_types

test_series_names() {
  local sweep=(solve "${sphere[@]}" "${soft[@]}" --frequency '10,20')
  echo 0,0,3 >a.pvd
  echo remarks >b_1.vtu
  assert_protected a.pvd "${sweep[@]}" --vtu a.vtu --points a.pvd
  assert_protected b_1.vtu "${sweep[@]}" --vtu b.vtu
  assert_error 2 'c.pvd would overwrite' run_serial "${sweep[@]}" --vtu c.vtu --report c.pvd
  assert_error 2 'c_1.vtu would overwrite' run_serial "${sweep[@]}" --vtu c.vtu --csv c_1.vtu
}
check "the files of a VTU series replace no other file" test_series_names

test_own_outputs() {
  cd "$(mktemp -d -p .)"
  for _ in 1 2; do
    run_serial solve "${sphere[@]}" "${soft[@]}" --frequency 10,20 --report a --csv b --vtu c.vtu --trace d >out
    assert_exit_status 1 grep Resumed out
    run_serial solve "${sphere[@]}" --csv e --vtu f
    run_serial check "${sphere[@]}" --report g
    run_serial plot a --output h
  done
}
check "a command replaces its own outputs, whatever their names" test_own_outputs

# ---- Interrupted sweeps ----

# The first point is inside the body, and the second frequency fails.
echo $'0,0,0\n0,1,2' >points.txt
sweep=(solve --mesh sphere:2 --problem soft --source 'plane:0,0,1' --source 'point:3,0,0' --points "$scratch/points.txt"
  --direction '1,0,0' --wavenumber '0.5,1e30,1,1.5,2' --report r.json --csv r.csv --vtu s.vtu)

# start_program RANKS ARGUMENT...: in the background. The file `pid` names the program or its launcher.
start_program() {
  local launcher=()
  (($1 == 1)) || launcher=("${mpirun[@]}" -n "$1")
  OMPI_MCA_odls_base_sigkill_timeout=1 OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1 run_with_timeout \
    env --default-signal=INT sh -c 'echo $$ >pid; exec "$@"' sh "${launcher[@]}" "$MINIBEM" "${@:2}" >out &
}

# interrupt_sweep SIGNAL RANKS: a FIFO without a reader blocks the sweep at its fourth frequency.
interrupt_sweep() {
  cd "$(mktemp -d -p "$scratch")"
  mkfifo s_3.vtu
  start_program "$2" "${sweep[@]}"
  wait_until grep -E '^Problem.* wavenumber 1 /m' out
  kill "-$1" "$(<pid)"
  wait $! || true # the status depends on the launcher
  rm s_3.vtu
  assert_json r.json '.complete == false, .valid == false'
  cp r.json interrupted.json
}

# assert_sweep_is_whole: the files equal those of an uninterrupted run, except for measurements.
assert_sweep_is_whole() {
  local file untimed='del(.machine.date, (.runs[] | .seconds, .efficiency, .timeline, .rank_compute_seconds, .peak_bytes))'
  for file in r.csv s.pvd s_{0,2,3,4}.vtu; do
    cmp "$file" "$scratch/uninterrupted/$file"
  done
  diff <(jq "$untimed" r.json) <(jq "$untimed" "$scratch/uninterrupted/r.json")
}

# assert_run_is_reused INDEX: a run that is solved again has other times.
assert_run_is_reused() {
  assert_json r.json ".runs[$1].seconds == \$saved[0].runs[$1].seconds" --slurpfile saved interrupted.json
}

test_resume() {
  mkdir uninterrupted
  (cd uninterrupted && assert_exit_status 1 run_serial "${sweep[@]}")
  interrupt_sweep KILL 1
  assert_exit_status 1 run_serial "${sweep[@]}"
  assert_sweep_is_whole
  assert_run_is_reused 0
}
check "the same command resumes a killed sweep" test_resume

test_resume_with_lost_files() {
  interrupt_sweep INT 1
  rm r.csv s.pvd
  sed -i 's/input_checksum [0-9a-f]*/input_checksum 0/' s_0.vtu
  assert_exit_status 1 run_serial "${sweep[@]}"
  assert_sweep_is_whole
  assert_run_is_reused 2
}
check "resuming restores files that were removed or replaced" test_resume_with_lost_files

test_repeated_interruption() {
  interrupt_sweep TERM 1
  rm s_2.vtu out
  mkfifo s_2.vtu
  start_program 1 "${sweep[@]}"
  wait_until grep ^Failed out
  kill -TERM "$(<pid)"
  wait $! || true
  cmp r.json interrupted.json
}
check "a second interruption does not shorten the report" test_repeated_interruption

test_resume_on_other_ranks() {
  interrupt_sweep TERM 2
  assert_exit_status 1 run_on_three_ranks "${sweep[@]}"
  assert_run_is_reused 2
  assert_json r.json '.complete, .machine.ranks == 3, [.runs[].machine.ranks] == [2, null, 2, null, null]'
}
check "a sweep resumes on another number of ranks" test_resume_on_other_ranks

# assert_not_resumed NUMBER ARGUMENT...: the incomplete report becomes backup NUMBER.
assert_not_resumed() {
  cp interrupted.json r.json
  run_serial "${@:2}" >out 2>err
  assert_exit_status 1 grep Resumed out
  grep -F "r.json.incomplete-$1" err
  cmp interrupted.json "r.json.incomplete-$1"
}

test_changed_input() {
  cd "$(mktemp -d -p .)"
  local command=(solve --mesh plates.obj --refine off --problem soft --points points.txt --frequency '10,20' --report r.json)
  write_plates_mesh 2 1 1 plates.obj
  echo 0,0,3 >points.txt
  run_serial "${command[@]}"
  jq '.complete = false | .valid = false | .runs |= .[:1]' r.json >interrupted.json
  cp interrupted.json r.json
  run_serial "${command[@]/plates.obj/./plates.obj}" >out
  grep 'Resumed .* 1 of 2' out
  assert_not_resumed 1 "${command[@]}" --tolerance 1e-4
  assert_not_resumed 2 bench "${sphere[@]}" --products 1 --report r.json
  echo 0,0,4 >points.txt
  assert_not_resumed 3 "${command[@]}"
  echo 0,0,3 >points.txt
  write_plates_mesh 2 1.1 1 plates.obj
  assert_not_resumed 4 "${command[@]}"
}
check "another command or input keeps the incomplete report as a backup" test_changed_input

# test_signal SIGNAL RANKS: the sweep spends most of its time writing, and soon skips saves.
test_signal() {
  cd "$(mktemp -d -p .)"
  start_program "$2" solve --mesh sphere:1 --problem soft --polar xy --polar-steps 1000 --frequency 10:20:10001 \
    --report r.json --csv r.csv --vtu s.vtu
  wait_until test -e s_00060.vtu
  kill "-$1" "$(<pid)"
  wait $! || true # the status depends on the launcher
  [[ -z $(find . -name '*.tmp') ]]
  local run_count
  run_count=$(jq '.runs | length' r.json)
  ((run_count >= $(grep -c ^Problem out) && run_count >= 60))
  (($(wc -l <r.csv) == 1 + 1000 * run_count && $(grep -c '<DataSet' s.pvd) == run_count))
}
check "SIGTERM saves every finished frequency" test_signal TERM 1
check "SIGINT to the launcher does so too" test_signal INT 2

# The temporary file of a large surface exists for long enough to stop the program there.
test_signal_during_write() {
  cd "$(mktemp -d -p .)"
  start_program 1 solve --mesh sphere:4 --problem soft --source=plane:1,0,{1..100} --frequency 10:20:10001 --vtu s.vtu
  wait_until test -e s_00000.vtu
  until kill -STOP "$(<pid)" && sleep 0.01 && [[ $(find . -name '*.tmp') ]]; do
    kill -CONT "$(<pid)"
    sleep 0.01
  done
  kill -TERM "$(<pid)"
  kill -CONT "$(<pid)"
  assert_exit_status 143 wait $!
  [[ -z $(find . -name '*.tmp') ]]
}
check "SIGTERM during a write leaves no temporary file" test_signal_during_write
