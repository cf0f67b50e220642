#!/bin/bash
# Repeated launches of one scenario, for `mpibench score` and `mpibench links`.
#
#   sbatch --nodes 64 --ntasks-per-node 128 launches.sbatch SYSTEM [SCENARIO [LAUNCHES [FLAG...]]]
#   sbatch --nodes 64 --ntasks-per-node 128 launches.sbatch bid-a procurement 5
#
# The flags go to mpibench.
# If the job is cancelled or runs out of time, submit the same command again: it finishes that job's
# launches. After a job that ended well, the same command adds as many new ones.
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

# Until a job is complete, the file FIRST.LATEST.unfinished holds what was asked of it. Those are the
# ids of the job that began it, which names the results, and of the one that last worked on it.
folder=results/$system
request="$scenario $launches ${expected[*]} ${*:4}"
job=$SLURM_JOB_ID
mkdir -p "$folder"
for marker in "$folder"/*.unfinished; do
  [[ -f $marker && $(<"$marker") == "$request" ]] || continue
  IFS=. read -r first latest _ <<<"${marker##*/}"
  if [[ $latest != "$SLURM_JOB_ID" ]]; then
    queued=$(squeue --noheader --format %A) || break
    if grep -qx "$latest" <<<"$queued"; then continue; fi
    mv "$marker" "$folder/$first.$SLURM_JOB_ID.unfinished" || continue
  fi
  job=$first
  break
done
marker=$folder/$job.$SLURM_JOB_ID.unfinished
echo "$request" >"$marker"

# Each launch is a sample of its own: new processes, new connections, new pages. With --resume, it
# measures only what its file lacks.
for ((launch = 1; launch <= launches; ++launch)); do
  "${launcher[@]}" mpibench --scenario "$scenario" --system "$system" "${expected[@]}" --resume \
    --tag "job=$job" --output "$folder/$job-$launch.csv" --launch "$launch/$launches" "${@:4}"
done
rm "$marker"
