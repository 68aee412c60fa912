# What Hydra's launcher sweeps over: the numbers of the shards that are already planned.
defaults:
  - _self_
  - launcher: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

job: ???
gpus: ???

hydra:
  job:
    name: harness
    chdir: false
  output_subdir: null
