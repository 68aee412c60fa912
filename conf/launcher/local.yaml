# @package _global_
# a process for each shard on this machine, through Submitit; for model servers
defaults:
  - override /hydra/launcher: submitit_local

hydra:
  launcher:
    timeout_min: 10080
