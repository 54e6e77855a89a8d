#!/usr/bin/env bash
# The scripts in run/ and the test runner, started from elsewhere and through a path with a space.
# shellcheck disable=SC2016 source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
tree="$scratch/source tree"
mkdir -p "$tree/build" "$tree/tests"
cp -R "$root/run" "$root/inputs" "$tree"
cp "$root/tests/run" "$root/tests/lib.sh" "$tree/tests"
cp "$MINIBEM" "$tree/build/minibem"
cd "$scratch"
unset MINIBEM LAUNCHER OUTPUT SUITES EXCLUDED_SUITES "${!SLURM_@}"
run=$tree/run

# ---- Binding ----

# Stands in for the program, and prints its rank, its threads, its processors and its arguments.
create_stub print_affinity 'echo "$OMPI_COMM_WORLD_RANK $OMP_NUM_THREADS $(taskset -cp $$ | sed "s/.* //") $# $1"'
print_affinity=$(command -v print_affinity)

# launch_with_mask MASK RANKS THREADS
launch_with_mask() {
  MINIBEM=$print_affinity run_with_timeout taskset -c "$1" "$run/launch" "$2" "$3" "a b"
}

# The first processor that this test may use of each of two cores.
read -r a b _ < <(
  lscpu --parse=SOCKET,CORE,CPU | grep -v '^#' | while IFS=, read -r socket core cpu; do
    ! taskset -c "$cpu" true 2>/dev/null || echo "$socket $core $cpu"
  done | sort -u -k1,1n -k2,2n | cut -d' ' -f3 | xargs
)

# Stands in for Hydra, whose ranks get the variables of $RANK_VARIABLES and the mask $RANK_MASK.
launch_with_stub() {
  create_stub stub_mpirun '[ "$1" = -n ] || exit 0; shift 2
    env $RANK_VARIABLES taskset -c "$RANK_MASK" "$@"; exit'
  MPIRUN=stub_mpirun RANK_MASK=${RANK_MASK:-$1} launch_with_mask "$@"
}

test_local_rank_variables() {
  local names
  for names in MPI_LOCALRANKID,MPI_LOCALNRANKS MV2_COMM_WORLD_LOCAL_RANK,MV2_COMM_WORLD_LOCAL_SIZE \
    PALS_LOCAL_RANKID,PALS_LOCAL_SIZE; do
    RANK_VARIABLES="${names%,*}=1 ${names#*,}=2" assert_lines " 1 $b 1 a b" launch_with_stub "$both" 2 1
  done
  assert_lines " 1 $both 1 a b" launch_with_stub "$both" 2 1
}

# Dividing the rank's one core between two ranks would make them yield.
test_pinned_rank() {
  create_stub print_affinity 'echo "$(taskset -cp $$ | sed "s/.* //") $OMPI_MCA_mpi_yield_when_idle"'
  print_affinity=$(command -v print_affinity)
  RANK_VARIABLES="MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2" RANK_MASK=$b assert_lines "$b " launch_with_stub "$both" 2 1
}

test_user_binding() {
  create_stub stub_mpirun '[ "$3" != --version ] && echo "$@" || echo "mpirun (Open MPI) 5.0.0"'
  MPIRUN="stub_mpirun --bind-to socket" "$run/launch" 2 1 solve >arguments
  grep -- '^--bind-to socket --oversubscribe' arguments
  assert_exit_status 1 grep -- '--bind-to none' arguments
}

check "launch stays inside the inherited mask" \
  assert_lines "0 2 ${b:-$a} 1 a b|1 2 ${b:-$a} 1 a b" launch_with_mask "${b:-$a}" 2 2
if [[ $b ]]; then
  both=$(taskset -c "$a,$b" sh -c 'taskset -cp $$' | sed 's/.* //')
  check "launch gives each thread a core" assert_lines "0 2 $both 1 a b" launch_with_mask "$both" 1 2
  check "launch gives each rank a core" assert_lines "0 2 $a 1 a b|1 2 $b 1 a b" launch_with_mask "$both" 2 2
  check "launch keeps the binding that MPIRUN chooses" test_user_binding
  check "bind divides the mask under each known launcher" test_local_rank_variables
  check "bind keeps a mask that the launcher has narrowed" test_pinned_rank
  check "launch binds no rank when cores are short" \
    assert_lines "0 1 $both 1 a b|1 1 $both 1 a b|2 1 $both 1 a b" launch_with_mask "$both" 3 1
else
  skip "launch on several cores" "there is only one"
fi

