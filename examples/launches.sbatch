#!/bin/bash
# Repeated launches of one scenario, for `mpibench score` and `mpibench links`.
#
#   sbatch --nodes 64 --ntasks-per-node 128 launches.sbatch SYSTEM [SCENARIO [LAUNCHES [FLAG...]]]
#   sbatch --nodes 64 --ntasks-per-node 128 launches.sbatch bid-a procurement 5
#
# The flags go to mpibench.
# Results go to results/SYSTEM/. Load your MPI's module first, and have mpibench on PATH. Many
# MPIs need srun's --mpi=pmix: set SLURM_MPI_TYPE=pmix (`srun --mpi=list` shows the choices). Where
# srun can't start your MPI, set LAUNCHER, for example to "mpirun --bind-to core".
#
#SBATCH --job-name=mpibench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=01:00:00

set -euo pipefail

system=${1:?usage: sbatch launches.sbatch SYSTEM [SCENARIO [LAUNCHES [FLAG...]]]}
scenario=${2:-procurement}
launches=${3:-5}
read -ra launcher <<<"${LAUNCHER:-srun --cpu-bind=cores --kill-on-bad-exit=1}"

# These flags stop a launch whose ranks did not find each other, or all landed on one node. Slurm
# sets SLURM_NTASKS only where the job asked for a number of tasks.
expected=(--expect-nodes "$SLURM_JOB_NUM_NODES")
[[ -z ${SLURM_NTASKS:-} ]] || expected+=(--expect-ranks "$SLURM_NTASKS")

# Each launch is a sample of its own: new processes, new connections, new pages. With --resume, a
# requeued job measures only what its files lack.
for ((launch = 1; launch <= launches; ++launch)); do
  "${launcher[@]}" mpibench --scenario "$scenario" --system "$system" "${expected[@]}" --resume \
    --tag "job=$SLURM_JOB_ID" --output "results/$system/$SLURM_JOB_ID-$launch.csv" \
    --launch "$launch/$launches" "${@:4}"
done
