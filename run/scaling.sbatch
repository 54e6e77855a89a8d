#!/usr/bin/env bash
# usage: sbatch [SBATCH-OPTION...] run/scaling.sbatch [RANKS] strong|weak MESH dense|compressed|blas [OPTION...]
# Runs the study of run/scaling, by default from one task up to the whole job:
#   sbatch -A ACCOUNT -p PARTITION -N 8 -c 16 run/scaling.sbatch weak sphere:64 dense
# SLURM runs a copy of this file, so submit from the top of the source tree or set MINIBEM_ROOT.
#SBATCH --job-name=minibem-scaling
#SBATCH --time=30
#SBATCH --threads-per-core=1

[[ ${1:-} == [0-9]* ]] || set -- "${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}" "$@"
LAUNCHER=srun exec "${MINIBEM_ROOT:-$SLURM_SUBMIT_DIR}/run/scaling" "$1" "${SLURM_CPUS_PER_TASK:-1}" "${@:2}"
