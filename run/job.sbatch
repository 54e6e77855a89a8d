#!/usr/bin/env bash
# usage: sbatch [SBATCH-OPTION...] run/job.sbatch ARGUMENT...
# Runs `minibem ARGUMENT...` with a rank for each task of the job and a thread for each of its CPUs:
#   sbatch -A ACCOUNT -p PARTITION -N 4 --ntasks-per-node 2 -c 16 run/job.sbatch solve CASE.ini
# With GPUs, the ranks of a node take them in turn:
#   sbatch -N 4 --ntasks-per-node 4 --gpus-per-node 4 -c 8 run/job.sbatch solve CASE.ini --device gpu
# SLURM runs a copy of this file, so submit from the top of the source tree or set MINIBEM_ROOT.
#SBATCH --job-name=minibem
#SBATCH --time=30
#SBATCH --threads-per-core=1

LAUNCHER=srun exec "${MINIBEM_ROOT:-$SLURM_SUBMIT_DIR}/run/launch" \
  "${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}" "${SLURM_CPUS_PER_TASK:-1}" "$@"
