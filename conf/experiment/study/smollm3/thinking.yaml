# @package _global_
# the project's own study: programs and tools on GSM-Hard, with thinking on
defaults:
  - override /bench: gsm_hard
  - override /model: smollm3_3b

limit: 50
seed: 0
results_dir: results/runs/study
model:
  thinking_tokens: 4096

claims:
  - {method: pot, beats: cot, bench: gsm_hard}
  - {method: tool, beats: cot, bench: gsm_hard}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: cot,pot,tool
