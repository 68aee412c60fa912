# @package _global_
# the project's own study: MBPP and MBPP-ET
defaults:
  - override /bench: mbpp_et
  - override /model: smollm2_360m

limit: 50
seed: 0
results_dir: results/runs/study

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,best_of_n/four_attempts,self_debug/four_attempts,egcfg/study
