# @package _global_
# the project's own study: interweaving, on ten problems from each BBH task
defaults:
  - override /bench: bbh
  - override /model: smollm3_3b

limit: 270
seed: 0
results_dir: results/runs/study
model:
  thinking: false

claims:
  - {method: cot, beats: direct, bench: bbh, published: [72, 55], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: pot, beats: cot, bench: bbh}
  - {method: coc, beats: cot, bench: bbh, published: [84, 72], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: pot, bench: bbh}
  - {method: coc, beats: coc/python, bench: bbh, published: [84, 48], source: "arXiv 2312.04474: text-davinci-003"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot,coc,coc/python
