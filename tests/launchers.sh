#!/usr/bin/env bash
# Launchers that do not match the MPI library, and the variables that SLURM leaves in a shell.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$scratch"

solve=(solve --mesh sphere:2 --report report.json)
allocation=(SLURM_JOBID=1 SLURM_JOB_ID=1 SLURM_NODELIST=localhost SLURM_NTASKS=2 SLURM_PROCID=0)
step=("${allocation[@]}" SLURM_STEP_ID=0 SLURM_STEPID=0 SLURM_STEP_NUM_TASKS=2)
interactive_shell=("${step[@]}" SLURM_PTY_PORT=1 SLURM_TASK_PID=$$)

# assert_launch_refused LAUNCHER...: isolated singletons would race for one session directory.
assert_launch_refused() {
  unset OMPI_MCA_ess_singleton_isolated
  rm -f report.json
  OMPI_MCA_orte_execute_quiet=1 assert_error 2 'started 2 processes.* has 1' \
    run_with_timeout "$@" "$MINIBEM" "${solve[@]}"
  [[ ! -e report.json ]]
}

if ldd "$MINIBEM" | grep libmpich >/dev/null; then
  other_launcher=(mpirun.openmpi --oversubscribe)
else
  other_launcher=(mpiexec.mpich)
fi
if type -P "${other_launcher[0]}" >/dev/null; then
  check "another MPI's launcher is refused" assert_launch_refused "${other_launcher[@]}" -n 2
  check "it may start one process" run_with_timeout "${other_launcher[@]}" -n 1 "$MINIBEM" "${solve[@]}"
else
  skip "another MPI's launcher" "no ${other_launcher[0]}"
fi
check "a SLURM step without PMI is refused" assert_launch_refused env "${step[@]}"

# test_one_rank VARIABLE=VALUE...
test_one_rank() {
  OMP_NUM_THREADS=1 run_with_timeout env "$@" "$MINIBEM" "${solve[@]}"
  assert_json report.json '.valid, .machine.ranks == 1'
}
check "a plain run in a batch script has one rank" test_one_rank "${allocation[@]}"
check "so has a step of one task" test_one_rank "${step[@]}" SLURM_STEP_NUM_TASKS=1
check "so has a plain run in the shell of srun --pty" test_one_rank "${interactive_shell[@]}"

test_mpirun_in_step() {
  SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=3 run_with_mpi 2 1 "${solve[@]}"
  assert_json report.json '.valid, .machine.ranks == 2'
}
check "mpirun takes precedence over the step that it runs in" test_mpirun_in_step

# An MPI_Init would fail on the PMI descriptor, or on the unknown component.
test_commands_without_mpi() {
  local run=(run_with_timeout env "${step[@]}" PMI_SIZE=2 PMI_RANK=0 PMI_FD=99 OMPI_MCA_pml=none "$MINIBEM")
  "${run[@]}" --version | grep ^minibem
  "${run[@]}" solve --help | grep -e --mesh
  "${run[@]}" compare report.json report.json | grep agree
  "${run[@]}" plot report.json --output page.html
  test -s page.html
  [[ $(run_on_three_ranks compare report.json report.json | grep -c agree) == 1 ]]
}
check "--help, --version, compare and plot do not start MPI" test_commands_without_mpi
