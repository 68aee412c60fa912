# @package _global_
# the project's own study: programs and prose on GSM-Hard
defaults:
  - override /bench: gsm_hard
  - override /model: smollm3_3b

limit: 200
seed: 0
results_dir: results/runs/study
model:
  thinking: false

claims:
  - {method: pot, beats: cot, bench: gsm_hard}
  - {method: pal, beats: cot, bench: gsm_hard}
  - {method: coc, beats: cot, bench: gsm_hard}
  - {method: coc, beats: coc/python, bench: gsm_hard}
  - {method: tool, beats: cot, bench: gsm_hard}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: cot,pot,pal,coc,coc/python,tool
