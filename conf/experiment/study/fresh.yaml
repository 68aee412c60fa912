# @package _global_
# the project's own study: generated problems of three sizes
defaults:
  - override /bench: fresh
  - override /model: smollm2_1_7b

limit: 60
seed: 0
results_dir: results/runs/study

claims:
  - {method: coc, beats: cot, bench: fresh}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      bench.size: 3,6,12
      method: cot,coc
