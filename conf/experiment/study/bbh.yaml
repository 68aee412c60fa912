# @package _global_
# the project's own study: ten problems from each BBH task
defaults:
  - override /bench: bbh
  - override /model: smollm2_360m

limit: 270
seed: 0
results_dir: results/runs/study

claims:
  - {method: cot, beats: direct, bench: bbh, published: [72, 55], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: cot, bench: bbh, published: [84, 72], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: direct, bench: bbh, published: [84, 55], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/python, bench: bbh, published: [84, 48], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/lm_state, bench: bbh, published: [84, 63], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/study/lm, bench: bbh, published: [84, 57], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/try_python_except_lm_state, bench: bbh, published: [84, 82], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/study/try_python_except_lm, bench: bbh, published: [84, 80], source: "arXiv 2312.04474: text-davinci-003"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot,coc,coc/python,coc/study/try_python_except_lm,coc/try_python_except_lm_state,coc/study/lm,coc/lm_state
