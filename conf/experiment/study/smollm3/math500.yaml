# @package _global_
# the project's own study: programs and prose on MATH-500
defaults:
  - override /bench: math500
  - override /model: smollm3_3b

limit: 100
seed: 0
results_dir: results/runs/study
model:
  thinking: false

claims:
  - {method: pot, beats: cot, bench: math500}
  - {method: tool, beats: cot, bench: math500}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: cot,pot,tool
