# EG-CFG ablation: one candidate for each line
defaults:
  - /method/egcfg@_here_
  - _self_

candidates: 1
