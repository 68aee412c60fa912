# @package _global_
# the project's own study: ten problems from each BBH task
defaults:
  - override /bench: bbh
  - override /model: smollm2_360m

limit: 270
seed: 0
results_dir: results/runs/study

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot,coc,coc/python,coc/study/try_python_except_lm,coc/try_python_except_lm_state,coc/study/lm,coc/lm_state