# bind_on_two_sockets MASK SLOTS THREADS: bind's choices for 2 sockets x 4 cores x 2 hardware threads.
bind_on_two_sockets() {
  local slot
  create_stub lscpu 'for i in $(seq 0 15); do echo $((i % 8 / 4)),$((i % 8)),$i; done'
  create_stub taskset '[ "$2" = --pid ] && echo "affinity list: '"$1"'" || echo "$2"'
  for ((slot = 0; slot < $2; slot++)); do
    OMP_NUM_THREADS=$3 "$run/bind" $slot "$2" true
  done
}
check "bind spreads whole cores over the sockets" assert_lines "0,8,1,9|4,12,5,13" bind_on_two_sockets 0-15 2 2
check "bind shares out a ragged mask" assert_lines "1,9,2|5,7" bind_on_two_sockets 1,2,5-9:2 2 4
check "bind refuses a rank count of 0" assert_exit_status 2 "$run/bind" 0 0 true
check "bind refuses a local rank past the count" assert_exit_status 2 "$run/bind" 2 2 true

# ---- Launchers ----

# print_launcher_variable VERSION-TEXT NAME: the variable's value in the launcher's environment.
print_launcher_variable() {
  create_stub stub_mpirun "[ \"\$1\" != --version ] && echo \"\$$2\" || echo '$1'"
  MPIRUN=stub_mpirun "$run/launch" 2 1 solve
}

test_intel_pinning() {
  unset I_MPI_PIN
  assert_lines off print_launcher_variable "Intel(R) MPI Library" I_MPI_PIN
  I_MPI_PIN_DOMAIN=numa assert_lines "" print_launcher_variable "Intel(R) MPI Library" I_MPI_PIN
}

test_host_file() {
  OMPI_MCA_orte_default_hostfile=hosts \
    assert_lines hosts print_launcher_variable "mpirun (Open MPI) 5.0.0" PRTE_MCA_prte_default_hostfile
}

test_mpirun_words() {
  create_stub print_variable 'echo "$VARIABLE"'
  MINIBEM=$(command -v print_variable) MPIRUN="env 'VARIABLE=a b' ${MPIRUN:-mpirun}" \
    assert_lines "a b|a b|a b" run_with_timeout "$run/launch" 3 1 solve
  create_stub "my mpirun" 'echo "$1 $2"'
  MPIRUN=$(command -v "my mpirun") assert_lines "-n 3" "$run/launch" 3 1 solve
  MPIRUN="no-such-mpirun -v" assert_exit_status 2 "$run/launch" 1 1 solve
  MPIRUN="mpirun 'hosts" assert_exit_status 2 "$run/launch" 1 1 solve
}

check "launch turns Intel MPI's pinning off, unless the user sets it" test_intel_pinning
check "launch passes the host file to Open MPI 5" test_host_file
check "MPIRUN holds arguments, or a path with a space" test_mpirun_words

test_demo() {
  run_with_timeout "$run/demo"
  assert_json "$tree/build/demo/tasks.json" '.valid, .runs[0].mode == "tasks"'
}

# test_scaling STUDY MATRIX TRIANGLES: those of the runs on 1, 2 and 3 ranks.
test_scaling() {
  REPETITIONS=1 OUTPUT="$1 $2" run_with_timeout "$run/scaling" 3 1 "$1" sphere:4 "$2" --products 2
  assert_json <(cat "$1 $2"/ranks-*.json) "map(.mesh.triangles) == [$3]" --slurp
  test -s "$1 $2/scaling.html"
}

# print_step_sizes SCRIPT ARGUMENT...: the size of each step, in a job of 2 nodes x 2 tasks x 3 CPUs.
print_step_sizes() {
  create_stub srun 'echo "$*" | grep -oE -- "--(nodes|ntasks|cpus-per-task)=[0-9]+" | cut -d= -f2 | xargs
    for argument; do [ "$previous" != --report ] || echo "{\"runs\": []}" >"$argument"; previous=$argument; done'
  create_stub scontrol 'echo "MpiDefault = pmix"'
  cp "$run/$1" spooled
  REPETITIONS=1 SLURM_SUBMIT_DIR=$tree SLURM_JOB_NUM_NODES=2 SLURM_NTASKS=4 \
    SLURM_CPUS_PER_TASK=3 ./spooled "${@:2}" | grep '^[0-9]'
}

