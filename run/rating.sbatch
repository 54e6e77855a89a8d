#!/usr/bin/env bash
# usage: sbatch [SBATCH-OPTION...] run/rating.sbatch [OPTION...]
# Runs the rated benchmark of docs/run-rules.md on the whole job, and writes rating-JOB_ID.json:
#   sbatch -A ACCOUNT -p PARTITION -N 4 --ntasks-per-node 2 -c 16 --exclusive run/rating.sbatch
# SLURM runs a copy of this file, so submit from the top of the source tree or set MINIBEM_ROOT.
#SBATCH --job-name=minibem-rating
#SBATCH --output=rating-%j.txt
#SBATCH --time=30
#SBATCH --threads-per-core=1

root=${MINIBEM_ROOT:-$SLURM_SUBMIT_DIR}
exec bash "$root/run/job.sbatch" bench "$root/inputs/rating.ini" --report "rating-$SLURM_JOB_ID.json" "$@"
