#!/bin/bash
# Runs POET and its watcher in one Slurm job, which requeues itself from a checkpoint until the run
# has finished. Give your site's options to sbatch, or copy this file and change them here.
#
#   sbatch --ntasks=128 --time=12:00:00 poet.sbatch input.i [Block/parameter=value ...] [--recover]
#
# Results go to the input's name with _out, unless Outputs/file_base= is on this command line.
# The environment may set:
#
#   POET           the simulator                    (poet-opt)
#   POET_LAUNCHER  what starts the ranks            (mpiexec; or such as "srun --mpi=pmix")
#   POET_TOOLS     the watcher; empty for none      (poet-tools)
#   POET_FIELDS    the fields that it draws         (dissolved totals, solids and pH)
#
#SBATCH --job-name=poet
#SBATCH --requeue
#SBATCH --open-mode=append
# The warning must leave time for a step, a checkpoint and the last of the drain
#SBATCH --signal=B:USR1@300

set -u
input=${1:?usage: sbatch poet.sbatch input.i [Block/parameter=value ...]}
shift
read -ra launcher <<<"${POET_LAUNCHER:-mpiexec}"
read -ra tools <<<"${POET_TOOLS-poet-tools}"
read -ra fields <<<"${POET_FIELDS:-}"

base=${input%.i}_out
arguments=()
recovery=()
while (($# > 0)); do
  case $1 in
    Outputs/file_base=*) base=${1#*=} ;;
    --recover=*) recovery=("$1") ;;
    --recover)
      recovery=("$1")
      if (($# > 1)) && [[ $2 != -* && $2 != *=* ]]; then
        shift
        recovery+=("$1")
      fi
      ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
report=${base}_report.json

if ((${SLURM_RESTART_COUNT:-0} > 0)); then
  for checkpoint in "$base"_cp/poet_*.h5; do
    # One that is older than step 0 belongs to an earlier run
    [[ -e $checkpoint && ! $checkpoint -ot ${base}_000000.h5 ]] && recovery=(--recover)
  done
fi

"${launcher[@]}" "${POET:-poet-opt}" -i "$input" "${arguments[@]}" "Outputs/file_base=$base" \
  "${recovery[@]}" &
run=$!
trap 'kill -USR1 "$run"' USR1
# After scancel or preemption, whether the job runs again is for Slurm to say
cancelled=
trap 'cancelled=yes' TERM

if ((${#tools[@]} > 0)); then
  nice "${tools[@]}" watch --pid "$run" -- "$base" "${fields[@]}" &
fi

# A signal ends `wait` early
while kill -0 "$run" 2>/dev/null; do wait "$run"; done
wait "$run"
status=$?

if ((status == 0)) && [[ -z $cancelled ]] && grep -q '^  "status": "stopped"' "$report"; then
  echo "Requeueing job $SLURM_JOB_ID to continue from its checkpoint"
  scontrol requeue "$SLURM_JOB_ID" || status=1
fi
wait
exit "$status"
