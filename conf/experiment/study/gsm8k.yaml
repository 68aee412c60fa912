# @package _global_
# the project's own study: GSM8K
defaults:
  - override /bench: gsm8k
  - override /model: smollm2_1_7b

limit: 200
seed: 0
results_dir: results/runs/study

claims:
  - {method: cot, beats: direct, bench: gsm8k, published: [63.1, 19.7], source: "arXiv 2201.11903, second-hand: code-davinci-002"}
  - {method: pot/paper, beats: cot, bench: gsm8k, published: [71.6, 63.1], source: "github.com/TIGER-AI-Lab/Program-of-Thoughts: code-davinci-002"}
  - {method: pal/paper, beats: cot, bench: gsm8k, published: [72.0, 65.6], source: "arXiv 2211.10435, second-hand: code-davinci-002"}
  - {method: coc/paper, beats: cot, bench: gsm8k, published: [71, 63], source: "arXiv 2312.04474: text-davinci-003"}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot/paper,pal/paper,coc/paper