check "demo" test_demo
check "launch passes on the program's status" assert_exit_status 2 run_with_timeout "$run/launch" 2 1 solve --no-such
check "launch refuses a bad count" assert_exit_status 2 "$run/launch" 0 1 solve
check "strong scaling" test_scaling strong dense 128,128,128
check "weak scaling, dense" test_scaling weak dense 128,200,200
check "weak scaling, compressed" test_scaling weak compressed 128,288,392
check "weak scaling refuses a mesh file" assert_exit_status 2 "$run/scaling" 2 1 weak part.stl dense
check "job.sbatch fills the job" assert_lines "2 4 3" print_step_sizes job.sbatch solve
check "scaling.sbatch fills the fewest nodes" \
  assert_lines "1 1 1|1 1 3|1 2 3|2 4 3" print_step_sizes scaling.sbatch strong sphere:4 dense
check "scaling.sbatch takes a list of rank counts" \
  assert_lines "1 1 1|1 2 3|2 3 3" print_step_sizes scaling.sbatch 2,3 strong sphere:4 dense

# print_srun_option NAME RANKS THREADS: on a site with the MPI plugins $PLUGINS and the default $SITE_MPI.
print_srun_option() {
  create_stub scontrol 'echo "MpiDefault              = ${SITE_MPI:-none}"'
  create_stub srun '[ "$1" = --mpi=list ] && echo "$PLUGINS" || printf "%s\n" "$@"'
  LAUNCHER=srun "$run/launch" "$2" "$3" solve | sed -n "s/^--$1=//p"
}

test_step_node_count() {
  local expected nodes tasks cpus ranks threads
  while read -r expected nodes tasks cpus ranks threads; do
    SLURM_JOB_NUM_NODES=$nodes SLURM_NTASKS=${tasks#-} SLURM_JOB_CPUS_PER_NODE=$cpus \
      assert_lines "$expected" print_srun_option nodes "$ranks" "$threads"
  done <<'END'
1 1 - 32 2 1
2 2 - 32(x2) 8 4
2 4 - 32(x4) 2 1
1 2 8 4(x2) 4 1
2 2 8 4(x2) 2 4
3 3 24 4(x2),16 3 4
END
}

test_mpi_plugin() {
  export SLURM_JOB_NUM_NODES=1 PLUGINS="none pmi2 pmix"
  assert_lines pmix print_srun_option mpi 1 1
  SITE_MPI='(null)' assert_lines pmix print_srun_option mpi 1 1
  SITE_MPI=cray_shasta assert_lines "" print_srun_option mpi 1 1
  SLURM_MPI_TYPE=pmi2 assert_lines "" print_srun_option mpi 1 1
  PLUGINS="none pmi2" assert_lines "" print_srun_option mpi 1 1
}

test_tasks_per_node() {
  create_stub scontrol 'echo "MpiDefault = pmix"'
  create_stub srun 'echo "$1 $2"'
  MINIBEM_ROOT=$tree SLURM_JOB_NUM_NODES=2 SLURM_NTASKS_PER_NODE=3 \
    assert_lines "--nodes=2 --ntasks=6" "$run/job.sbatch" solve
}

check "a step takes the nodes that its ranks and threads need" test_step_node_count
check "srun gets pmix only if neither the user nor the site chose" test_mpi_plugin
check "job.sbatch counts --ntasks-per-node" test_tasks_per_node
check "LAUNCHER=srun needs a job" assert_exit_status 2 env LAUNCHER=srun "$run/launch" 1 1 solve

# ---- Output directories ----

# Replaces the launchers with a stub that writes its arguments to each output file.
create_study_tree() {
  cd "$(mktemp -d "$scratch/study.XXXXXX")"
  cp -R "$run" run
  mkdir build
  cat >build/minibem <<'END'
#!/bin/sh
# Its Nth call takes the Nth of $SECONDS_LIST, and fewer ranks than $MIN_RANKS have too little memory.
echo "$*" >>calls
[ "$1" = plot ] || [ "$3" = plot ] || [ "$1" -ge "${MIN_RANKS:-1}" ] || { echo "${ERROR:-out of memory}" >&2 && exit 3; }
for argument; do
  case $previous in --report | --output)
    jq -n --arg command "$RUN $*" --argjson call "$(wc -l <calls)" "([$SECONDS_LIST][\$call - 1] // 1) as \$seconds | [${RUNS:-{\}}]"' as $runs
      | {$command, options: {"compute-tasks": ($command | contains("--compute-tasks"))},
         runs: [$runs[] | {bytes_per_product: 1e6, efficiency: {transfer: 1},
           seconds: {product: $seconds, compute_only: 1, communication_only: 1}} * .]}' >"$argument" ;;
  esac
  [ "$argument" != --no-such ] || exit 2
  previous=$argument
done
END
  chmod +x build/minibem
  cp build/minibem run/launch
  cp build/minibem run/cluster
}

