cores: all
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
rerun-triggers: [mtime] # each step's settings file follows all else
