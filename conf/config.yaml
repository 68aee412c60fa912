defaults:
  - _self_
  - method: coc
  - bench: fresh
  - model: smollm2_1_7b
  - sandbox: auto
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

limit: null # this many problems in all, drawn by seed and spread evenly over the tasks
ids: null # exactly these problems: ids=[navigate/3,navigate/17]
samples: 1 # solutions per problem, for pass@k; needs a method that samples, as with method.temperature=0.8
seed: 0 # fixes the order of the problems and all sampling
budget:
  tokens: null # per problem: generated plus prompt tokens, a repeated prefix charged once
  spare_first: false # let the first attempt finish whatever it costs; tables show budget=N+
  total_cost: null # in dollars, for the whole command and all that its runs have spent before
  total_tokens: null # likewise, of prompts and replies
control: false # also run each method's control at equal tokens, or only that of some: control=[coc]
claims: [] # judged when the command ends: claims=[{method:coc,beats:cot}]
protocol: visible # or oracle: draw attempts until one passes the scoring tests, labelled as such
concurrency: 64 # problems at once
cache: true # reuse replies from earlier runs (kept in $HARNESS_CACHE, or your cache folder)
rerun: false # start afresh, moving the old run to <results_dir>/superseded/
stop_early: true # exit 2 if the first 16 problems are all cut off or hold no answer
shards: 1 # split each job into this many, for a launcher to spread
shard: null # do only this one, counting from 0
gpus: 1 # for each job that a launcher starts
data_dir: ${oc.env:HARNESS_DATA,null} # a local copy of the data (default: $HARNESS_DATA, else download)
results_dir: results/runs # where runs go

# The run folder is the only output.
hydra:
  output_subdir: null
  run:
    dir: .
  job:
    chdir: false