test_second_study() {
  create_study_tree
  RUN=first run/scaling 2 1 strong sphere:4 dense
  RUN=second run/scaling 2 1 strong sphere:4 dense --wavenumber 2
  RUN=third run/scaling 2 2 strong sphere:4 dense
  RUN=again run/scaling 2 1 strong sphere:4 dense --wavenumber 2
  grep -q first build/strong-scaling/ranks-2.json
  grep -q again build/strong-scaling-2/ranks-2.json
  grep -q third build/strong-scaling-3/scaling.html
}

test_named_output() {
  create_study_tree
  export OUTPUT="my study"
  mkdir other
  touch part.stl other/part.stl
  RUN=first run/scaling 1 1 strong part.stl dense
  RUN=again run/scaling 1 1 strong ./part.stl dense
  cd other
  OUTPUT="../my study" assert_exit_status 2 ../run/scaling 1 1 strong part.stl dense
  grep -q again "../my study/ranks-1.json"
}

test_unrecorded_study() {
  create_study_tree
  mkdir build/weak-scaling
  echo old >build/weak-scaling/ranks-1.json
  run/scaling 1 1 weak sphere:4 dense
  assert_lines old cat build/weak-scaling/ranks-1.json
  test -s build/weak-scaling-2/ranks-1.json
}

test_failed_study() {
  create_study_tree
  export OUTPUT=study
  assert_exit_status 2 run/scaling 1 1 strong --no-such dense
  run/scaling 1 1 strong sphere:4 dense
}

test_second_scenarios() {
  create_study_tree
  export VECTORS=1 SCENARIOS=shares
  RUN=first PERCENTS=50 run/scenarios
  RUN=second PERCENTS="20 50" run/scenarios
  RUN=again PERCENTS=50 run/scenarios
  grep -q again build/scenarios/50-percent.json
  grep -q second build/scenarios-2/50-percent.json
  assert_lines 2 grep -c percent build/scenarios-2/table.md
}

test_rank_list() {
  create_study_tree
  export OUTPUT=study REPETITIONS=1
  run/scaling 3,48 1 weak sphere:10 blas
  assert_lines "3 sphere:10|48 sphere:20" awk '$3 == "bench" { print $1, $5 }' calls
  local list
  for list in 4,2 2,2 2,,4 2,x ""; do assert_exit_status 2 run/scaling "$list" 1 strong sphere:4 dense; done
}

test_median_repetition() {
  create_study_tree
  OUTPUT=study SECONDS_LIST=9,3,10,1,15,2 run/scaling 2 1 strong sphere:4 dense
  assert_json <(cat study/ranks-*.json) 'map(.runs[0] | [.seconds.product, .spread]) == [[10, 0.5], [2, 0.5]]' --slurp
}

test_first_fitting_count() {
  create_study_tree
  export MIN_RANKS=3 OUTPUT=study REPETITIONS=2
  run/scaling 8 1 strong sphere:4 dense
  assert_lines "1|2|4|4|8|8" awk '$3 == "bench" { print $1 }' calls
  assert_lines "study/ranks-4.json|study/ranks-8.json" compgen -G 'study/ranks-*'
  ERROR="cannot write" assert_exit_status 3 run/scaling 8 1 strong sphere:4 dense
  OUTPUT=small assert_exit_status 3 run/scaling 2 1 strong sphere:4 dense
}

# The runs are unlimited and limited in turns. A share of 20% of 1 s of computation is 0.25 s for 8 Mbit.
test_scenario_table() {
  create_study_tree
  SCENARIOS=shares PERCENTS=20 REPETITIONS=3 SECONDS_LIST=1,2,1,4,1,1.25 RUNS='
    {mode: "tasks", algorithm: "ring", chunks: 4, groups: 1, overlap: (1 / $seconds), overlap_uncertainty: 0.02},
    {mode: "polling", overlap_uncertainty: 0.4}, {mode: "serialized"}' run/scenarios >out
  assert_lines "32000000bit|32000000bit|32000000bit|50gbit|50gbit|50gbit" awk '/--algorithm recursive-doubling/ { print $2 }' calls
  grep -F '| 32 | 50 (misses 20) | tasks | ring | 4 x 1 | 2000 (1250 to 4000) | 50 (25 to 80) ±2 | 1 (1 to 1) | 0.5 (0.25 to 0.8) |' out
  grep 'polling .* left out: the noise is ±40' out
  grep 'serialized .* left out: too few products' out
}

# assert_conclusion TEXT NONBLOCKING POLLING TASKS: the modes' seconds, each uncertain by 0.02.
assert_conclusion() {
  SCENARIOS=tasks COMPUTE_TASKS=8 RUNS="{nonblocking: $2, polling: $3, tasks: $4} | to_entries[]
    | {mode: .key, seconds: {product: .value}, overlap_uncertainty: 0.02}" run/scenarios >out
  grep -Fx -- "- 33% communication, 8 compute tasks: $1" out
}

