# @package _global_
# the PAL paper on GSM8K: greedy, and with a vote of 40
defaults:
  - override /bench: gsm8k

claims:
  - {method: pal/paper, beats: cot, bench: gsm8k, published: [72.0, 65.6], source: &table_1 "arXiv 2211.10435, Table 1, second-hand: code-davinci-002"}
  - {method: pal/paper, beats: direct, bench: gsm8k, published: [72.0, 19.7], source: *table_1}
  - {method: self_consistency/pal_paper, beats: pal/paper, bench: gsm8k, published: [80.4, 72.0], source: "arXiv 2211.10435, Table 3, second-hand: code-davinci-002"}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pal/paper,self_consistency/pal_paper
