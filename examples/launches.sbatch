#!/bin/bash
# Repeated launches of one scenario, for `mpibench score` and `mpibench links`.
#
#   sbatch --nodes 64 --ntasks-per-node 128 launches.sbatch SYSTEM [SCENARIO [LAUNCHES]]
#
# Results go to results/SYSTEM/. Load your MPI's module first, and have mpibench on PATH. Where
# srun can't start your MPI, set LAUNCHER, for example to "mpirun --bind-to core".
#
#SBATCH --job-name=mpibench
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=01:00:00

set -euo pipefail

system=${1:?usage: sbatch launches.sbatch SYSTEM [SCENARIO [LAUNCHES]]}
scenario=${2:-procurement}
launches=${3:-5}
read -ra launcher <<<"${LAUNCHER:-srun --cpu-bind=cores}"

# Each launch is a sample of its own: new processes, new connections, new pages. The two --expect
# flags stop a launch whose ranks did not find each other, or all landed on one node.
for ((launch = 1; launch <= launches; ++launch)); do
  "${launcher[@]}" mpibench --scenario "$scenario" --system "$system" \
    --expect-ranks "$SLURM_NTASKS" --expect-nodes "$SLURM_JOB_NUM_NODES" \
    --tag "job=$SLURM_JOB_ID" --output "results/$system/$SLURM_JOB_ID-$launch.csv"
done
