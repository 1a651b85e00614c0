# shellcheck shell=bash
# Functions that print ads, in the place of condor_status, condor_q and condor_history.

# slots NAME COUNT [LINE]...: free partitionable machines of 24 cores, unless the lines say otherwise.
slots() {
  local number
  for number in $(seq "$2"); do
    printf '%s\n' "Name = \"$1$number\"" 'Cpus = 24' 'Memory = 96000' 'PartitionableSlot = true' 'SlotWeight = Cpus' \
      'State = "Unclaimed"' 'Requirements = Cpus >= TARGET.RequestCpus' "${@:3}" '' | awk '
        { line[$1] = $0; if (!seen[$1]++) order[++count] = $1 }
        END { for (i = 1; i <= count; i++) print line[order[i]] }'
  done
}

# queue CLUSTER COUNT OWNER REQUIREMENTS [LINE]...: idle jobs of one core.
queue() {
  local number
  for number in $(seq 0 $(($2 - 1))); do
    printf '%s\n' "ClusterId = $1" "ProcId = $number" "Owner = \"$3\"" "User = \"$3@example.org\"" 'JobStatus = 1' \
      'RequestCpus = 1' "Requirements = $4" "${@:5}" ''
  done
}
