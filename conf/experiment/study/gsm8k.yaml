# @package _global_
# the project's own study: GSM8K
defaults:
  - override /bench: gsm8k
  - override /model: smollm2_1_7b

limit: 200
seed: 0
results_dir: results/runs/study

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot/paper,pal/paper,coc/paper
