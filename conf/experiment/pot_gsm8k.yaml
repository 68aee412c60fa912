# @package _global_
# the Program-of-Thoughts paper on GSM8K: few-shot, zero-shot and with a vote of 40
defaults:
  - override /bench: gsm8k

claims:
  - {method: pot/paper, beats: cot, bench: gsm8k, published: [71.6, 63.1], source: &pot "github.com/TIGER-AI-Lab/Program-of-Thoughts: code-davinci-002; the CoT figures are second-hand"}
  - {method: pot/paper_zero_shot, beats: cot/zero_shot, bench: gsm8k, published: [56.9, 40.5], source: *pot}
  - {method: self_consistency/pot_paper, beats: self_consistency, bench: gsm8k, published: [79.9, 78], source: *pot}
  - {method: self_consistency/pot_paper, beats: pot/paper, bench: gsm8k, published: [79.9, 71.6], source: *pot}

stop_early: false # a method that never answers is a result here, and its verdicts say so
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot/paper,pal/paper,cot/zero_shot,pot/paper_zero_shot,self_consistency,self_consistency/pot_paper
