# @package _global_
# the project's own study: programs and prose on GSM8K
defaults:
  - override /bench: gsm8k
  - override /model: smollm3_3b

limit: 200
seed: 0
results_dir: results/runs/study
model:
  thinking: false

claims:
  - {method: pot, beats: cot, bench: gsm8k, published: [71.6, 63.1], source: "github.com/TIGER-AI-Lab/Program-of-Thoughts: code-davinci-002"}
  - {method: pal, beats: cot, bench: gsm8k, published: [72.0, 65.6], source: "arXiv 2211.10435, second-hand: code-davinci-002"}
  - {method: coc, beats: cot, bench: gsm8k, published: [71, 63], source: "arXiv 2312.04474: text-davinci-003"}
  - {method: coc, beats: coc/python, bench: gsm8k}
  - {method: tool, beats: cot, bench: gsm8k}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: cot,pot,pal,coc,coc/python,tool
