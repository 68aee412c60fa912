# @package _global_
# the Program-of-Thoughts and PAL papers' comparison on GSM8K
defaults:
  - override /bench: gsm8k

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: direct,cot,pot/paper,pal/paper,self_consistency,self_consistency/pot_paper
