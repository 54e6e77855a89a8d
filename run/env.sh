# shellcheck shell=bash disable=SC2034
# Sourced by every script that starts the program.

# The top of the source tree.
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")

# The program. The Makefile exports the one that it has built.
MINIBEM=$(readlink -m "${MINIBEM:-$root/build/minibem}")
export MINIBEM
tools=$(dirname "$MINIBEM") # where the programs of run/benchmark/*.c are built

# Open MPI refuses to run as root without these two. Containers often have no other user.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Otherwise OpenBLAS starts threads that minibem never uses, and they spin while it begins.
export OPENBLAS_NUM_THREADS=1

# Sets the array $mpirun to the command in MPIRUN, and $open_mpi_version to its major version, which is
# empty for another MPI. MPIRUN is the path of a program, or words that are quoted as in a shell.
parse_mpirun() {
  mpirun=("${MPIRUN:-mpirun}")
  if ! command -v "${mpirun[0]}" >/dev/null; then
    xargs true <<<"${mpirun[0]}" 2>/dev/null || die 2 "MPIRUN has an unmatched quote: $MPIRUN"
    mapfile -d '' -t mpirun < <(xargs printf '%s\0' <<<"${mpirun[0]}")
    command -v "${mpirun[0]}" >/dev/null ||
      die 2 "cannot find the launcher '${mpirun[0]}': load an MPI module, or set MPIRUN"
  fi
  open_mpi_version=
  if [[ $("${mpirun[@]}" --version 2>&1 </dev/null) =~ ("Open MPI"|OpenRTE)\)\ ([0-9]+) ]]; then
    open_mpi_version=${BASH_REMATCH[2]}
  fi
}

# As parse_mpirun, and configures the launcher to allow any number of ranks and to leave them unbound,
# unless the user chose a binding. That is MPICH's default. Open MPI's binding ignores both
# OMP_NUM_THREADS and the inherited mask, and even without it the hwloc component would widen that mask.
find_mpirun() {
  parse_mpirun
  [[ ${!I_MPI_PIN*} ]] || export I_MPI_PIN=off
  [[ $open_mpi_version ]] || return 0
  [[ ${mpirun[*]:1} =~ -(bind-to|rankfile|cpu-set|cpu-list)|:[pP][eE]= ]] || mpirun+=(--bind-to none --mca rtc ^hwloc)
  [[ ${mpirun[*]:1} =~ (oversubscribe|OVERSUBSCRIBE) ]] || mpirun+=(--oversubscribe)
  mpirun+=(-x OMP_NUM_THREADS)
  # Open MPI 5 reads the host file's name from another variable.
  if [[ ${OMPI_MCA_orte_default_hostfile:-} ]]; then
    export PRTE_MCA_prte_default_hostfile=${PRTE_MCA_prte_default_hostfile:-$OMPI_MCA_orte_default_hostfile}
  fi
}

# die STATUS MESSAGE
die() {
  echo "${0##*/}: $2" >&2
  exit "$1"
}

# Prints the comment that opens the running script, and fails.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

# require_counts VALUE...: each must be a positive integer.
require_counts() {
  local value
  for value; do
    [[ $value =~ ^[1-9][0-9]{0,8}$ ]] || die 2 "expected a positive integer, not '$value'"
  done
}

require_program() {
  [[ -x $MINIBEM ]] || die 2 "there is no program $MINIBEM: run make, or set MINIBEM"
}
