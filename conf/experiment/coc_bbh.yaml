# @package _global_
# the Chain of Code paper's BBH table and ablations
defaults:
  - override /bench: bbh

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,coc,coc/try_python_except_lm_state,coc/try_python_except_lm,coc/python,coc/lm_state,coc/lm,coc/cross_task