test_scenario_conclusion() {
  create_study_tree
  assert_conclusion 'tasks wins; polling takes 1.04 times as long; nonblocking takes 1.5 times as long.' 1.5 1.04 1
  assert_conclusion 'polling and tasks tie within the uncertainty; nonblocking takes 1.5 times as long.' 1.5 1 1.02
  grep -E '^2 1600[0-9]{4}bit .*--mode nonblocking,polling,tasks --compute-tasks 8$' calls
  SCENARIOS=other assert_exit_status 2 run/scenarios
  PERCENTS=100 assert_exit_status 2 run/scenarios
}

check "a study takes a list of rank counts" test_rank_list
check "a study takes the median of its repetitions" test_median_repetition
check "a study starts at the first count that has enough memory" test_first_fitting_count
check "scenarios tabulate medians, and say why a figure is left out" test_scenario_table
check "scenarios name a winner only beyond the uncertainty" test_scenario_conclusion
check "a study replaces its own results, and no others" test_second_study
check "a study refuses an OUTPUT that another command owns" test_named_output
check "a study keeps results that have no command.txt" test_unrecorded_study
check "a study that fails without results leaves its directory free" test_failed_study
check "scenarios replace their own results, and no others" test_second_scenarios

# ---- The emulated network ----

# test_rate_limit NODES: at 8mbit a byte takes a microsecond. The limit lets a first 18 KiB pass at once.
test_rate_limit() {
  OMP_NUM_THREADS=2 run_with_timeout "$run/cluster" "$1" 8mbit bench --mesh sphere:8 --wavenumber 2 \
    --vectors 8 --products 3 --report "slow link.json"
  assert_json "slow link.json" '.valid,
    (.runs[] | .bytes_per_product >= 65536, .seconds.product >= (.bytes_per_product - 18432) / 1e6)'
}

test_missing_namespaces() {
  create_stub unshare 'echo "Operation not permitted" >&2; exit 1'
  assert_exit_status 77 "$run/cluster" 2 1gbit solve
}

check "cluster refuses a rate without a unit" assert_exit_status 2 "$run/cluster" 2 100 solve
check "cluster says when there are no namespaces" test_missing_namespaces
if reason=$(get_cluster_skip_reason); then
  skip "cluster" "$reason"
else
  check "cluster limits the rate of 2 nodes" test_rate_limit 2
  check "cluster limits the rate of 3 nodes" test_rate_limit 3
fi

# ---- Set-up and the test runner ----

# print_requested_packages PACKAGE...: those of them that setup would ask apt to install.
print_requested_packages() {
  create_stub sudo '"$@"'
  create_stub apt-get 'echo "apt-get $*"'
  "$run/setup" "$@" | grep '^apt-get .* install ' | grep -owF "$(printf '%s\n' "$@")"
}

# assert_totals LINE STATUS SCRIPT: the runner's closing line and status, with that one test script.
assert_totals() {
  printf '. "%s"\n%s\n' "$tree/tests/lib.sh" "$3" >"$tree/tests/only.sh"
  assert_exit_status "$2" "$tree/tests/run" >runner.log
  assert_lines "$1" tail -n 1 runner.log
}

test_suite_selection() {
  create_stub test_first 'echo "ok 1 - a"'
  echo 'echo "ok      a"; echo "ok      b"' >"$tree/tests/only.sh"
  SUITES=unit "$tree/tests/run" "$(command -v test_first)" | grep '^1 passed'
  EXCLUDED_SUITES=unit "$tree/tests/run" "$(command -v test_first)" | grep '^2 passed'
  EXCLUDED_SUITES=only "$tree/tests/run" "$(command -v test_first)" | grep '^1 passed'
  SUITES=no_such assert_exit_status 2 "$tree/tests/run"
}

check "setup asks only for what is missing" assert_lines no-such print_requested_packages jq no-such
check "the runner counts" assert_totals "1 passed, 0 failed, 1 skipped" 0 "check a true; skip b why"
check "the runner counts a failure" assert_totals "0 passed, 1 failed, 0 skipped" 1 \
  "f() { echo ok then; false; true; }; check a f"
check "the runner leaves out EXCLUDED_SUITES" test_suite_selection
check "a script that dies fails" assert_totals "1 passed, 1 failed, 0 skipped" 1 "check a true; false"
check "a script that checks nothing fails" assert_totals "0 passed, 1 failed, 0 skipped" 1 true
