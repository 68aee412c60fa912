# @package _global_
# the project's own study: five problems from each DS-1000 library
defaults:
  - override /bench: ds1000
  - override /model: smollm2_360m

limit: 35
seed: 0
results_dir: results/runs/study

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,egcfg/study
