# the paper's ablation of egcfg/paper/local: gamma 1 only
defaults:
  - /method/egcfg/paper/local@_here_
  - _self_

gammas: [1]
