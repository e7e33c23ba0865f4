# Chosen with --workflow-profile slurm, in place of the default profile. See docs/cluster.md.
executor: slurm
jobs: 50
local-cores: 2
scheduler: greedy
retries: 2
latency-wait: 60
rerun-incomplete: true
show-failed-logs: true
slurm-status-command: squeue # works without Slurm's accounting
rerun-triggers: [mtime] # each step's settings file follows all else
