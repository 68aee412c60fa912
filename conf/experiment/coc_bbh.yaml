# @package _global_
# the Chain of Code paper's BBH table and ablations
defaults:
  - override /bench: bbh

control: [coc]
claims:
  - {method: coc, beats: cot, bench: bbh, published: [84, 72], source: &table_1 "arXiv 2312.04474, Table 1: text-davinci-003"}
  - {method: coc, beats: direct, bench: bbh, published: [84, 55], source: *table_1}
  - {method: cot, beats: direct, bench: bbh, published: [72, 55], source: *table_1}
  - {method: coc, beats: coc/cross_task, bench: bbh, published: [84, 61], source: *table_1}
  - {method: coc, beats: coc/python, bench: bbh, published: [84, 48], source: &table_2 "arXiv 2312.04474, Table 2: text-davinci-003"}
  - {method: coc, beats: coc/lm, bench: bbh, published: [84, 57], source: *table_2}
  - {method: coc, beats: coc/lm_state, bench: bbh, published: [84, 63], source: *table_2}
  - {method: coc, beats: coc/try_python_except_lm, bench: bbh, published: [84, 80], source: *table_2}
  - {method: coc, beats: coc/try_python_except_lm_state, bench: bbh, published: [84, 82], source: *table_2}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,coc,coc/try_python_except_lm_state,coc/try_python_except_lm,coc/python,coc/lm_state,coc/lm,coc/cross_task
