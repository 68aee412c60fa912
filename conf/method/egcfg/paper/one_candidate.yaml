# the paper's ablation of egcfg/paper/local: one candidate for each line
defaults:
  - /method/egcfg/paper/local@_here_
  - _self_

candidates: 1
